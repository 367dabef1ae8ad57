//! A work tree, as the reader of scopes asks about it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Workspace;
use crate::model::RepoPath;
use crate::scope::{Kind, Listing, Tree};

/// What is committed, which a sparse checkout may lack, and what is on disk beside it.
pub struct Checkout<'a> {
    root: &'a Path,
    main_root: PathBuf,
    pub tracked: Listing,
}

impl<'a> Checkout<'a> {
    pub fn of(workspace: &Workspace, root: &'a Path) -> anyhow::Result<Self> {
        let tracked = Listing::new(workspace.repo()?.tracked_files(&RepoPath::default())?);
        let main_root = workspace.layout.main_root().unwrap_or(root).to_owned();
        Ok(Self { root, main_root, tracked })
    }

    /// Where the current directory lies in its work tree.
    pub fn current_dir() -> anyhow::Result<RepoPath> {
        let root = Workspace::layout_here()?.root;
        Ok(RepoPath::under(&root, &env::current_dir()?).unwrap_or_default())
    }
}

impl Tree for Checkout<'_> {
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>> {
        let on_disk = || fs::symlink_metadata(self.root.join(path)).ok();
        let kind = |found: fs::Metadata| if found.is_dir() { Kind::Directory } else { Kind::File };
        Ok(self.tracked.kind(path)?.or_else(|| on_disk().map(kind)))
    }

    fn listing(&self) -> anyhow::Result<&Listing> {
        Ok(&self.tracked)
    }

    fn root(&self) -> Option<&Path> {
        Some(self.root)
    }

    fn main_root(&self) -> Option<&Path> {
        Some(&self.main_root)
    }
}
