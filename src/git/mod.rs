//! The only code that touches gix or runs git.

mod config;
mod diff;
mod example;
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
mod remotes;
mod repo;
mod snapshot;
mod status;
mod stores;
mod trees;
mod version;
pub mod worktrees;

pub use diff::Delta;
pub use history::Commit;
pub use ignores::Ignores;
pub use layout::{Layout, STATE_DIR_KEY};
pub use oid::Oid;
pub use remotes::{Remote, RemoteUrl};
pub use repo::Repo;
pub use snapshot::MAX_UNTRACKED_SIZE;
pub use status::{Dirty, Disk, PendingStatus};
pub use version::{FileVersion, Mode};
