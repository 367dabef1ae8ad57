//! Settings of what a new work tree needs beside the tracked files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Span;
use super::proof::argument_list;

/// What `firegate start` and `firegate prepare` do in a linked work tree. A project's keys need
/// `firegate trust`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorktreeSettings {
    /// Small git-ignored files to copy from the main checkout, such as `.env`. Each is a file, a
    /// directory or a glob, from the root.
    pub copy: Vec<String>,
    /// The commands to run afterwards, in order.
    pub setup: Vec<SetupCommand>,
}

/// A command that makes a work tree ready, such as an install of its dependencies.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetupCommand {
    /// The program and its arguments. No shell reads them.
    #[serde(deserialize_with = "argument_list")]
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    /// The directory to run it in, from the root. The default is the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    /// How long it may run before it is killed, with all that it started. The default is no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Span>,
}
