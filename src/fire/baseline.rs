//! How things stood at arming, and the questions that compare with it.

use std::collections::HashMap;
use std::fs;

use super::Workspace;
use crate::diff::base::kept;
use crate::diff::{Base, ChangedFile, DirtyAtArming, base};
use crate::git::{Dirty, Disk, Ignores, MAX_UNTRACKED_SIZE, Mode, Oid};
use crate::model::{FileChange, RepoPath};
use crate::store::{self, Fire};

/// The fields of a [`Fire`] that come from git.
#[derive(Debug, Clone)]
pub struct Baseline {
    pub base: store::BaseAtArming,
    pub start: Option<String>,
    pub snapshot: Option<String>,
}

/// Settles the base, and saves what is uncommitted as a person's. It writes to the fire's records.
pub fn record(workspace: &Workspace, base: Option<&str>) -> anyhow::Result<Baseline> {
    let repo = workspace.repo()?;
    let start = repo.head()?;
    let base = settle_base(workspace, base, start)?;
    let dirty = workspace.layout.status()?;
    let records = workspace.fire_records();
    let snapshot = if dirty.is_empty() {
        records.remove::<DirtyAtArming>()?;
        start
    } else {
        records.save(&DirtyAtArming::new(repo, &dirty)?)?;
        Some(save(workspace, dirty, "firegate: the work tree at arming")?.0)
    };
    Ok(Baseline { base, start: start.map(String::from), snapshot: snapshot.map(String::from) })
}

/// The base that `given` names, else the default one, with the commit that it stands at.
pub fn settle_base(
    workspace: &Workspace,
    given: Option<&str>,
    start: Option<Oid>,
) -> anyhow::Result<store::BaseAtArming> {
    let repo = workspace.repo()?;
    let branch = workspace.layout.branch()?;
    let name = match given {
        Some(given) => {
            Some(base::local_or_remote(repo, given)?.unwrap_or_else(|| given.to_owned()))
        }
        None => base::default_base(repo, workspace.policy())?,
    };
    // With no branch to land on, the fire is judged from where it starts. Its own branch will not
    // do once that is on a remote, since each push would move the base.
    let own_branch = branch.clone().filter(|_| start.is_none() || repo.remotes().is_empty());
    let name = name.or(own_branch).unwrap_or_else(|| "HEAD".into());
    let Some(commit) = base::resolve(repo, &name)? else {
        return match start {
            None if Some(&name) == branch.as_ref() || given.is_none() => {
                Ok(store::BaseAtArming { name, commit: None })
            }
            _ => Err(base::missing(repo, &name)?),
        };
    };
    // `HEAD` and `main~2` will mean something else tomorrow.
    let is_ref = repo.full_ref(&name)?.is_some_and(|full| full.ends_with(&name));
    Ok(store::BaseAtArming {
        name: if is_ref { name } else { commit.to_string() },
        commit: Some(commit.to_string()),
    })
}

fn save(
    workspace: &Workspace,
    dirty: Vec<Dirty>,
    message: &str,
) -> anyhow::Result<(Oid, Vec<RepoPath>)> {
    let repo = workspace.repo()?;
    let judge = workspace.judge();
    let wanted = repo.map_parallel(&dirty, |repo, dirty| {
        let file = ChangedFile::new(repo, &dirty.path, None, dirty.disk);
        Ok(dirty.is_tracked()
            || dirty.disk != Disk::Unhashed(Mode::Submodule)
                && repo.size_on_disk(&dirty.path) <= MAX_UNTRACKED_SIZE
                && file.after().is_ok()
                && judge.secret(&file)?.is_none())
    })?;
    let mut saved = Vec::new();
    let mut left_out = Vec::new();
    for (file, is_wanted) in dirty.into_iter().zip(wanted) {
        if is_wanted { saved.push(file) } else { left_out.push(file.path) }
    }
    Ok((repo.snapshot_of(&saved, message)?, left_out))
}

/// A kept commit of the work tree, and the untracked paths that it leaves out: secrets, other
/// repositories, and files that are very large or cannot be read.
pub fn snapshot(workspace: &Workspace, message: &str) -> anyhow::Result<(Oid, Vec<RepoPath>)> {
    save(workspace, workspace.layout.status()?, message)
}

/// The paths that had uncommitted changes at arming, and still have.
pub fn persons_changes(workspace: &Workspace) -> anyhow::Result<Vec<RepoPath>> {
    let earlier = workspace.dirty_at_arming()?;
    let Some(fire) = workspace.fire.as_ref().filter(|_| !earlier.is_empty()) else {
        return Ok(Vec::new());
    };
    let repo = workspace.repo()?;
    let committed =
        repo.changes_under(kept(repo, fire.start.as_ref())?, repo.head()?, &RepoPath::default())?;
    let committed: HashMap<_, _> =
        committed.into_iter().map(|delta| (delta.path, delta.new)).collect();
    let mut paths = Vec::new();
    for (path, file) in earlier.iter() {
        let is_uncommitted = match committed.get(&path) {
            None => file.is_untouched(repo, &path) || !repo.is_on_disk(&path, file.head)?,
            Some(head) => !repo.is_on_disk(&path, *head)?,
        };
        if is_uncommitted {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// False only for a file or directory that the fire brought into being.
pub fn existed_before_fire(workspace: &Workspace, path: &RepoPath) -> anyhow::Result<bool> {
    let Some(fire) = &workspace.fire else { return Ok(true) };
    let repo = workspace.repo()?;
    for commit in origins(workspace, fire)? {
        if repo.exists_at(commit, path)? {
            return Ok(true);
        }
    }
    if workspace
        .dirty_at_arming()?
        .iter()
        .any(|(earlier, file)| file.existed() && earlier.is_within(path))
    {
        return Ok(true);
    }
    // Nothing is recorded of what git ignores or of an empty directory, so their age must tell.
    let Ok(found) = fs::symlink_metadata(workspace.layout.root.join(path.as_path())) else {
        return Ok(false);
    };
    let is_unrecorded =
        found.is_dir() || Ignores::new(&workspace.layout).is_ignored(path, false)?;
    Ok(is_unrecorded && found.created().map_or(!found.is_dir(), |birth| birth < fire.armed_at.0))
}

/// Whether restoring a file or directory from the revision `from`, or from `HEAD`, gives its
/// content from before the fire: the person's where they had changed it, else the base's.
pub fn restores_start(
    workspace: &Workspace,
    path: &RepoPath,
    from: Option<&str>,
) -> anyhow::Result<bool> {
    let Some(fire) = &workspace.fire else { return Ok(false) };
    let repo = workspace.repo()?;
    let Some(source) = repo.resolve(from.unwrap_or("HEAD"))? else { return Ok(false) };
    let mut originals = Vec::from_iter(kept(repo, fire.snapshot.as_ref())?);
    if !persons_changes(workspace)?.iter().any(|changed| changed.is_within(path)) {
        originals.extend(origins(workspace, fire)?);
    }
    for original in originals {
        if repo.changes_under(Some(original), Some(source), path)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A file's content before the fire: the person's where they had changed it, else the base's.
pub fn content_before_fire(
    workspace: &Workspace,
    path: &RepoPath,
) -> anyhow::Result<Option<Vec<u8>>> {
    let Some(fire) = &workspace.fire else { return Ok(None) };
    let repo = workspace.repo()?;
    if let Some(earlier) = workspace.dirty_at_arming()?.get(path) {
        return earlier
            .disk
            .filter(|_| earlier.is_saved(repo))
            .map(|entry| repo.content(entry))
            .transpose();
    }
    origins(workspace, fire)?.last().map_or(Ok(None), |commit| repo.file_at(*commit, path))
}

/// The commits that hold none of the fire's work: where it started, and its merge bases.
fn origins(workspace: &Workspace, fire: &Fire) -> anyhow::Result<Vec<Oid>> {
    let repo = workspace.repo()?;
    let heads: Vec<_> = repo.head()?.into_iter().chain(repo.merge_heads()?).collect();
    let merge_bases = Base::armed(repo, fire)?.merge_bases(repo, &heads)?;
    Ok(kept(repo, fire.start.as_ref())?.into_iter().chain(merge_bases).collect())
}
