//! The children of an epic that may start now, all at once.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Epic;
use super::names::joined;
use super::plan::cycle_findings;
use crate::fire::{Stage, Workspace, locks};
use crate::model::{IssueId, named_enum, text};
use crate::report::{BAD, GOOD, Report};
use crate::scope::Taken;

/// How many of the issues that a child overlaps are named. One `**/` glob may overlap them all.
const MAX_RIVALS: usize = 20;

/// The outcome of `next`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Next {
    /// `ready` if something may start, `waiting` while other work must end first, `complete` once
    /// all is done, and `stuck` if only a person can get it going.
    pub kind: NextKind,
    pub epic: Option<IssueId>,
    /// None is blocked, and no two overlap. Those that start the longest chains come first.
    pub ready: Vec<IssueId>,
    /// In progress or in review.
    pub running: Vec<IssueId>,
    pub waiting: Vec<Waiting>,
    pub failed: Vec<IssueId>,
    pub done: Vec<IssueId>,
    pub cycles: Vec<Vec<IssueId>>,
}

named_enum! {
    pub enum NextKind { Ready, Waiting, Complete, Stuck }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Waiting {
    pub issue: IssueId,
    pub reason: WaitReason,
    /// The issues that it waits for.
    pub on: Vec<IssueId>,
}

named_enum! {
    pub enum WaitReason { Blocked, Overlap, NoScope, Halted }
}

pub fn next(workspace: &Workspace, epic: &Epic) -> anyhow::Result<Next> {
    let cycles = epic.graph.cycles();
    let heights = epic.heights(&cycles);
    let mut holders = Vec::new();
    for holder in locks::holders(workspace, |_| true)? {
        holders.extend((!locks::is_merged(&holder.layout, &holder.fire)?).then_some(holder.fire));
    }
    let names: Vec<_> = epic
        .children
        .iter()
        .map(|child| &child.id)
        .chain(holders.iter().map(|fire| &fire.issue))
        .collect();
    let scopes = epic
        .children
        .iter()
        .map(|child| &child.scope)
        .chain(holders.iter().map(|fire| &fire.scope));
    let footprints = epic.footprints(workspace, scopes);
    // A child in review holds no lock, but work beside it would conflict at the merge.
    let mut taken = Taken::default();
    for (at, footprint) in footprints.iter().enumerate() {
        if epic.children.get(at).is_none_or(|child| child.is_under_way()) {
            taken.add(at, footprint);
        }
    }

    let mut pending: Vec<_> =
        (0..heights.len()).filter(|at| epic.children[*at].stage == Stage::Pending).collect();
    pending.sort_by_key(|at| Reverse(heights[*at]));
    let mut ready = Vec::new();
    let mut waiting = Vec::new();
    for at in pending {
        let child = &epic.children[at];
        let blockers = [epic.ids(&epic.graph.blockers[at]), child.outside.clone()].concat();
        let mut rivals = BTreeSet::new();
        for rival in taken.rivals(&footprints[at]) {
            if rivals.insert(names[rival].clone()) && rivals.len() == MAX_RIVALS {
                break;
            }
        }
        let (reason, on) = if !blockers.is_empty() {
            (WaitReason::Blocked, blockers)
        } else if child.no_scope.is_some() && child.is_tracked {
            (WaitReason::NoScope, Vec::new())
        } else if workspace.halt(Some(&child.id))?.is_some() {
            (WaitReason::Halted, Vec::new())
        } else if !rivals.is_empty() {
            (WaitReason::Overlap, Vec::from_iter(rivals))
        } else {
            taken.add(at, &footprints[at]);
            ready.push(child.id.clone());
            continue;
        };
        waiting.push(Waiting { issue: child.id.clone(), reason, on });
    }
    let running = epic.ids_where(|child| child.is_under_way());
    let done = epic.ids_where(|child| child.stage == Stage::Done);
    let waits_on_others = waiting.iter().any(|child| child.reason == WaitReason::Overlap)
        || epic
            .children
            .iter()
            .any(|child| child.stage == Stage::Pending && !child.outside.is_empty());
    let kind = if !ready.is_empty() {
        NextKind::Ready
    } else if done.len() == epic.children.len() {
        NextKind::Complete
    } else if !running.is_empty() || waits_on_others {
        NextKind::Waiting
    } else {
        NextKind::Stuck
    };
    let failed = epic.ids_where(|child| child.stage == Stage::Failed);
    let cycles = cycles.iter().map(|cycle| epic.ids(cycle)).collect();
    Ok(Next { kind, epic: epic.id.clone(), ready, running, waiting, failed, done, cycles })
}

impl Report for Next {
    fn findings(&self) -> Vec<String> {
        cycle_findings(&self.cycles).collect()
    }
}

impl fmt::Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            NextKind::Ready => writeln!(f, "{GOOD}Ready:{GOOD:#} {}", joined(&self.ready, ", "))?,
            NextKind::Complete => {
                return writeln!(
                    f,
                    "{GOOD}Complete:{GOOD:#} {} done.",
                    text::counted(self.done.len(), "issue")
                );
            }
            NextKind::Waiting => writeln!(f, "Nothing may start yet.")?,
            _ => writeln!(f, "{BAD}Stuck:{BAD:#} nothing may start, and nothing is running.")?,
        }
        for (title, issues) in
            [("Running", &self.running), ("Failed", &self.failed), ("Done", &self.done)]
        {
            if !issues.is_empty() {
                writeln!(f, "{title}: {}", joined(issues, ", "))?;
            }
        }
        for Waiting { issue, reason, on } in &self.waiting {
            match *reason {
                WaitReason::Blocked => writeln!(f, "  {issue} is blocked by {}", joined(on, ", "))?,
                WaitReason::Overlap => writeln!(f, "  {issue} overlaps {}", joined(on, ", "))?,
                WaitReason::Halted => writeln!(f, "  {issue} is halted")?,
                _ => writeln!(f, "  {issue} has no scope to arm")?,
            }
        }
        self.findings().iter().try_for_each(|finding| writeln!(f, "{BAD}{finding}{BAD:#}"))
    }
}
