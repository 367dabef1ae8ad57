//! The files under a directory that a program goes through, such as a search or a formatter.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Facts;

/// A directory, or one file, with a test of what the program takes there. The engine does the
/// walking, and tries the test on the few files that matter to it.
#[derive(Clone)]
pub struct Sweep {
    pub root: PathBuf,
    pub among: Among,
    pub follows_links: bool,
    /// How the program is told to leave a file out, with `{}` for the file's name. It may be
    /// empty.
    pub way_out: &'static str,
    /// What [`Self::only`] has added.
    pub tests: Vec<Arc<Test>>,
}

/// `None` if it cannot be told.
type Test = dyn Fn(&Candidate) -> Option<bool> + Send + Sync;

/// Where a sweep looks at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Among {
    All,
    /// Not in the directories that git ignores.
    Unignored,
    Tracked,
}

/// A file that a sweep meets.
pub struct Candidate<'a> {
    pub facts: &'a dyn Facts,
    pub real: &'a Path,
    /// Its path from the sweep's root; empty if it is the root.
    pub below: &'a Path,
}

impl Sweep {
    /// Takes every file under `root`.
    pub fn of(root: PathBuf) -> Self {
        Self { root, among: Among::All, follows_links: false, way_out: "", tests: Vec::new() }
    }

    /// Takes only the files that pass `test` too.
    pub fn only(
        mut self,
        test: impl Fn(&Candidate) -> Option<bool> + Send + Sync + 'static,
    ) -> Self {
        self.tests.push(Arc::new(test));
        self
    }

    /// `None` if it cannot be told.
    pub fn takes(&self, file: &Candidate) -> Option<bool> {
        let mut answer = Some(true);
        for test in &self.tests {
            match test(file) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => answer = None,
            }
        }
        answer
    }
}

impl Candidate<'_> {
    pub fn name(&self) -> &str {
        let name = self.below.file_name().or(self.real.file_name());
        name.and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The names on the way from the root to the file, its own among them.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.below.iter().filter_map(|name| name.to_str())
    }

    /// Empty if it cannot be read, since the program could not read it either.
    pub fn content(&self) -> Vec<u8> {
        self.facts.read(self.real).unwrap_or_default()
    }
}

impl PartialEq for Sweep {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
            && self.tests.len() == other.tests.len()
            && self.tests.iter().zip(&other.tests).all(|(ours, theirs)| Arc::ptr_eq(ours, theirs))
    }
}

impl Eq for Sweep {}

impl fmt::Debug for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sweep({:?}, {:?})", self.root, self.among)
    }
}
