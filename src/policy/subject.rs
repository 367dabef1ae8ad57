//! What an entry of a policy is about. `build.rs` files the built-in entries by this too.

use serde::Serialize;

/// What an entry of a policy is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Act,
    Command,
    Path,
    Lines,
    Budget,
    Loss,
    Collateral,
}

impl Subject {
    /// That of a rule, by which of its keys are set.
    pub fn of_rule(has: impl Fn(&str) -> bool) -> Self {
        if has("act") {
            Self::Act
        } else if has("command") || has("commands") {
            Self::Command
        } else if has("added") || has("removed") {
            Self::Lines
        } else if has("max_files") || has("max_lines") {
            Self::Budget
        } else if has("only_copy") {
            Self::Loss
        } else {
            Self::Path
        }
    }
}
