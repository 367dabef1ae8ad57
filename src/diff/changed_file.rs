//! A changed file as the engine sees it, with each side read at most once.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::git::{Disk, FileVersion, Repo};
use crate::model::{ChangeKind, FileChange, RepoPath};

/// A file on disk of more bytes than this is judged by its path alone until it is staged.
const MAX_READ_FROM_DISK: u64 = 64 << 20;

pub struct ChangedFile<'a> {
    repo: &'a Repo,
    path: &'a RepoPath,
    old: Option<FileVersion>,
    new: Disk,
    before: OnceCell<Vec<u8>>,
    after: OnceCell<Vec<u8>>,
    /// Whether to hold a side once it is read.
    holds_content: bool,
    /// It is judged by its path alone.
    is_unread: bool,
}

impl<'a> ChangedFile<'a> {
    pub fn new(repo: &'a Repo, path: &'a RepoPath, old: Option<FileVersion>, new: Disk) -> Self {
        Self {
            repo,
            path,
            old,
            new,
            before: OnceCell::new(),
            after: OnceCell::new(),
            holds_content: true,
            is_unread: false,
        }
    }

    pub fn unread_if(self, is_unread: bool) -> Self {
        Self { is_unread, ..self }
    }

    /// For a long list of files, whose contents must not pile up in memory.
    pub fn forgetful(self) -> Self {
        Self { holds_content: false, ..self }
    }

    fn side<'s>(
        &self,
        held: &'s OnceCell<Vec<u8>>,
        read: impl FnOnce() -> anyhow::Result<Vec<u8>>,
    ) -> anyhow::Result<Cow<'s, [u8]>> {
        if let Some(content) = held.get() {
            return Ok(Cow::Borrowed(content));
        }
        let content = read()?;
        Ok(if self.holds_content {
            Cow::Borrowed(held.get_or_init(|| content))
        } else {
            Cow::Owned(content)
        })
    }

    fn stored(&self, entry: Option<FileVersion>) -> anyhow::Result<Vec<u8>> {
        entry.map_or(Ok(Vec::new()), |entry| self.repo.content(entry))
    }
}

impl FileChange for ChangedFile<'_> {
    fn path(&self) -> &RepoPath {
        self.path
    }

    fn kind(&self) -> ChangeKind {
        match (self.old, self.new) {
            (_, Disk::Known(None)) => ChangeKind::Deleted,
            (None, _) => ChangeKind::Added,
            _ => ChangeKind::Modified,
        }
    }

    fn before(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        self.side(&self.before, || self.stored(self.old))
    }

    fn after(&self) -> anyhow::Result<Option<Cow<'_, [u8]>>> {
        match self.new {
            _ if self.is_unread => Ok(None),
            Disk::Known(entry) => self.side(&self.after, || self.stored(entry)).map(Some),
            Disk::Unhashed(_) if self.repo.size_on_disk(self.path) > MAX_READ_FROM_DISK => Ok(None),
            Disk::Unhashed(mode) => {
                self.side(&self.after, || self.repo.content_on_disk(self.path, mode)).map(Some)
            }
        }
    }
}
