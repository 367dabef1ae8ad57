//! What collateral asks about the tree around a change.

use crate::model::RepoPath;

/// The rest of the tree around a change. Only collateral asks, and rarely.
pub trait TreeView {
    /// Every path that is deleted in the same change.
    fn deleted(&self) -> &[RepoPath];

    /// Every file under `dir` (the root is empty) after the change, less those that git ignores.
    fn files_under(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>>;

    /// The content of a file that the change is not about, if there is one.
    fn content(&self, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>>;
}
