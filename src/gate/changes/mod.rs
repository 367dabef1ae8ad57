//! From a base and a target to judged changes: what the post-tool hook, the git hooks and `diff-verify` share.

mod advice;
mod base;
pub mod baseline;
pub mod check;
mod commits;
mod earlier;
mod file;
pub mod hooks;
mod landed;
mod net;
mod undo;
mod verify;

pub(super) use advice::advise;
pub use base::{Base, default_base};
pub use earlier::DirtyAtArming;
pub use undo::Undo;
pub use verify::{verify, verify_from};

use crate::git::Oid;
use crate::model::{ChangeKind, Finding, RepoPath};

/// The state whose difference from the base is judged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// The checked-out commit.
    Head,
    /// Any revision.
    Commit(String),
    /// What would be committed.
    Staged,
    /// That, with unstaged and untracked files. A person's earlier changes are left out.
    WorkTree,
    /// What the commit that is being made adds to the fire's changes. Older commits are not judged again.
    NewCommit,
    /// A revision that is being pushed. Its net change is judged; the caller knows which commits are new.
    Pushed(String),
    /// All that has happened since arming: on disk, in the index and in commits.
    SinceArming,
}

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
    /// Some of the new commits are missing from this shallow clone, so only their net change was searched.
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
