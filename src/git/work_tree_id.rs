//! The work tree as a git tree id, worked out on a copy of the index.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Context;
use tempfile::TempDir;

use super::program::Git;
use super::{Dirty, Disk, Mode, Oid, Repo};
use crate::model::RepoPath;
use crate::os;

/// An index of our own, which is gone when this is dropped.
struct Draft<'a> {
    repo: &'a Repo,
    dir: TempDir,
    /// Where its trees go in place of the repository. Files are hashed and not stored.
    objects: &'a Path,
}

impl Repo {
    /// The tree of the work tree with its untracked files. The repository gains no object: the
    /// trees are readable through this handle only, and new files' contents not at all.
    pub fn work_tree_id(&self) -> anyhow::Result<Oid> {
        let dirty = self.status()?;
        if let Some(head) = self.head()?.filter(|_| dirty.is_empty()) {
            return self.tree_of(head);
        }
        self.with_scratch_objects(|objects| Draft::new(self, objects)?.of_work_tree(dirty.iter()))
    }

    /// A git command on another index than the work tree's.
    pub(super) fn git_on(&self, index: &Path) -> Git {
        let settings = ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null"];
        self.layout
            .git()
            .env("GIT_INDEX_FILE", index)
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
    }
}

impl<'a> Draft<'a> {
    fn new(repo: &'a Repo, objects: &'a Path) -> anyhow::Result<Self> {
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
        git.arg("--info-only").args(["-z", "--stdin"]).stdin(names).run()
    }

    /// A partial clone lacks the files outside its sparse checkout, and need not fetch them for
    /// this.
    fn write_tree(&self) -> anyhow::Result<Oid> {
        self.git().args(["write-tree", "--missing-ok"]).text()?.parse()
    }

    fn git(&self) -> Git {
        let git = self.repo.git_on(&self.dir.path().join("index"));
        git.env("GIT_OBJECT_DIRECTORY", self.objects)
    }
}
