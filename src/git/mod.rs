//! The only code that touches gix or runs git.

pub mod landing;
mod layout;
pub mod worktrees;

pub use layout::{Layout, STATE_DIR_KEY};

/// An open repository.
pub struct Repo;

impl Repo {
    pub fn open(_layout: &Layout) -> anyhow::Result<Self> {
        Ok(Self)
    }
}
