//! The only code that touches gix or runs git.

mod attributes;
mod config;
mod diff;
mod dirty;
mod example;
mod history;
mod ignores;
mod index;
mod keeping;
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
mod status;
mod stores;
mod trailers;
mod trees;
mod version;
mod work_tree_id;
pub mod worktrees;

pub use diff::Delta;
pub use history::Commit;
pub use ignores::Ignores;
pub use keeping::Vault;
pub use layout::{Layout, STATE_DIR_KEY};
pub use oid::Oid;
pub use remotes::{Remote, RemoteUrl};
pub use repo::Repo;
pub use status::{Dirty, Disk, PendingStatus};
pub use version::{FileVersion, Mode};
