//! Saving the work tree, or some files, as commits. The index, the branch and the stash stay as
//! they are.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Context;
use tempfile::TempDir;

use super::program::Git;
use super::{Dirty, Disk, Mode, Oid, Repo};
use crate::model::RepoPath;
use crate::os;

/// The ref whose reflog keeps saved commits from `git gc`, by default for 30 days. It lies outside
/// `refs/`, so `git push --mirror` does not send them and `git log --all` does not show them.
pub const KEPT_REF: &str = "FIREGATE_HEAD";

/// A snapshot leaves out untracked files of more bytes than this.
pub const MAX_UNTRACKED_SIZE: u64 = 16 << 20;

/// An index of our own, which is gone when this is dropped.
struct Draft<'a> {
    repo: &'a Repo,
    dir: TempDir,
    /// Where its trees go in place of the repository. Files are then hashed and not stored.
    objects: Option<&'a Path>,
}

impl Repo {
    /// The tree of the work tree with its untracked files. The repository gains no object: the
    /// trees are readable through this handle only, and new files' contents not at all.
    pub fn work_tree_id(&self) -> anyhow::Result<Oid> {
        let dirty = self.layout.status()?;
        if let Some(head) = self.head()?.filter(|_| dirty.is_empty()) {
            return self.tree_of(head);
        }
        self.with_scratch_objects(|objects| {
            Draft::new(self, Some(objects))?.of_work_tree(dirty.iter())
        })
    }

    /// A kept commit of the work tree on top of `HEAD`, less ignored and very large untracked
    /// files.
    pub fn snapshot(&self, message: &str) -> anyhow::Result<Oid> {
        self.snapshot_of(&self.layout.status()?, message)
    }

    /// As [`Self::snapshot`], with only the paths in `dirty` taken from the disk.
    pub fn snapshot_of(&self, dirty: &[Dirty], message: &str) -> anyhow::Result<Oid> {
        let is_worth_saving = |file: &&Dirty| {
            file.is_tracked() || self.size_on_disk(&file.path) <= MAX_UNTRACKED_SIZE
        };
        self.keep(
            Draft::new(self, None)?.of_work_tree(dirty.iter().filter(is_worth_saving))?,
            self.head()?,
            message,
        )
    }

    /// A kept commit that holds just these files, as they are on disk. Missing ones are passed
    /// over.
    pub fn save_files(&self, paths: &[RepoPath]) -> anyhow::Result<Oid> {
        let draft = Draft::new(self, None)?;
        let is_file = |path: &&RepoPath| {
            self.layout.mode_on_disk(path).is_some_and(|mode| mode != Mode::Submodule)
        };
        draft.update("--add", paths.iter().filter(is_file))?;
        self.keep(draft.write_tree()?, None, "firegate: files saved before an undo")
    }

    /// A git command on another index than the work tree's.
    pub(super) fn git_on(&self, index: &Path) -> Git {
        let settings = ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null"];
        self.layout
            .git()
            .env("GIT_INDEX_FILE", index)
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
    }

    fn keep(&self, tree: Oid, parent: Option<Oid>, message: &str) -> anyhow::Result<Oid> {
        // These commits are firegate's, and must not wait for a user's identity or signing key.
        let git = || {
            let git = self
                .layout
                .git()
                .env("GIT_AUTHOR_NAME", "firegate")
                .env("GIT_COMMITTER_NAME", "firegate");
            git.env("GIT_AUTHOR_EMAIL", "firegate@localhost")
                .env("GIT_COMMITTER_EMAIL", "firegate@localhost")
        };
        let parent = parent.into_iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]);
        let commit = git()
            .args(["commit-tree", "--no-gpg-sign", "-m", message])
            .args(parent)
            .arg(tree.to_string())
            .text()?;
        git().args(["update-ref", "--create-reflog", "-m", message, KEPT_REF, &commit]).run()?;
        commit.parse()
    }
}

impl<'a> Draft<'a> {
    fn new(repo: &'a Repo, objects: Option<&'a Path>) -> anyhow::Result<Self> {
        Ok(Self {
            repo,
            dir: tempfile::tempdir().context("cannot make a temporary directory")?,
            objects,
        })
    }

    /// The tree of the real index with the paths in `dirty` as they are on disk.
    fn of_work_tree<'d>(self, dirty: impl Iterator<Item = &'d Dirty>) -> anyhow::Result<Oid> {
        let (index, copy) = (self.repo.layout.git_dir.join("index"), self.dir.path().join("index"));
        // Git tells by the index's own time which of its cached file times it may trust.
        let copied = fs::metadata(&index).and_then(|original| {
            fs::copy(&index, &copy)?;
            File::open(&copy)?.set_modified(original.modified()?)
        });
        os::if_present(copied).with_context(|| format!("cannot copy {}", index.display()))?;
        let (gone, present): (Vec<_>, Vec<_>) =
            dirty.partition(|file| file.disk == Disk::Known(None));
        // Another repository inside this one may have no commit to point at.
        let is_new = |file: &&&Dirty| {
            matches!(
                file.disk, Disk::Unhashed(mode) if mode != Mode::Submodule || file.is_tracked()
            )
        };
        self.update("--force-remove", gone.iter().map(|file| &file.path))?;
        self.update("--add", present.iter().filter(is_new).map(|file| &file.path))?;
        self.write_tree()
    }

    fn update<'p>(
        &self,
        how: &str,
        paths: impl Iterator<Item = &'p RepoPath>,
    ) -> anyhow::Result<()> {
        let names: Vec<u8> =
            paths.flat_map(|path| path.as_bytes().iter().copied().chain([0])).collect();
        if names.is_empty() {
            return Ok(());
        }
        let git = self.git().args(["update-index", how, "--remove", "--replace"]);
        git.args(self.objects.map(|_| "--info-only")).args(["-z", "--stdin"]).stdin(names).run()
    }

    /// A partial clone lacks the files outside its sparse checkout, and need not fetch them for
    /// this.
    fn write_tree(&self) -> anyhow::Result<Oid> {
        self.git().args(["write-tree", "--missing-ok"]).text()?.parse()
    }

    fn git(&self) -> Git {
        let git = self.repo.git_on(&self.dir.path().join("index"));
        self.objects.into_iter().fold(git, |git, objects| git.env("GIT_OBJECT_DIRECTORY", objects))
    }
}
