//! The records that close a work tree to an agent's writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Record;
use crate::model::{IssueId, Profile, Timestamp};

/// A person's stop: of everything if it lies among the shared records, else of one issue.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Halt {
    pub at: Timestamp,
    #[serde(default)]
    pub reason: String,
}

impl Record for Halt {
    const NAME: &'static str = "halt";
    const REPAIR: &'static str = "a person runs `firegate resume`";
}

/// The pipeline run in a work tree, from `preflight` to `cleanup`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActiveRun {
    pub issue: IssueId,
    pub profile: Profile,
    /// The agent may not write until a person has approved the dispatch.
    pub closed: bool,
}

impl Record for ActiveRun {
    const NAME: &'static str = "claim";
}
