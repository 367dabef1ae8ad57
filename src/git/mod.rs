//! The only code that touches gix or runs git.

mod diff;
mod history;
mod ignores;
mod index;
pub mod landing;
mod layout;
mod message;
mod objects;
mod oid;
mod packs;
mod program;
mod refs;
mod repo;
mod snapshot;
mod status;
mod trees;
pub mod worktrees;

pub use diff::Delta;
pub use history::Commit;
pub use ignores::Ignores;
pub use layout::{Layout, STATE_DIR_KEY};
pub use oid::Oid;
pub use program::Git;
pub use repo::Repo;
pub use snapshot::MAX_UNTRACKED_SIZE;
pub use status::{Dirty, Disk};
pub use trees::{FileVersion, Mode};
