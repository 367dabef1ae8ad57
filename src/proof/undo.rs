//! `undo`: taking drift back, in the branch, in the index and on disk, once it is saved.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Serialize;

use super::snapshots;
use super::steps::log;
use crate::check::{self, Judged};
use crate::diff::{OnDisk, Repair};
use crate::fire::Workspace;
use crate::git::{Delta, FileVersion, Mode};
use crate::model::text::listed;
use crate::model::{Author, Cause, Refusal, RepoPath, named_enum, text};
use crate::report::{GOOD, Report};
use crate::saves::{ARMED, Checkpoint, Name, Wanted};

const COMMIT_MESSAGE: &str = "Undo changes outside the scope";

/// What an undo did.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    /// `undone`, `unchanged` if there was nothing to undo, or `partial` if drift remains.
    pub kind: UndoneKind,
    /// The files that were put back on disk.
    pub restored: Vec<RepoPath>,
    /// The files that were taken out of the index or of commits, and stay on disk.
    pub unstaged: Vec<RepoPath>,
    /// A new commit takes committed drift back.
    pub has_committed: bool,
    /// Commits that held a secret are gone, and their other changes are staged.
    pub has_uncommitted: bool,
    /// The checkpoints of what was replaced.
    pub saved: Vec<Checkpoint>,
    pub left: Vec<Left>,
}

/// A path that stays as it is.
#[derive(Serialize, JsonSchema)]
pub struct Left {
    pub path: RepoPath,
    pub why: String,
}

named_enum! {
    pub enum UndoneKind { Undone, Unchanged, Partial }
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.restored.is_empty() {
            writeln!(f, "{GOOD}Put back{GOOD:#} {}", listed(&self.restored))?;
        }
        if !self.unstaged.is_empty() {
            writeln!(f, "{GOOD}Unstaged{GOOD:#}, and left on disk: {}", listed(&self.unstaged))?;
        }
        if self.has_committed {
            writeln!(f, "A new commit takes back what was committed.")?;
        }
        if self.has_uncommitted {
            writeln!(
                f,
                "The commits since the secret are undone, and their other changes staged."
            )?;
        }
        self.findings().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        match self.saved.last() {
            Some(saved) => {
                write!(
                    f,
                    "To get it back: firegate rollback {} --yes",
                    text::shell_word(&saved.name)
                )
            }
            None if self.kind == UndoneKind::Unchanged => f.write_str("There is nothing to undo."),
            None => Ok(()),
        }
    }
}

impl Report for Undone {
    fn findings(&self) -> Vec<String> {
        self.left.iter().map(|Left { path, why }| format!("Left {path}: {why}")).collect()
    }
}

/// Undoes the drift at or under `named`, or all of it. With no fire, `base` says what to go back
/// to.
pub fn undo(
    workspace: &Workspace,
    named: &[RepoPath],
    base: Option<&str>,
) -> anyhow::Result<Undone> {
    if workspace.fire.is_none() && named.is_empty() {
        let message = "no issue is armed here, so nothing is drift: `firegate rollback session` \
                       takes an agent's last session back";
        return Err(Refusal::error(Cause::NoScope, message));
    }
    // A person's versions may have been pruned from git, and must be there for the plan.
    let at_arming = match workspace.dirty_at_arming()?.is_empty() {
        true => BTreeMap::new(),
        false => snapshots::contents_of(workspace, ARMED).unwrap_or_default(),
    };
    let found = check::repairs(workspace, named, base)?;
    let is_unmatched = |dir: &&RepoPath| !found.iter().any(|file| file.path.is_within(dir));
    let mut left: Vec<_> = named
        .iter()
        .filter(is_unmatched)
        .map(|path| Left { path: path.clone(), why: "it is no drift.".into() })
        .collect();
    let mut has_drift_left = false;
    let mut repairs = Vec::new();
    for file in &found {
        match &file.repair {
            Some(repair) if file.undo.is_some() || named.contains(&file.path) => {
                repairs.push((&file.path, repair))
            }
            _ => {
                has_drift_left |= file.author != Author::Person;
                left.push(Left { path: file.path.clone(), why: why_left(file) });
            }
        }
    }
    let mut undone = apply(workspace, &repairs, &at_arming)?;
    has_drift_left |= !undone.left.is_empty();
    undone.left.append(&mut left);
    undone.kind = match repairs.is_empty() {
        _ if has_drift_left => UndoneKind::Partial,
        true => UndoneKind::Unchanged,
        false => UndoneKind::Undone,
    };
    log(workspace, "undo", undone.kind);
    Ok(undone)
}

fn why_left(file: &Judged) -> String {
    match file.finding.line {
        _ if file.author == Author::Person => "a person changed it.".into(),
        Some(line) if file.repair.is_some() => {
            format!("edit line {line}, or name the file to put all of it back.")
        }
        _ if file.author == Author::OtherAgent => "it came with someone else's commit.".into(),
        _ if file.commit.is_some() => {
            "a commit that is pushed holds it, so replace the secret.".into()
        }
        _ => "no copy of what was there is left.".into(),
    }
}

fn apply(
    workspace: &Workspace,
    repairs: &[(&RepoPath, &Repair)],
    at_arming: &BTreeMap<RepoPath, Wanted>,
) -> anyhow::Result<Undone> {
    let repo = workspace.repo()?;
    let saves = workspace.saves()?;
    let deltas = |version: fn(&Repair) -> Option<Option<FileVersion>>| -> Vec<_> {
        repairs
            .iter()
            .filter_map(|(path, repair)| {
                Some(Delta { path: (*path).clone(), old: None, new: version(repair)? })
            })
            .collect()
    };
    let mut on_disk = BTreeMap::new();
    let mut submodules = Vec::new();
    for (path, repair) in repairs {
        match repair.disk {
            Some(OnDisk::Version(Some(version))) if version.mode == Mode::Submodule => {
                submodules.push((*path).clone())
            }
            Some(OnDisk::Version(version)) => drop(on_disk.insert((*path).clone(), version.into())),
            Some(OnDisk::Persons) => {
                let theirs = at_arming
                    .get(*path)
                    .with_context(|| format!("arming's checkpoint no longer has {path}"))?;
                on_disk.insert((*path).clone(), theirs.clone());
            }
            None => {}
        }
    }
    // Drift on top of a person's later edit goes back only as far as that.
    if let Some(fire) = &workspace.fire {
        for (path, theirs) in saves.persons_versions(fire.armed_at)? {
            if let Some(wanted) = on_disk.get_mut(&path)
                && workspace.persons_edits().lists(&path)
                && !saves.is_on_disk(&path, &theirs)?
            {
                *wanted = theirs;
            }
        }
    }
    let mut saved = Vec::from_iter(saves.staged(
        Name::Automatic("staged"),
        repairs.iter().flat_map(|(_, repair)| &repair.staged),
    )?);
    let paths: Vec<_> = on_disk.keys().cloned().collect();
    if !paths.is_empty() {
        saved.push(saves.files(Name::Automatic("before-undo"), &paths)?);
    }

    let mut oldest = None;
    for commit in repairs.iter().filter_map(|(_, repair)| repair.reset_to) {
        if oldest.map_or(Ok(true), |oldest| repo.is_ancestor(commit, oldest))? {
            oldest = Some(commit);
        }
    }
    oldest.map_or(Ok(()), |commit| repo.reset_softly(commit))?;
    let blocked = saves.put(&on_disk)?;
    repo.replace_staged(&deltas(|repair| repair.index))?;
    repo.update_submodules(&submodules)?;
    let mut to_commit = Vec::new();
    for delta in deltas(|repair| repair.commit) {
        let committed = repo.head()?.map_or(Ok(None), |head| repo.entry_at(head, &delta.path))?;
        to_commit.extend((committed != delta.new).then_some(delta));
    }
    if !to_commit.is_empty() {
        repo.commit_only(&to_commit, COMMIT_MESSAGE)
            .context("the files are back and staged, but not committed")?;
    }
    let stays = repairs.iter().filter(|(_, repair)| repair.disk.is_none());
    Ok(Undone {
        kind: UndoneKind::Undone,
        restored: paths
            .into_iter()
            .filter(|path| !blocked.contains(path))
            .chain(submodules)
            .collect(),
        unstaged: stays.map(|(path, _)| (*path).clone()).collect(),
        has_committed: !to_commit.is_empty(),
        has_uncommitted: oldest.is_some(),
        saved,
        left: blocked
            .into_iter()
            .map(|path| Left { path, why: "a directory with other files is in its place.".into() })
            .collect(),
    })
}
