//! `checkpoint`: taking, listing and finding the named saves of one work tree.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::anyhow;
use schemars::JsonSchema;
use serde::Serialize;

use super::steps::log;
use crate::fire::{Workspace, way_back};
use crate::model::text::listed;
use crate::model::{Refusal, RepoPath, named_enum, text};
use crate::report::{FAINT, GOOD, Report};
use crate::saves::{ARMED, Checkpoint, Name, SESSION, Snapshot, Wanted};

/// The fewest digits of a commit id that name a checkpoint.
const SHORTEST_ID: usize = 7;

/// Every checkpoint, the oldest first. Arming a clean work tree takes none, so its commit stands
/// in.
fn all(workspace: &Workspace) -> anyhow::Result<Vec<Checkpoint>> {
    let mut taken = workspace.saves()?.all()?;
    if let Some((fire, snapshot)) =
        workspace.fire.as_ref().and_then(|fire| Some((fire, fire.snapshot.as_ref()?)))
    {
        let commit = snapshot.parse()?;
        if !taken.iter().any(|other| other.name == ARMED && other.commit == commit) {
            let armed = Checkpoint {
                name: ARMED.into(),
                commit,
                at: fire.armed_at,
                is_automatic: false,
                manifest: None,
            };
            taken.insert(taken.partition_point(|older| older.at < armed.at), armed);
        }
    }
    Ok(taken)
}

/// The files that the newest checkpoint of that name has otherwise than `HEAD`.
pub(super) fn contents_of(
    workspace: &Workspace,
    name: &str,
) -> anyhow::Result<BTreeMap<RepoPath, Wanted>> {
    let checkpoint = find(workspace, Some(name))?;
    let saves = workspace.saves()?;
    saves.contents(&checkpoint, &saves.open(&checkpoint)?, &[])
}

/// The newest checkpoint of that name or id; with no name, the newest that was asked for.
pub(super) fn find(workspace: &Workspace, name: Option<&str>) -> anyhow::Result<Checkpoint> {
    let all = all(workspace)?;
    let has_id = |checkpoint: &Checkpoint, id: &str| {
        id.len() >= SHORTEST_ID && checkpoint.commit.to_string().starts_with(id)
    };
    let found = match name {
        // A resumed session is the last one, though another began after it.
        Some(SESSION) if let Some((_, last)) = way_back::sessions(workspace)?.pop() => {
            let is_it = |found: &&Checkpoint| found.manifest == last.manifest;
            all.iter().find(is_it).or_else(|| all.iter().rfind(|found| found.name == SESSION))
        }
        Some(name) => all.iter().rfind(|found| found.name == name || has_id(found, name)),
        None => all.iter().rfind(|found| !found.is_automatic),
    };
    let found = found.ok_or_else(|| match name.filter(|_| !all.is_empty()) {
        Some(name) => {
            anyhow!(
                "no checkpoint is called {name:?}: choose from {}",
                listed(all.iter().rev().map(|it| &it.name))
            )
        }
        None => anyhow!("this work tree has no checkpoint: `firegate checkpoint` takes one"),
    })?;
    Ok(found.clone())
}

/// The checkpoint's name, or its id where a newer one has the same name.
pub fn shortest_name(workspace: &Workspace, checkpoint: &Checkpoint) -> anyhow::Result<String> {
    let is_newest = find(workspace, Some(&checkpoint.name))?.commit == checkpoint.commit;
    Ok(if is_newest { checkpoint.name.clone() } else { checkpoint.commit.short() })
}

/// A new checkpoint.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taken {
    pub kind: TakenKind,
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
    /// The untracked files that it does not hold: secret, very large or unreadable ones.
    pub left_out: Vec<RepoPath>,
}

named_enum! {
    pub enum TakenKind { Checkpoint }
}

impl fmt::Display for Taken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Checkpoint { name, commit, .. } = &self.checkpoint;
        writeln!(f, "{GOOD}Saved{GOOD:#} {} as {}.", text::plain(name), commit.short())?;
        self.findings().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Report for Taken {
    fn findings(&self) -> Vec<String> {
        let line =
            format!("Left out as secret, very large or unreadable: {}", listed(&self.left_out));
        Vec::from_iter((!self.left_out.is_empty()).then_some(line))
    }
}

pub fn take(workspace: &Workspace, name: Option<&str>) -> anyhow::Result<Taken> {
    match name {
        Some(name @ (ARMED | SESSION)) => {
            return Err(Refusal::usage(format!(
                "{name:?} is one of firegate's own checkpoints: choose another name"
            )));
        }
        Some(name) if name.trim().is_empty() => {
            return Err(Refusal::usage("the name is empty: give one, or leave it out"));
        }
        _ => {}
    }
    let name = name.map_or(Name::Numbered, Name::Chosen);
    let Snapshot { checkpoint, manifest } = workspace.saves()?.snapshot(
        name,
        &workspace.repo()?.status()?,
        way_back::lasting_commit(workspace)?,
        true,
    )?;
    log(workspace, "checkpoint", TakenKind::Checkpoint);
    Ok(Taken { kind: TakenKind::Checkpoint, checkpoint, left_out: manifest.left_out() })
}

/// A work tree's checkpoints, the oldest first.
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    pub kind: ListingKind,
    pub checkpoints: Vec<Checkpoint>,
}

named_enum! {
    pub enum ListingKind { Checkpoints }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.checkpoints.is_empty() {
            return f.write_str("This work tree has no checkpoint.");
        }
        self.checkpoints.iter().try_for_each(|Checkpoint { name, commit, at, .. }| {
            writeln!(
                f,
                "{FAINT}{} {:>4} ago{FAINT:#}  {}",
                commit.short(),
                at.rough_age(),
                text::plain(name)
            )
        })
    }
}

impl Report for Listing {}

pub fn list(workspace: &Workspace) -> anyhow::Result<Listing> {
    Ok(Listing { kind: ListingKind::Checkpoints, checkpoints: all(workspace)? })
}
