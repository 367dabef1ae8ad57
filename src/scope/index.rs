//! Finds the entry that matches a path without trying them all.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::model::{Case, Pattern, Token};

/// Narrows a list down to the entries that may match, which are then matched exactly. It is built
/// in lower case, so that one index serves case-sensitive and case-insensitive file systems.
#[derive(Debug)]
pub struct Index {
    globs: GlobSet,
    /// For each glob, the position of its entry.
    entries: Vec<usize>,
}

/// A glob for `globset` that matches at least what `glob` does, with `*` for each run of wildcards.
/// That star may cross slashes, which keeps most globs a prefix or a suffix: far cheaper to build
/// than a regular expression.
fn widened(glob: &str) -> String {
    let mut wide = String::with_capacity(glob.len());
    for token in Token::all(&Case::Insensitive.fold(glob)) {
        match token {
            Token::Char(c @ ('[' | ']' | '{' | '}' | '\\')) => wide.extend(['\\', c]),
            Token::Char(c) if !matches!(c, '*' | '?') => wide.push(c),
            _ if wide.ends_with('*') => {}
            _ => wide.push('*'),
        }
    }
    wide
}

impl Index {
    /// `None` if the list is too large for one set.
    pub fn new(list: &[Pattern]) -> Option<Self> {
        let mut globs = GlobSetBuilder::new();
        let mut entries = Vec::new();
        for (position, entry) in list.iter().enumerate() {
            for glob in entry.globs() {
                globs.add(GlobBuilder::new(&widened(glob)).backslash_escape(true).build().ok()?);
                entries.push(position);
            }
        }
        Some(Self { globs: globs.build().ok()?, entries })
    }

    /// The first of `list`, from which this was built, that matches.
    pub fn find<'a>(&self, list: &'a [Pattern], path: &str, case: Case) -> Option<&'a Pattern> {
        let candidates = self.globs.matches(&*Case::Insensitive.fold(path)).into_iter();
        candidates.map(|glob| &list[self.entries[glob]]).find(|entry| entry.matches(path, case))
    }
}
