//! `rollback`: putting the files back as a checkpoint has them. Only what another checkpoint holds
//! is replaced.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::snapshots::{self, Checkpoint, Name};
use super::steps::{log, paths_of};
use super::wording::listed;
use crate::fire::{Workspace, baseline};
use crate::git::{Delta, Dirty, Disk, Ignores, Mode, Oid};
use crate::model::{RepoPath, named_enum, text};
use crate::report::{GOOD, Report};

/// What a rollback did.
#[derive(Serialize, JsonSchema)]
pub struct RolledBack {
    /// `rolled-back`, `unchanged` if the files were as the checkpoint has them, or `cancelled`.
    pub kind: RolledBackKind,
    pub checkpoint: Checkpoint,
    /// The checkpoint of what was replaced.
    pub saved: Option<Checkpoint>,
    /// The files that were written or removed.
    pub restored: Vec<RepoPath>,
    /// The paths that stay as they were, because no checkpoint holds what lies there.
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
        let line = format!(
            "Left alone, since no checkpoint holds what is there now: {}",
            listed(&self.kept)
        );
        Vec::from_iter((!self.kept.is_empty()).then_some(line))
    }
}

/// `confirm` is asked once, and only if there is something to replace.
pub fn rollback(
    workspace: &Workspace,
    name: Option<&str>,
    confirm: impl FnOnce(&str) -> anyhow::Result<bool>,
) -> anyhow::Result<RolledBack> {
    let checkpoint = snapshots::find(workspace, name)?;
    let (now, deltas) = changes_to(workspace, checkpoint.commit)?;
    let files = listed(deltas.iter().map(|delta| &delta.path));
    let name = text::plain(&checkpoint.name);
    let question =
        format!("Put {files} back as {name} has them? What is there now is saved first.");
    let mut report = RolledBack {
        kind: RolledBackKind::Unchanged,
        checkpoint,
        saved: None,
        restored: Vec::new(),
        kept: Vec::new(),
    };
    if deltas.is_empty() {
        return Ok(report);
    }
    if !confirm(&question)? {
        return Ok(RolledBack { kind: RolledBackKind::Cancelled, ..report });
    }
    report.saved = Some(snapshots::keep(workspace, now, Name::Before("rollback"))?);
    (report.restored, report.kept) = apply(workspace, deltas)?;
    log(workspace, "rollback", RolledBackKind::RolledBack);
    Ok(RolledBack { kind: RolledBackKind::RolledBack, ..report })
}

/// A snapshot of the work tree, and how its files differ in the commit `target`.
pub(super) fn changes_to(workspace: &Workspace, target: Oid) -> anyhow::Result<(Oid, Vec<Delta>)> {
    let (now, _) = baseline::snapshot(workspace, "firegate: before files were put back")?;
    let mut deltas =
        workspace.repo()?.changes_under(Some(now), Some(target), &RepoPath::default())?;
    deltas.retain(|delta| {
        delta.old.iter().chain(&delta.new).all(|entry| entry.mode != Mode::Submodule)
    });
    Ok((now, deltas))
}

/// Returns the paths that were restored, and those that were in the way.
pub(super) fn apply(
    workspace: &Workspace,
    deltas: Vec<Delta>,
) -> anyhow::Result<(Vec<RepoPath>, Vec<RepoPath>)> {
    let repo = workspace.repo()?;
    let dirty = workspace.layout.status()?;
    let untracked: HashSet<_> = dirty
        .iter()
        .filter(|file| file.head.or(file.index).is_none())
        .map(|file| &file.path)
        .collect();

    // A file that the checkpoint's own rules ignore is missing from it for that reason alone.
    let (mut rules, mut files): (Vec<_>, Vec<_>) = deltas
        .into_iter()
        .partition(|delta| delta.path.as_path().ends_with(".gitignore") && delta.new.is_some());
    repo.replace_files(&rules)?;
    let ignores = Ignores::new(&workspace.layout);
    let is_ignored =
        |path| untracked.contains(&path) && ignores.is_ignored(&path, false).unwrap_or(true);
    files.retain(|delta| delta.new.is_some() || !is_ignored(delta.path.clone()));
    files.append(&mut rules);
    let mut kept = repo.replace_files(&files)?;
    kept.sort();
    let mut restored = paths_of(files);
    restored.retain(|path| kept.binary_search(path).is_err());
    restored.sort();

    // What was staged must not come back with the next commit. A version that only the index has
    // stays.
    let is_saved = |file: &&Dirty| file.index != file.head && file.disk == Disk::Known(file.index);
    let staged =
        dirty.iter().filter(is_saved).filter(|file| restored.binary_search(&file.path).is_ok());
    repo.replace_staged(&Vec::from_iter(staged.map(|file| Delta {
        path: file.path.clone(),
        old: file.index,
        new: file.head,
    })))?;
    Ok((restored, kept))
}
