//! `rollback`: putting the files back as a checkpoint has them. What it replaces is saved first.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::snapshots;
use super::steps::log;
use crate::diff::Base;
use crate::fire::{Workspace, way_back};
use crate::git::{Delta, Dirty, Oid};
use crate::model::text::listed;
use crate::model::{Author, RepoPath, named_enum, text};
use crate::report::{GOOD, Report};
use crate::saves::{Checkpoint, Name, SESSION, Wanted};
use crate::session::changed_at;

/// What a rollback did.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RolledBack {
    /// `rolled-back`, `unchanged` if the files were as the checkpoint has them, or `cancelled`.
    pub kind: RolledBackKind,
    pub checkpoint: Checkpoint,
    /// The checkpoint of what was replaced.
    pub saved: Option<Checkpoint>,
    /// The files that were written or removed.
    pub restored: Vec<RepoPath>,
    /// Those among them that went back only as far as a person's last edit.
    pub with_persons_edits: Vec<RepoPath>,
    /// The paths that stay as they were, because a person, another session, the base or a
    /// directory has a say.
    pub kept: Vec<RepoPath>,
}

named_enum! {
    pub enum RolledBackKind { RolledBack, Unchanged, Cancelled }
}

impl fmt::Display for RolledBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = text::plain(&self.checkpoint.name);
        match &self.saved {
            None if self.kind == RolledBackKind::Cancelled => f.write_str("Nothing was changed."),
            None if !self.kept.is_empty() => {
                write!(f, "Nothing was changed.\n{}", self.findings().concat())
            }
            None => write!(f, "The files are already as {name} has them."),
            Some(saved) => {
                writeln!(f, "{GOOD}Rolled back{GOOD:#} to {name}: {}", listed(&self.restored))?;
                self.findings().iter().try_for_each(|line| writeln!(f, "{line}"))?;
                write!(f, "To undo this: firegate rollback {}", saved.name)
            }
        }
    }
}

impl Report for RolledBack {
    fn findings(&self) -> Vec<String> {
        let lines = [
            ("Put back only as far as a person's last edit", &self.with_persons_edits),
            (
                "Left alone, since a person, another session or the base has changed it, or a \
                 directory is in the way",
                &self.kept,
            ),
        ];
        let lines = lines.into_iter().filter(|(_, paths)| !paths.is_empty());
        lines.map(|(what, paths)| format!("{what}: {}", listed(paths))).collect()
    }
}

/// `confirm` is asked once, and only if there is something to replace.
pub fn rollback(
    workspace: &Workspace,
    name: Option<&str>,
    confirm: impl FnOnce(&str) -> anyhow::Result<bool>,
) -> anyhow::Result<RolledBack> {
    let checkpoint = snapshots::find(workspace, name)?;
    let repo = workspace.repo()?;
    let saves = workspace.saves()?;
    let dirty = repo.status()?;
    let (mut files, mut kept) = changes_to(workspace, &checkpoint, &dirty)?;
    let with_persons_edits = match checkpoint.name == SESSION {
        true => keep_persons_edits(workspace, &checkpoint, &mut files, &mut kept)?,
        false => Vec::new(),
    };
    let question = format!(
        "Put {} back as {} has them? What is there now is saved first.",
        listed(files.keys()),
        text::plain(&checkpoint.name)
    );
    let mut report = RolledBack {
        kind: RolledBackKind::Unchanged,
        checkpoint,
        saved: None,
        restored: Vec::new(),
        with_persons_edits: Vec::new(),
        kept: kept.into_keys().collect(),
    };
    if files.is_empty() {
        return Ok(report);
    }
    if !confirm(&question)? {
        return Ok(RolledBack { kind: RolledBackKind::Cancelled, ..report });
    }
    // What was staged must not come back with the next commit.
    let staged: Vec<_> = dirty
        .iter()
        .filter(|file| file.index != file.head && files.contains_key(&file.path))
        .collect();
    saves.staged(Name::Automatic("staged"), staged.iter().copied())?;
    let paths: Vec<_> = files.keys().cloned().collect();
    report.saved = Some(saves.files(Name::Automatic("before-rollback"), &paths)?);
    let blocked = saves.put(&files)?;
    let unstaged = staged.iter().map(|file| Delta {
        path: file.path.clone(),
        old: file.index,
        new: file.head,
    });
    repo.replace_staged(&Vec::from_iter(unstaged))?;
    report.restored = paths.into_iter().filter(|path| !blocked.contains(path)).collect();
    report.kept.extend(blocked);
    log(workspace, "rollback", RolledBackKind::RolledBack);
    Ok(RolledBack { kind: RolledBackKind::RolledBack, with_persons_edits, ..report })
}

type Versions = BTreeMap<RepoPath, Wanted>;

/// Has each file that both a person and the agent edited go back only to the person's last version,
/// since the agent's earlier lines cannot be told from theirs. Returns the files that will.
fn keep_persons_edits(
    workspace: &Workspace,
    checkpoint: &Checkpoint,
    files: &mut Versions,
    kept: &mut Versions,
) -> anyhow::Result<Vec<RepoPath>> {
    let saves = workspace.saves()?;
    let mut paths = Vec::new();
    for (path, theirs) in saves.persons_versions(checkpoint.at)? {
        if kept.contains_key(&path)
            || files.get(&path) == Some(&theirs)
            || workspace.author(&path) == Author::Person
        {
            continue;
        }
        if saves.is_on_disk(&path, &theirs)? {
            kept.extend(files.remove_entry(&path));
        } else {
            files.insert(path.clone(), theirs);
            paths.push(path);
        }
    }
    Ok(paths)
}

/// The files that are not as the checkpoint has them: those to put back, and those that must stay.
pub fn changes_to(
    workspace: &Workspace,
    checkpoint: &Checkpoint,
    dirty: &[Dirty],
) -> anyhow::Result<(Versions, Versions)> {
    let repo = workspace.repo()?;
    let saves = workspace.saves()?;
    let manifest = saves.open(checkpoint)?;
    let untracked: HashSet<_> =
        dirty.iter().filter(|file| !file.is_tracked()).map(|file| &file.path).collect();
    let from_base = match manifest.is_whole() {
        true => {
            base_changes(workspace, manifest.head.unwrap_or(checkpoint.commit)).unwrap_or_default()
        }
        false => HashMap::new(),
    };
    let mut sessions = way_back::sessions(workspace)?.into_iter();
    let session =
        sessions.find(|(_, its)| its.manifest == checkpoint.manifest).map(|(actor, _)| actor);
    let mut files = BTreeMap::new();
    let mut kept = BTreeMap::new();
    for (path, mut wanted) in saves.contents(checkpoint, &manifest, dirty)? {
        // An untracked file that is older than the checkpoint was ignored then.
        let is_foreign = || {
            let is_older =
                changed_at(&workspace.layout.root, &workspace.on_disk(&path)) < checkpoint.at.0;
            anyhow::Ok(is_older || saves.would_leave_out(&path)?)
        };
        if manifest.is_whole()
            && wanted == Wanted::Absent
            && untracked.contains(&path)
            && is_foreign()?
        {
            continue;
        }
        let mut stays = checkpoint.name == SESSION
            && match workspace.author_for(&path, session.as_ref()) {
                Author::Person => true,
                // Without the session's record, every agent would pass for another.
                Author::OtherAgent => session.is_some(),
                _ => false,
            };
        if let Some(Delta { old, new, .. }) = from_base.get(&path) {
            match repo.entry_at(checkpoint.commit, &path)? == *old {
                true => wanted = (*new).into(),
                false => stays = true,
            }
        }
        if saves.is_on_disk(&path, &wanted)? {
            continue;
        }
        if stays { &mut kept } else { &mut files }.insert(path, wanted);
    }
    Ok((files, kept))
}

/// What has come in from the base since `then` was checked out. That is nobody's to roll back.
fn base_changes(workspace: &Workspace, then: Oid) -> anyhow::Result<HashMap<RepoPath, Delta>> {
    let repo = workspace.repo()?;
    let base = Base::choose(repo, workspace.policy(), workspace.fire.as_ref(), None)?;
    let head: Vec<_> = repo.head()?.into_iter().collect();
    // On the base itself with no remote, its new commits are the work.
    if base.tips.iter().all(|tip| head.contains(tip))
        && workspace.layout.branch()?.as_ref() == Some(&base.name)
    {
        return Ok(HashMap::new());
    }
    let deltas =
        repo.diff_trees(base.fork(repo, &[then], None)?.tree, base.fork(repo, &head, None)?.tree)?;
    Ok(deltas.into_iter().map(|delta| (delta.path.clone(), delta)).collect())
}
