//! `[confine]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConfineSettings {
    /// Under a fire, local code runs confined to the scope instead of prompting, where the kernel
    /// allows.
    pub enabled: bool,
    /// Routine commands, such as tests and builds, run confined too.
    pub routine: bool,
    /// More directories outside the repository that a confined command may write, each starting
    /// with `/`, `~/` or `$NAME`. A project's need `firegate trust`.
    pub writable: Vec<String>,
}

impl Default for ConfineSettings {
    fn default() -> Self {
        Self { enabled: true, routine: false, writable: Vec::new() }
    }
}
