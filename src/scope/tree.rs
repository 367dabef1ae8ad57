//! What reading a scope needs to know about the repository.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

use crate::model::text::name_words;
use crate::model::{RepoPath, composed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
}

/// The repository's files, as the scope reader sees them.
pub trait Tree {
    /// What lies at `path`, which is relative to the root and has no `.`, `..` or empty segment.
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>>;

    /// Every tracked file. It is asked only for a name that does not start at the root.
    fn listing(&self) -> anyhow::Result<&Listing>;

    /// Where the tree is checked out, so that an absolute path into it can be read.
    fn root(&self) -> Option<&Path> {
        None
    }

    /// The same for the main work tree, where a plan for a linked one may have been written.
    fn main_root(&self) -> Option<&Path> {
        self.root()
    }
}

/// A tree that is known in full.
#[derive(Debug, Default)]
pub struct Listing {
    sorted: Vec<RepoPath>,
    /// The files and their directories, which end in a slash, by their last name. Each is the
    /// start of a file in `sorted`: that file's index, and a length.
    by_name: OnceLock<HashMap<String, Vec<(usize, usize)>>>,
    stems: OnceLock<HashSet<String>>,
}

impl Listing {
    pub fn new(mut files: Vec<RepoPath>) -> Self {
        files.sort_unstable();
        Self { sorted: files, ..Self::default() }
    }

    pub fn starting_with(&self, prefix: &str) -> &[RepoPath] {
        let rest =
            &self.sorted[self.sorted.partition_point(|file| file.as_bytes() < prefix.as_bytes())..];
        &rest[..rest.partition_point(|file| file.as_bytes().starts_with(prefix.as_bytes()))]
    }

    /// The files whose last name is `name`, or the directories if it ends in a slash.
    fn named(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let found = self.by_name().get(name).into_iter().flatten();
        found
            .filter_map(|(at, length)| str::from_utf8(&self.sorted[*at].as_bytes()[..*length]).ok())
    }

    /// The lower-case words in the names of the directories and files.
    fn stems(&self) -> &HashSet<String> {
        self.stems.get_or_init(|| {
            let names = self.by_name().keys();
            names.flat_map(|name| name_words(name.split('.').next().unwrap_or_default())).collect()
        })
    }

    fn by_name(&self) -> &HashMap<String, Vec<(usize, usize)>> {
        self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            let mut directories = HashSet::new();
            for (at, file) in self.sorted.iter().enumerate() {
                let Ok(file) = str::from_utf8(file.as_bytes()) else { continue };
                let above = file.rmatch_indices('/').map(|(slash, _)| &file[..=slash]);
                for path in above.take_while(|dir| directories.insert(*dir)).chain([file]) {
                    let name = composed(last_name(path)).into_owned();
                    by_name.entry(name).or_default().push((at, path.len()));
                }
            }
            by_name
        })
    }
}

impl Tree for Listing {
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>> {
        if self.starting_with(path).first().is_some_and(|file| file.as_bytes() == path.as_bytes()) {
            return Ok(Some(Kind::File));
        }
        Ok((!self.starting_with(&format!("{path}/")).is_empty()).then_some(Kind::Directory))
    }

    fn listing(&self) -> anyhow::Result<&Listing> {
        Ok(self)
    }
}

/// Wraps a tree so that callers need not handle errors. [`Self::checked`] reports any at the end.
pub(super) struct Lookup<'a> {
    tree: &'a dyn Tree,
    failure: RefCell<Option<anyhow::Error>>,
}

impl<'a> Lookup<'a> {
    pub fn new(tree: &'a dyn Tree) -> Self {
        Self { tree, failure: RefCell::default() }
    }

    pub fn root(&self) -> Option<&str> {
        self.tree.root()?.to_str()
    }

    pub fn main_root(&self) -> Option<&str> {
        self.tree.main_root()?.to_str()
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let is_plain = path.split('/').all(|name| !matches!(name, "" | "." | ".."));
        let ask = |path: &str| self.keep_failure(self.tree.kind(path));
        match is_plain {
            true if path.is_ascii() => ask(path),
            true => ask(&composed(path)).or_else(|| ask(&path.nfd().collect::<String>())),
            false => None,
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_directory(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Directory)
    }

    /// The tracked files whose paths end in `end`, or the directories if it ends in a slash.
    pub fn ending_in(&self, end: &str) -> Vec<Cow<'a, str>> {
        let end = composed(end);
        let namesakes = self.listing().into_iter().flat_map(|all| all.named(last_name(&end)));
        namesakes.map(composed).filter(|path| ends_in(path, &end)).collect()
    }

    /// Whether the lower-case `word` is in the name of a directory or a file.
    pub fn has_name(&self, word: &str) -> bool {
        self.listing().is_some_and(|all| all.stems().contains(word))
    }

    fn listing(&self) -> Option<&'a Listing> {
        self.keep_failure(self.tree.listing().map(Some))
    }

    /// `outcome`, or the tree's error if any look-up failed.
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

/// `b.ts` of `a/b.ts`, and `b/` of `a/b/`.
pub(super) fn last_name(path: &str) -> &str {
    &path[path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)..]
}

/// Whether `end` is the last names of `path`.
pub(super) fn ends_in(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}
