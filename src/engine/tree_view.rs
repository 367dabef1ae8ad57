//! The rest of the tree around a change, for collateral mappings to look at.

use crate::model::RepoPath;

/// Only collateral mappings use this, and rarely.
pub trait TreeView {
    /// Every path that is deleted in the same change.
    fn deleted(&self) -> &[RepoPath];

    /// Every file under `dir` (the root is empty) after the change, less those that git ignores.
    fn files_under(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>>;

    /// The content of a file that the change is not about, if there is one.
    fn content(&self, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>>;
}
