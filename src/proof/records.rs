//! The evidence that `done` was last given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fire::Workspace;
use crate::git::Oid;
use crate::store::Record;

/// What the last `done` was given, and how it ended.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// The work tree that the evidence is about.
    pub(super) tree: Option<Oid>,
    pub(super) criteria: Vec<Criterion>,
    pub(super) link: Option<String>,
    pub(super) has_passed: bool,
    /// The reason given to `reopen`.
    pub(super) reopened: Option<String>,
}

impl Record for Evidence {
    const NAME: &'static str = "evidence";
}

impl Evidence {
    pub(super) fn load(workspace: &Workspace) -> anyhow::Result<Self> {
        Ok(workspace.fire_records().load()?.unwrap_or_default())
    }
}

/// One of the acceptance criteria.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    /// From 1, in the order.
    pub number: usize,
    pub text: String,
    pub evidence: Option<String>,
}
