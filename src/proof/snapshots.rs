//! `checkpoint`: named snapshots of one work tree.
//!
//! No ref points at them, so no push sends them. Each has a pack in the state directory instead,
//! from which it comes back if git has pruned it.

use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::{Context, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::log;
use super::wording::listed;
use crate::fire::{Workspace, baseline};
use crate::git::Oid;
use crate::model::{Refusal, RepoPath, Timestamp, named_enum, text};
use crate::report::{FAINT, GOOD, Report};
use crate::store::{Record, write_atomically};

/// The name of the snapshot that arming takes.
const ARMED: &str = "armed";

/// How many checkpoints a work tree keeps. The oldest go first.
const MOST_KEPT: usize = 200;

/// The fewest digits of a commit id that name a checkpoint.
const SHORTEST_ID: usize = 7;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    pub name: String,
    pub commit: Oid,
    pub at: Timestamp,
    /// firegate took it of files that it was about to replace.
    pub is_automatic: bool,
}

/// A work tree's checkpoints, the oldest first. They outlast its fires.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Checkpoints {
    taken: Vec<Checkpoint>,
    /// How many there have ever been, so that no number is given twice.
    count: usize,
}

impl Record for Checkpoints {
    const NAME: &'static str = "checkpoints";
    const REPAIR: &'static str =
        "a person deletes that file; the commits stay in the packs of the folder beside it";
}

/// What to call a new checkpoint.
pub(super) enum Name<'a> {
    Chosen(&'a str),
    Numbered,
    /// Before the subcommand of this name replaces files.
    Before(&'static str),
}

/// Lists a snapshot as a checkpoint.
pub(super) fn keep(workspace: &Workspace, commit: Oid, name: Name) -> anyhow::Result<Checkpoint> {
    let repo = workspace.repo()?;
    // The base's history stays, while the branch's may be rewritten.
    let base = workspace.fire.as_ref().and_then(|fire| fire.base.commit.as_deref());
    let known = base.map_or(Ok(None), |base| repo.resolve(base))?.or(repo.head()?);
    let pack = repo.pack(commit, known)?;
    let _held = workspace.store.lock("checkpoints")?;
    write_atomically(&pack_file(workspace, commit), &pack, 0o666)?;
    let mut all: Checkpoints = workspace.tree_records().load()?.unwrap_or_default();
    all.count += 1;
    let (is_automatic, name) = match name {
        Name::Chosen(name) => (false, name.to_owned()),
        Name::Numbered => (false, format!("checkpoint-{}", all.count)),
        Name::Before(subcommand) => (true, format!("before-{subcommand}-{}", all.count)),
    };
    let checkpoint = Checkpoint { name, commit, at: Timestamp::now(), is_automatic };
    all.taken.push(checkpoint.clone());
    let dropped: Vec<_> = all.taken.drain(..all.taken.len().saturating_sub(MOST_KEPT)).collect();
    workspace.tree_records().save(&all)?;
    for old in dropped.iter().filter(|old| all.taken.iter().all(|kept| kept.commit != old.commit)) {
        let _ = fs::remove_file(pack_file(workspace, old.commit));
    }
    Ok(checkpoint)
}

fn pack_file(workspace: &Workspace, commit: Oid) -> PathBuf {
    workspace.tree_records().path::<Checkpoints>().with_extension("").join(format!("{commit}.pack"))
}

/// Every checkpoint, arming's among them, the oldest first.
fn all(workspace: &Workspace) -> anyhow::Result<Vec<Checkpoint>> {
    let Checkpoints { mut taken, .. } = workspace.tree_records().load()?.unwrap_or_default();
    if let Some((fire, snapshot)) =
        workspace.fire.as_ref().and_then(|fire| Some((fire, fire.snapshot.as_ref()?)))
    {
        let armed = Checkpoint {
            name: ARMED.into(),
            commit: snapshot.parse()?,
            at: fire.armed_at,
            is_automatic: false,
        };
        taken.insert(taken.partition_point(|older| older.at < armed.at), armed);
    }
    Ok(taken)
}

/// The newest checkpoint of that name or id; with no name, the newest that was asked for. Its
/// objects are there.
pub(super) fn find(workspace: &Workspace, name: Option<&str>) -> anyhow::Result<Checkpoint> {
    let all = all(workspace)?;
    let has_id = |checkpoint: &Checkpoint, id: &str| {
        id.len() >= SHORTEST_ID && checkpoint.commit.to_string().starts_with(id)
    };
    let found = match name {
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
    let repo = workspace.repo()?;
    let pack = pack_file(workspace, found.commit);
    if !repo.has(found.commit) {
        let gone = || {
            format!(
                "git has pruned the checkpoint {:?}: `firegate checkpoint --list` shows the others",
                found.name
            )
        };
        repo.unpack(fs::read(pack).with_context(gone)?)?;
    }
    Ok(found.clone())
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
        Some(ARMED) => {
            return Err(Refusal::usage(format!(
                "{ARMED:?} is arming's own checkpoint: choose another name"
            )));
        }
        Some(name) if name.trim().is_empty() => {
            return Err(Refusal::usage("the name is empty: give one, or leave it out"));
        }
        _ => {}
    }
    let (commit, left_out) = baseline::snapshot(workspace, "firegate: a checkpoint")?;
    let checkpoint = keep(workspace, commit, name.map_or(Name::Numbered, Name::Chosen))?;
    log(workspace, "checkpoint", TakenKind::Checkpoint);
    Ok(Taken { kind: TakenKind::Checkpoint, checkpoint, left_out })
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
