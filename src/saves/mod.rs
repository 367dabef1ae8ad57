//! Saving files before they are replaced, and putting them back.
//!
//! A save is a commit with no parent, so `git show FIREGATE_HEAD:PATH` reads it, plus a manifest
//! for what a commit cannot record. Its objects are also copied to the state directory, out of
//! reach of `git gc`. Secrets, very large files and nested repositories never enter git: they get
//! private copies in the state directory.

mod list;
mod manifest;
mod restore;
mod take;

use std::path::PathBuf;

pub use list::{ARMED, Checkpoint, Checkpoints, Name, PERSONS_EDITS, SESSION};
pub use manifest::Manifest;
pub use restore::Wanted;
pub use take::{MAX_UNTRACKED_SIZE, Snapshot};

use crate::engine::Judge;
use crate::git::{Repo, Vault};
use crate::store::Store;

/// The saves of one work tree.
pub struct Saves<'a> {
    pub repo: &'a Repo,
    pub store: &'a Store,
    /// Decides which files are secret.
    pub judge: Judge<'a>,
}

impl Saves<'_> {
    fn vault(&self) -> Vault {
        Vault(self.store.dir().join("saves/objects"))
    }

    /// Holds the copies that stay out of git.
    fn private_dir(&self) -> PathBuf {
        self.store.dir().join("saves/private")
    }
}
