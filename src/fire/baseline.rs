//! How things stood at arming, and the questions that compare with it.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use super::Workspace;
use crate::diff::base::kept;
use crate::diff::{Base, DirtyAtArming, base};
use crate::git::{Dirty, Oid};
use crate::model::{Author, RepoPath};
use crate::saves::Name;
use crate::{session, store};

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
    let dirty = repo.status()?;
    let records = workspace.fire_records();
    let snapshot = if dirty.is_empty() {
        records.remove::<DirtyAtArming>()?;
        start
    } else {
        let saves = workspace.saves()?;
        saves.staged(Name::Automatic("staged"), &dirty)?;
        let snapshot =
            saves.snapshot(Name::Armed, &dirty, kept(repo, base.commit.as_ref())?, true)?;
        records.save(&DirtyAtArming::new(repo, &dirty, &snapshot.manifest)?)?;
        Some(snapshot.checkpoint.commit)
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

/// The paths that had uncommitted changes at arming, and still have.
pub fn persons_changes(workspace: &Workspace) -> anyhow::Result<&BTreeSet<RepoPath>> {
    if let Some(paths) = workspace.persons_changes.get() {
        return Ok(paths);
    }
    let earlier = workspace.dirty_at_arming()?;
    let mut paths = BTreeSet::new();
    if let Some(fire) = workspace.fire.as_ref().filter(|_| !earlier.is_empty()) {
        let repo = workspace.repo()?;
        let committed = repo.changes_under(
            kept(repo, fire.start.as_ref())?,
            repo.head()?,
            &RepoPath::default(),
        )?;
        let committed: HashMap<_, _> =
            committed.into_iter().map(|delta| (delta.path, delta.new)).collect();
        for (path, file) in earlier.iter() {
            let is_uncommitted = match committed.get(path) {
                None => file.is_untouched(repo, path) || !repo.is_on_disk(path, file.head)?,
                Some(head) => !repo.is_on_disk(path, *head)?,
            };
            paths.extend(is_uncommitted.then(|| path.clone()));
        }
    }
    Ok(workspace.persons_changes.get_or_init(|| paths))
}

/// The uncommitted changes that were made while no tool call ran, and after arming if there is a
/// fire.
pub fn recent_persons_changes(workspace: &Workspace) -> anyhow::Result<Vec<Dirty>> {
    if !workspace.calls.can_tell_persons() {
        return Ok(Vec::new());
    }
    let repo = workspace.repo()?;
    let earlier = workspace.dirty_at_arming()?;
    let mut dirty = repo.status()?;
    dirty.retain(|file| {
        !earlier.get(&file.path).is_some_and(|earlier| earlier.is_untouched(repo, &file.path))
            && workspace.author(&file.path) == Author::Person
    });
    Ok(dirty)
}

/// False only for a file or directory that the fire brought into being.
pub fn existed_before_fire(workspace: &Workspace, path: &RepoPath) -> anyhow::Result<bool> {
    let Some(fire) = &workspace.fire else { return Ok(true) };
    let repo = workspace.repo()?;
    for commit in origins(workspace)? {
        if repo.exists_at(*commit, path)? {
            return Ok(true);
        }
    }
    if workspace.dirty_at_arming()?.had_file_under(path) {
        return Ok(true);
    }
    // Nothing is recorded of what git ignored or of an empty directory, so their age must tell.
    let file = workspace.on_disk(path);
    let Ok(found) = fs::symlink_metadata(&file) else { return Ok(false) };
    if found.is_dir() {
        return Ok(found.created().is_ok_and(|birth| birth < fire.armed_at.0));
    }
    Ok(is_from_before_arming(workspace, path))
}

/// Whether the file has been neither written nor moved since arming.
pub fn is_from_before_arming(workspace: &Workspace, path: &RepoPath) -> bool {
    let file = workspace.on_disk(path);
    workspace.fire.as_ref().zip(fs::symlink_metadata(&file).ok()).is_some_and(|(fire, found)| {
        session::is_unchanged_since(&found, fire.armed_at.0)
            && session::changed_at(&workspace.layout.root, &file) < fire.armed_at.0
    })
}

/// The files at or under `path` that a restore from the revision `from`, or from `HEAD`, would not
/// give their content from before the fire: the person's where they had changed it, else the
/// base's. `None` if there is nothing to compare.
pub fn not_restored(
    workspace: &Workspace,
    path: &RepoPath,
    from: Option<&str>,
) -> anyhow::Result<Option<BTreeSet<RepoPath>>> {
    let repo = workspace.repo()?;
    let (Some(fire), Some(source)) = (&workspace.fire, repo.resolve(from.unwrap_or("HEAD"))?)
    else {
        return Ok(None);
    };
    let differing = |original: Oid| {
        let deltas = repo.changes_under(Some(original), Some(source), path)?;
        anyhow::Ok(deltas.into_iter().map(|delta| delta.path).collect::<BTreeSet<_>>())
    };
    let Some(snapshot) =
        kept(repo, fire.snapshot.as_ref())?.or(origins(workspace)?.first().copied())
    else {
        return Ok(None);
    };
    let mut files = differing(snapshot)?;
    let persons = persons_changes(workspace)?;
    for origin in origins(workspace)? {
        let others = differing(*origin)?;
        files.retain(|file| persons.contains(file) || others.contains(file));
    }
    // A checkpoint need not hold every file of a person's.
    let unsaved = persons.iter().filter(|file| file.is_within(path));
    let earlier = workspace.dirty_at_arming()?;
    let is_unsaved = |file: &&RepoPath| {
        earlier.get(file).is_some_and(|file| file.existed() && file.saved(repo).is_none())
    };
    files.extend(unsaved.filter(is_unsaved).cloned());
    Ok(Some(files))
}

/// A file's content before the fire: the person's where they had changed it, else the base's.
pub fn content_before_fire(
    workspace: &Workspace,
    path: &RepoPath,
) -> anyhow::Result<Option<Vec<u8>>> {
    let repo = workspace.repo()?;
    if let Some(earlier) = workspace.dirty_at_arming()?.get(path) {
        return earlier.saved(repo).map(|entry| repo.content(entry)).transpose();
    }
    origins(workspace)?.last().map_or(Ok(None), |commit| repo.file_at(*commit, path))
}

/// The commits that hold none of the fire's work: where it started, and its merge bases.
pub fn origins(workspace: &Workspace) -> anyhow::Result<&[Oid]> {
    let Some(fire) = &workspace.fire else { return Ok(&[]) };
    if let Some(origins) = workspace.origins.get() {
        return Ok(origins);
    }
    let repo = workspace.repo()?;
    let heads: Vec<_> = repo.head()?.into_iter().chain(repo.merge_heads()?).collect();
    let merge_bases = Base::armed(repo, fire)?.merge_bases(repo, &heads)?;
    let origins = kept(repo, fire.start.as_ref())?.into_iter().chain(merge_bases).collect();
    Ok(workspace.origins.get_or_init(|| origins))
}
