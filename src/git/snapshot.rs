//! Saving the work tree, or some files, as commits. The index, the branch and the stash stay as they are.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;

use super::{Dirty, Disk, Git, Mode, Oid, Repo};
use crate::model::RepoPath;

/// The ref whose reflog keeps saved commits from `git gc`, by default for 30 days. It lies outside
/// `refs/`, so `git push --mirror` does not send them and `git log --all` does not show them.
pub const KEPT_REF: &str = "FIREGATE_HEAD";

/// A snapshot leaves out untracked files of more bytes than this.
pub const MAX_UNTRACKED_SIZE: u64 = 16 << 20;

impl Repo {
    /// The tree of the work tree with its untracked files, less ignored and very large ones.
    pub fn work_tree_id(&self) -> anyhow::Result<Oid> {
        self.tree_with(&self.layout.status()?)
    }

    /// [`Self::work_tree_id`] as a kept commit on top of `HEAD`.
    pub fn snapshot(&self, message: &str) -> anyhow::Result<Oid> {
        self.snapshot_of(&self.layout.status()?, message)
    }

    /// A kept commit of the index, with the paths in `dirty` as they are on disk.
    pub fn snapshot_of(&self, dirty: &[Dirty], message: &str) -> anyhow::Result<Oid> {
        self.keep(self.tree_with(dirty)?, self.head()?, message)
    }

    /// A kept commit that holds just these files, as they are on disk. Missing ones are passed over.
    pub fn save_files(&self, paths: &[RepoPath]) -> anyhow::Result<Oid> {
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let is_file = |path: &&RepoPath| self.metadata(path).is_some_and(|found| found.is_file() || found.is_symlink());
        let tree = self.write_tree(&scratch.path().join("index"), paths.iter().filter(is_file))?;
        self.keep(tree, None, "firegate: files saved before an undo")
    }

    fn metadata(&self, path: &RepoPath) -> Option<fs::Metadata> {
        fs::symlink_metadata(self.layout.root.join(path.as_path())).ok()
    }

    fn tree_with(&self, dirty: &[Dirty]) -> anyhow::Result<Oid> {
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let (index, copy) = (self.layout.git_dir.join("index"), scratch.path().join("index"));
        // Git tells by the index's own time which of its cached file times it may trust.
        let copied = fs::metadata(&index).and_then(|original| {
            fs::copy(&index, &copy)?;
            File::open(&copy)?.set_modified(original.modified()?)
        });
        if let Some(error) = copied.err().filter(|error| error.kind() != ErrorKind::NotFound) {
            return Err(error).with_context(|| format!("cannot copy {}", index.display()));
        }
        let is_saved = |file: &&Dirty| match (file.disk, file.index.or(file.head)) {
            (Disk::Known(disk), _) => disk.is_none() && !self.metadata(&file.path).is_some_and(|found| found.is_file()),
            (Disk::Unhashed(_), Some(_)) => true,
            (Disk::Unhashed(mode), None) => {
                mode != Mode::Submodule
                    && self.metadata(&file.path).is_some_and(|found| found.len() <= MAX_UNTRACKED_SIZE)
            }
        };
        let (gone, present): (Vec<_>, Vec<_>) =
            dirty.iter().filter(is_saved).partition(|file| file.disk == Disk::Known(None));
        if !gone.is_empty() {
            self.update_index(&copy, "--force-remove", gone.iter().map(|file| &file.path))?;
        }
        self.write_tree(&copy, present.iter().map(|file| &file.path))
    }

    fn write_tree<'a>(&self, index: &Path, paths: impl Iterator<Item = &'a RepoPath>) -> anyhow::Result<Oid> {
        self.update_index(index, "--add", paths)?;
        self.git_on(index).arg("write-tree").text()?.parse()
    }

    fn update_index<'a>(
        &self,
        index: &Path,
        how: &str,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> anyhow::Result<()> {
        let names: Vec<u8> = paths.flat_map(|path| path.as_bytes().iter().copied().chain([0])).collect();
        if names.is_empty() {
            return Ok(());
        }
        self.git_on(index).args(["update-index", how, "--remove", "--replace", "-z", "--stdin"]).stdin(names).run()
    }

    fn git_on(&self, index: &Path) -> Git {
        let settings = ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null"];
        self.layout.git().env("GIT_INDEX_FILE", index).args(settings.iter().flat_map(|setting| ["-c", setting]))
    }

    fn keep(&self, tree: Oid, parent: Option<Oid>, message: &str) -> anyhow::Result<Oid> {
        // These commits are firegate's, and must not wait for a user's identity or signing key.
        let git = || {
            let git = self.layout.git().env("GIT_AUTHOR_NAME", "firegate").env("GIT_COMMITTER_NAME", "firegate");
            git.env("GIT_AUTHOR_EMAIL", "firegate@localhost").env("GIT_COMMITTER_EMAIL", "firegate@localhost")
        };
        let parent = parent.into_iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]);
        let commit =
            git().args(["commit-tree", "--no-gpg-sign", "-m", message]).args(parent).arg(tree.to_string()).text()?;
        git().args(["update-ref", "--create-reflog", "-m", message, KEPT_REF, &commit]).run()?;
        commit.parse()
    }
}
