//! How far an issue has come. It outlasts the fire, the lock and the work tree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Record, Store};
use crate::model::{IssueId, Timestamp};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub stage: Stage,
    /// Why it failed.
    pub reason: Option<String>,
    /// The gate that it stands at, until that gate opens or the run ends.
    pub waiting: Option<Wait>,
    pub branch: Option<String>,
    /// The branch that the work lands on, once its fire is gone.
    pub base: Option<String>,
    pub pull_request: Option<u64>,
    /// The last change to this record. Every round of a poll is one.
    pub heartbeat: Timestamp,
}

impl Record for Progress {
    const NAME: &'static str = "progress";
    const REPAIR: &'static str = "run `firegate cleanup` on the issue";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Pending,
    InProgress,
    /// The work is handed over, and not merged yet.
    CodeReview,
    Done,
    Failed,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Wait {
    pub on: WaitsFor,
    pub since: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitsFor {
    /// A person's decision on the dispatch.
    Approval,
    Ci,
    /// A person's merge.
    Merge,
}

impl Progress {
    pub fn load(store: &Store, issue: &IssueId) -> anyhow::Result<Option<Self>> {
        store.issue(issue).load()
    }

    /// Changes the record and renews its heartbeat. A corrupt record starts afresh.
    pub fn update(
        store: &Store,
        issue: &IssueId,
        change: impl FnOnce(&mut Self),
    ) -> anyhow::Result<()> {
        let _held = store.lock("progress")?;
        let heartbeat = Timestamp::now();
        let fresh = Self {
            stage: Stage::Pending,
            reason: None,
            waiting: None,
            branch: None,
            base: None,
            pull_request: None,
            heartbeat,
        };
        let mut progress =
            Self { heartbeat, ..Self::load(store, issue).ok().flatten().unwrap_or(fresh) };
        change(&mut progress);
        store.issue(issue).save(&progress)
    }

    /// Moves the issue to `stage`, where it waits for nothing.
    pub fn reach(store: &Store, issue: &IssueId, stage: Stage) -> anyhow::Result<()> {
        Self::update(store, issue, |progress| {
            (progress.stage, progress.reason, progress.waiting) = (stage, None, None);
        })
    }
}
