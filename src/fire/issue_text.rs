//! The text that a fire was armed from.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::os;
use crate::store::Record;
use crate::tracker::Issue;

/// An issue as it read at arming. Later edits to the issue do not reach the fire.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct IssueText {
    /// Empty unless a tracker gave it.
    pub title: String,
    /// A file's path, a web address or `stdin`.
    pub origin: String,
    pub text: String,
}

impl Record for IssueText {
    const NAME: &'static str = "issue";
    const REPAIR: &'static str = "a person runs `firegate scope-arm` again";
}

impl IssueText {
    /// That of the fire armed here; `None` if it was armed from paths alone.
    pub fn load(workspace: &Workspace) -> anyhow::Result<Option<Self>> {
        workspace.fire_records().load()
    }

    /// Reads a file, or stdin for `-`.
    pub fn from_file(file: &Path) -> anyhow::Result<Self> {
        Ok(Self { title: String::new(), origin: os::input_name(file), text: os::read_input(file)? })
    }
}

impl From<Issue> for IssueText {
    fn from(issue: Issue) -> Self {
        Self { title: issue.title, origin: issue.origin, text: issue.text }
    }
}
