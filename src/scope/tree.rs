//! What reading a scope needs to know about the repository.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use bstr::ByteSlice;

use crate::model::RepoPath;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
}

/// The files that an issue speaks of.
pub trait Tree {
    /// What lies at `path`, which is relative to the root and has no `.`, `..` or empty segment.
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>>;

    /// Every tracked file. It is asked only for a bare name that is not at the root.
    fn files(&self) -> anyhow::Result<&[RepoPath]>;

    /// Where the tree is checked out, so that an absolute path into it can be read.
    fn root(&self) -> Option<&Path> {
        None
    }
}

/// A tree that is known in full.
#[derive(Debug, Default)]
pub struct Listing {
    sorted: Vec<RepoPath>,
}

impl Listing {
    pub fn new(mut files: Vec<RepoPath>) -> Self {
        files.sort_unstable();
        Self { sorted: files }
    }

    pub fn starting_with(&self, prefix: &str) -> &[RepoPath] {
        let rest =
            &self.sorted[self.sorted.partition_point(|file| file.as_bytes() < prefix.as_bytes())..];
        &rest[..rest.partition_point(|file| file.as_bytes().starts_with(prefix.as_bytes()))]
    }
}

impl Tree for Listing {
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>> {
        if self.starting_with(path).first().is_some_and(|file| file.as_bytes() == path.as_bytes()) {
            return Ok(Some(Kind::File));
        }
        Ok((!self.starting_with(&format!("{path}/")).is_empty()).then_some(Kind::Directory))
    }

    fn files(&self) -> anyhow::Result<&[RepoPath]> {
        Ok(&self.sorted)
    }
}

/// Asks a tree on behalf of code that only weighs words. A failure is kept for [`Self::checked`].
pub(super) struct Lookup<'a> {
    tree: &'a dyn Tree,
    by_name: OnceCell<HashMap<&'a [u8], Vec<&'a RepoPath>>>,
    failure: RefCell<Option<anyhow::Error>>,
}

impl<'a> Lookup<'a> {
    pub fn new(tree: &'a dyn Tree) -> Self {
        Self { tree, by_name: OnceCell::new(), failure: RefCell::default() }
    }

    pub fn root(&self) -> Option<&str> {
        self.tree.root()?.to_str()
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let is_plain = path.split('/').all(|name| !matches!(name, "" | "." | ".."));
        if is_plain { self.keep_failure(self.tree.kind(path)) } else { None }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_directory(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Directory)
    }

    /// The tracked files called `name`.
    pub fn named(&self, name: &str) -> Vec<&'a RepoPath> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for file in self.keep_failure(self.tree.files()) {
                by_name
                    .entry(file.as_bytes().rsplit_str("/").next().unwrap_or_default())
                    .or_default()
                    .push(file);
            }
            by_name
        });
        by_name.get(name.as_bytes()).cloned().unwrap_or_default()
    }

    /// `outcome`, unless it rests on a question that the tree failed to answer.
    pub fn checked<T>(&self, outcome: anyhow::Result<T>) -> anyhow::Result<T> {
        self.failure.take().map_or(outcome, Err)
    }

    fn keep_failure<T: Default>(&self, answer: anyhow::Result<T>) -> T {
        answer.unwrap_or_else(|error| {
            self.failure.replace(Some(error));
            T::default()
        })
    }
}
