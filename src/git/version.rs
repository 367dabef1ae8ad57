//! One version of a file, as git keeps it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Oid;

/// What git keeps of a file's type and permissions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}

/// One version of a path that is not a directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct FileVersion {
    pub mode: Mode,
    pub id: Oid,
}
