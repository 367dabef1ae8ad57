//! Where in an issue a scope can stand.

use schemars::JsonSchema;
use serde::Serialize;

/// The part of an issue that declares its scope, the most specific first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A fenced `files` block.
    Block,
    /// A `Files:` callout.
    Callout,
    /// A `Scope` section.
    Section,
}
