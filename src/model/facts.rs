//! The one way in which the pure layers learn about the disk and git.
//!
//! Every question is asked lazily, so a call pays only for the facts that its verdict needs.
//! Answers carry no errors: an implementation that fails remembers it, and the gate then denies the
//! call.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Dir,
    Link,
}

/// The machine on which a call is about to run. Paths are absolute.
pub trait Facts {
    /// What lies at `path`, without following a link at its end.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// `path` with `..` and every link resolved, as far as it exists.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// A directory's entries, sorted by name; none if it is no directory.
    fn list(&self, dir: &Path) -> Vec<(OsString, FileKind)>;

    /// A regular file's content, if it exists and is not past the payload limit.
    fn read(&self, path: &Path) -> Option<Vec<u8>>;

    /// The first `limit` bytes of a regular file.
    fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let mut content = self.read(path)?;
        content.truncate(limit);
        Some(content)
    }

    /// A variable that the agent's shell is known to share with the hook: `HOME`, `TMPDIR` and the
    /// like.
    fn var(&self, name: &str) -> Option<String>;

    /// The repository whose work tree holds `dir`.
    fn repo(&self, dir: &Path) -> Option<Rc<dyn RepoFacts>>;

    /// Whether the real path `path` lies below a temp dir.
    fn is_scratch(&self, path: &Path) -> bool;

    fn is_dir(&self, path: &Path) -> bool {
        self.kind(&self.real_path(path)) == Some(FileKind::Dir)
    }
}

/// One work tree's git state. Branch names come without `refs/heads/`.
pub trait RepoFacts {
    fn root(&self) -> &Path;

    /// The checked-out branch; `None` on a detached head.
    fn branch(&self) -> Option<String>;

    /// The branch that the work of the fire that is armed here will land on.
    fn base_branch(&self) -> Option<String>;

    /// Every value of a config key such as `alias.co` or `remote.origin.push`, the winning one
    /// last.
    fn config(&self, key: &str) -> Vec<String>;

    /// The full names of the refs under a prefix such as `refs/heads/`.
    fn refs(&self, prefix: &str) -> Vec<String>;

    /// The full ref that a revision such as `main`, `v1` or `@{-1}` names, if it names one.
    fn full_ref(&self, rev: &str) -> Option<String>;

    /// Whether a revision resolves to a commit.
    fn is_commit(&self, rev: &str) -> bool;

    /// Whether a remote-tracking branch holds the commit `rev`.
    fn is_published(&self, rev: &str) -> bool;

    /// Whether rebasing `head` on `upstream` would rewrite a commit that a remote already holds.
    fn rebase_rewrites_published(&self, upstream: &str, head: &str) -> bool;

    /// Whether some commit is held by the full refs `going`, and by no other branch or tag.
    fn hold_alone(&self, going: &[String]) -> bool;

    /// Whether git ignores `path` and does not track it.
    fn is_ignored(&self, path: &Path) -> bool;
}
