//! A fast path for allowing an edited file without asking git anything.

use std::borrow::Cow;

use anyhow::bail;

use super::{IN_SCOPE, Judge, TreeView};
use crate::model::{ChangeKind, FileChange, RepoPath, Verdict};

/// A file of which only the path and the present content are known. Any other question fails.
struct OnDisk<'a> {
    path: &'a RepoPath,
    kind: ChangeKind,
    content: &'a [u8],
}

impl Judge<'_> {
    /// Whether a file with this content is allowed, whatever it held before and whatever else has
    /// changed.
    pub fn plainly_allows(&self, path: &RepoPath, content: &[u8]) -> bool {
        let allowance = |kind| {
            let file = OnDisk { path, kind, content };
            self.change(&file, &file).ok().filter(|finding| finding.verdict == Verdict::Allow)
        };
        // Whether the file is new is unknown. Passing as new is enough for a file in scope, but
        // collateral must pass both ways, since some files travel only while new.
        allowance(ChangeKind::Added).is_some_and(|finding| {
            finding.rule == IN_SCOPE || allowance(ChangeKind::Modified).is_some()
        })
    }
}

impl FileChange for OnDisk<'_> {
    fn path(&self) -> &RepoPath {
        self.path
    }

    fn kind(&self) -> ChangeKind {
        self.kind
    }

    fn before(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        bail!("the earlier content is not known")
    }

    fn after(&self) -> anyhow::Result<Option<Cow<'_, [u8]>>> {
        Ok(Some(self.content.into()))
    }
}

impl TreeView for OnDisk<'_> {
    /// Assuming no deletions is safe: they can only let more files travel.
    fn deleted(&self) -> &[RepoPath] {
        &[]
    }

    fn files_under(&self, _: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        bail!("the other files are not known")
    }

    fn content(&self, _: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        bail!("the other files are not known")
    }
}
