//! Settings of what a fire must show before it is done.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProofSettings {
    /// `firegate done` also needs a passing review by someone other than the executor.
    pub require_review: bool,
}

/// A command that must succeed before a fire is done.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub name: String,
    /// The program and its arguments. No shell reads them.
    pub run: Vec<String>,
}
