//! Settings of the pull-request check.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CiSettings {
    /// Authors whose pull requests need no scope, such as `dependabot[bot]`. Secrets are still
    /// checked.
    pub exempt_authors: Vec<String>,
    /// The accounts whose comment grants a widening. The default is every person who may push.
    pub approvers: Vec<String>,
}
