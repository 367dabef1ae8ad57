//! The verdicts on the files of a diff.

use crate::diff::Undo;
use crate::git::Oid;
use crate::model::{ChangeKind, Finding, RepoPath};

/// One changed file and the verdict on it.
#[derive(Debug, Clone)]
pub struct Judged {
    pub path: RepoPath,
    pub kind: ChangeKind,
    pub finding: Finding,
    /// The commit that brought a secret in.
    pub commit: Option<Oid>,
    /// It is a person's change from before the fire, staged or committed along with the fire's.
    pub is_persons: bool,
    /// How to take back a change that is denied, where a command can.
    pub undo: Option<Undo>,
}

/// The verdicts on a diff.
#[derive(Debug, Clone, Default)]
pub struct Verified {
    /// The base's name.
    pub base: String,
    /// Where the work left the base; `None` if it starts from nothing.
    pub merge_base: Option<Oid>,
    pub head: Option<Oid>,
    /// By path.
    pub files: Vec<Judged>,
    /// The denials of the whole change's size.
    pub budget: Vec<Finding>,
    /// Some of the new commits are missing from this shallow clone, so only their net change was
    /// searched.
    pub is_history_cut: bool,
}

impl Verified {
    pub fn offending(&self) -> impl Iterator<Item = &Judged> {
        self.files.iter().filter(|file| file.finding.verdict.stops())
    }

    pub fn denials(&self) -> impl Iterator<Item = &Finding> {
        self.offending().map(|file| &file.finding).chain(&self.budget)
    }

    pub fn is_clean(&self) -> bool {
        self.denials().next().is_none()
    }
}
