//! The lock that keeps two runs off one issue.
//!
//! It belongs to the run that one `preflight` opens and `cleanup` closes. No process or shell lasts
//! that long, and two agents can share a work tree, so every further `preflight` is another run.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fire::{Progress, Workspace};
use crate::model::{IssueId, Timestamp};
use crate::policy::settings::TrackerKind;
use crate::store::Record;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lock {
    pub since: Timestamp,
    pub worktree: PathBuf,
    /// The work tree's id, which survives a move.
    pub tree: String,
    /// Where the run put its labels.
    pub tracker: TrackerKind,
}

impl Record for Lock {
    const NAME: &'static str = "lock";
    const REPAIR: &'static str = "run `firegate cleanup` on the issue";
}

impl Lock {
    pub(super) fn new(workspace: &Workspace) -> Self {
        let worktree = workspace.layout.root.clone();
        let tree = workspace.layout.tree_id();
        Self {
            since: Timestamp::now(),
            worktree,
            tree,
            tracker: workspace.policy().settings.tracker.kind,
        }
    }

    /// The issue's lock with its last sign of life, unless it is stale or its work tree is gone.
    pub fn live(
        workspace: &Workspace,
        issue: &IssueId,
    ) -> anyhow::Result<Option<(Self, Timestamp)>> {
        let Some(lock) = workspace.store.issue(issue).load::<Self>()? else { return Ok(None) };
        if !workspace.layout.worktrees()?.iter().any(|tree| tree.tree_id() == lock.tree) {
            return Ok(None);
        }
        let is_fresh =
            |at: &Timestamp| at.age() < workspace.policy().settings.pipeline.lock_stale_after.0;
        let heartbeat = Progress::load(&workspace.store, issue)?
            .map_or(lock.since, |progress| progress.heartbeat);
        let mut last = Some(heartbeat.max(lock.since)).filter(is_fresh);
        if last.is_none() {
            // An agent that works between two gates leaves its tool calls in the log, at no cost to
            // the hook.
            let entries = workspace.store.log_entries()?.into_iter();
            let calls = entries
                .filter(|entry| entry.verdict.is_some() && entry.fire.as_ref() == Some(issue));
            last = calls.map(|entry| entry.at).max().filter(is_fresh);
        }
        Ok(last.map(|last| (lock, last)))
    }
}
