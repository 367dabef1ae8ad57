//! The outcome of reading a text.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::entry::Resolved;
use crate::model::{Cause, Refusal};
use crate::scope::Scope;

const HOW_TO_DECLARE: &str =
    "List what may change in it, or pass --path src/module/:\n## Scope\n- `src/module/`";

/// What an issue or a plan says of its scope.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// It includes nothing if the text declares nothing.
    pub scope: Scope,
    pub origin: Option<Origin>,
    pub is_plan: bool,
    pub resolved: Vec<Resolved>,
    /// Paths that stand in a list of files and were not granted.
    pub mentioned: Vec<String>,
    pub skipped: Vec<Skipped>,
}

/// A path that may have been meant as an entry, and is not one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Skipped {
    pub name: String,
    pub why: String,
}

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
    /// A plan, all of whose lists and steps add up.
    Plan,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not read as an entry: {}", self.name, self.why)
    }
}

impl Reading {
    /// Refuses a reading that grants nothing, and shows how to declare a scope.
    pub fn declared(self) -> anyhow::Result<Self> {
        if !self.scope.include().is_empty() {
            return Ok(self);
        }
        let message = format!("{}\n{}", self.why_empty(), HOW_TO_DECLARE);
        Err(Refusal::error(Cause::SpecParseEmpty, message))
    }

    /// What is wrong with a reading that grants nothing.
    pub fn why_empty(&self) -> String {
        let finding = match self.is_plan {
            true => "the plan names no path that it will write",
            false => "the issue declares no path",
        };
        self.skipped.iter().fold(finding.to_owned(), |text, skipped| format!("{text}\n{skipped}"))
    }
}

pub fn too_large(problem: &str) -> anyhow::Error {
    Refusal::error(Cause::SpecTooLarge, format!("the text {problem}"))
}
