//! The text that a fire was armed from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Workspace;
use crate::model::text;
use crate::scope::MAX_TEXT;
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
        workspace.store.fire_shelf(&workspace.layout.tree_id()).load()
    }

    /// Reads a file, or stdin for `-`. Enough of an overlong one is kept for the scope's reader to refuse it.
    pub fn from_file(file: &Path) -> anyhow::Result<Self> {
        let origin = if file == Path::new("-") { "stdin".into() } else { file.display().to_string() };
        let read = || {
            let source: Box<dyn Read> =
                if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
            let mut bytes = Vec::new();
            source.take(MAX_TEXT as u64 + 8).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = read().with_context(|| format!("cannot read the issue from {origin}"))?;
        let content = if bytes.len() > MAX_TEXT {
            String::from_utf8_lossy(&bytes).into_owned()
        } else {
            String::from_utf8(bytes).with_context(|| format!("{origin} is not UTF-8: save it as that"))?
        };
        Ok(Self { title: String::new(), origin, text: text::without_bom(&content).to_owned() })
    }
}

impl From<Issue> for IssueText {
    fn from(issue: Issue) -> Self {
        Self { title: issue.title, origin: issue.origin, text: issue.text }
    }
}
