//! A fire's scope: reading it from an issue, matching paths against it, and comparing two.

mod read;
mod tree;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use read::{MAX_TEXT, Origin, Reading, Resolved, criteria, read, read_entry};
pub use tree::{Kind, Listing, Tree};

use crate::model::{Case, Pattern};

/// The paths that a fire may change, less those that it may not.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

/// Where a path stands, with the entry that puts it there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing<'a> {
    Included(&'a Pattern),
    Excluded(&'a Pattern),
    Unlisted,
}

impl Scope {
    pub fn new(include: Vec<Pattern>, exclude: Vec<Pattern>) -> Self {
        Self { include, exclude }
    }

    pub fn include(&self) -> &[Pattern] {
        &self.include
    }

    pub fn exclude(&self) -> &[Pattern] {
        &self.exclude
    }

    pub fn standing(&self, path: &str, case: Case) -> Standing<'_> {
        if let Some(entry) = self.exclude.iter().find(|entry| entry.matches(path, case)) {
            return Standing::Excluded(entry);
        }
        self.include.iter().find(|entry| entry.matches(path, case)).map_or(Standing::Unlisted, Standing::Included)
    }

    pub fn holds(&self, path: &str, case: Case) -> bool {
        matches!(self.standing(path, case), Standing::Included(_))
    }
}
