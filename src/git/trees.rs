//! Looking into a commit's tree.

use bstr::ByteSlice;
use gix::objs::tree::{EntryKind, EntryMode};
use gix::objs::{Kind, TreeRefIter};

use super::{FileVersion, Mode, Oid, Repo};
use crate::model::{Case, RepoPath};

/// What a name in a tree stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    Tree(Oid),
    Leaf(FileVersion),
}

impl Node {
    pub(super) fn new(mode: EntryMode, id: &gix::oid) -> Self {
        let id = Oid(id.to_owned());
        let mode = match mode.kind() {
            EntryKind::Tree => return Self::Tree(id),
            EntryKind::Blob => Mode::File,
            EntryKind::BlobExecutable => Mode::Executable,
            EntryKind::Link => Mode::Link,
            EntryKind::Commit => Mode::Submodule,
        };
        Self::Leaf(FileVersion { mode, id })
    }

    pub(super) fn tree(self) -> Option<Oid> {
        if let Self::Tree(id) = self { Some(id) } else { None }
    }

    pub(super) fn leaf(self) -> Option<FileVersion> {
        if let Self::Leaf(entry) = self { Some(entry) } else { None }
    }
}

impl Repo {
    /// The version of a file in a commit.
    pub fn entry_at(&self, commit: Oid, path: &RepoPath) -> anyhow::Result<Option<FileVersion>> {
        Ok(self.node_at(commit, path, Case::Sensitive)?.and_then(Node::leaf))
    }

    /// The content of a file in a commit.
    pub fn file_at(&self, commit: Oid, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        self.entry_at(commit, path)?.map(|entry| self.content(entry)).transpose()
    }

    /// Whether a commit holds a file or a directory at `path`.
    pub fn exists_at(&self, commit: Oid, path: &RepoPath) -> anyhow::Result<bool> {
        Ok(self.node_at(commit, path, self.layout.case()?)?.is_some())
    }

    /// Whether `HEAD` holds a file or a directory at `path`. The index is not read.
    pub fn is_tracked(&self, path: &RepoPath) -> anyhow::Result<bool> {
        self.head()?.map_or(Ok(false), |head| self.exists_at(head, path))
    }

    /// The files at or under `dir` (the root is empty) in a commit, in git's order.
    pub fn files_at(&self, commit: Oid, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        Ok(self
            .changes_under(None, Some(commit), dir)?
            .into_iter()
            .map(|delta| delta.path)
            .collect())
    }

    /// The files at or under `dir` in `HEAD`.
    pub fn tracked_files(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        self.head()?.map_or(Ok(Vec::new()), |head| self.files_at(head, dir))
    }

    pub(super) fn node_at(
        &self,
        commit: Oid,
        path: &RepoPath,
        case: Case,
    ) -> anyhow::Result<Option<Node>> {
        let mut node = Node::Tree(self.tree_of(commit)?);
        for wanted in path.as_bytes().split_str("/").filter(|name| !name.is_empty()) {
            let Some(tree) = node.tree() else { return Ok(None) };
            let content = self.read(tree, Kind::Tree)?;
            let is_wanted = |name: &[u8]| {
                name == wanted || case == Case::Insensitive && name.eq_ignore_ascii_case(wanted)
            };
            let mut entries = TreeRefIter::from_bytes(&content, tree.0.kind());
            let found = entries
                .find(|entry| entry.as_ref().map_or(true, |entry| is_wanted(entry.filename)));
            let Some(entry) = found.transpose()? else { return Ok(None) };
            node = Node::new(entry.mode, entry.oid);
        }
        Ok(Some(node))
    }
}
