//! A file's location, in the spellings that a rule's patterns may use.

use crate::model::{Case, Pattern};

#[derive(Debug, Clone, Copy)]
pub struct RulePath<'a> {
    /// Relative to the repository's root; or absolute, and then only `**/` patterns can match it.
    pub path: &'a str,
    /// As `~/...`, if it lies in the home directory.
    pub in_home: Option<&'a str>,
    pub case: Case,
}

impl<'a> RulePath<'a> {
    pub fn in_repo(path: &'a str, case: Case) -> Self {
        Self { path, in_home: None, case }
    }

    pub fn name(&self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    pub fn is_in(&self, patterns: &[Pattern]) -> bool {
        let might_match = |pattern: &&Pattern| match pattern.as_str().contains('~') {
            true => {
                self.in_home.is_some_and(|path| pattern.might_match(path))
                    || pattern.might_match(self.path)
            }
            false => pattern.might_match(self.path),
        };
        self.spellings(patterns.iter().filter(might_match))
            .any(|(glob, path)| Pattern::glob_matches(glob, path, self.case))
    }

    /// False only if the text of a plain pattern cannot match.
    pub fn might_match(&self, plain: &str) -> bool {
        let path = if plain.starts_with("~/") { self.in_home } else { Some(self.path) };
        path.is_some_and(|path| Pattern::plain_might_match(plain, path))
    }

    /// Whether a pattern spells out this directory on its way to what it matches.
    pub fn leads_to(&self, patterns: &[Pattern]) -> bool {
        self.spellings(patterns.iter()).any(|(glob, path)| {
            let mut dirs = glob.match_indices('/').map(|(end, _)| &glob[..end]);
            dirs.any(|dir| !dir.ends_with('*') && Pattern::glob_matches(dir, path, self.case))
        })
    }

    /// Each glob with the spelling that it is meant for.
    fn spellings<'p>(
        &self,
        patterns: impl Iterator<Item = &'p Pattern>,
    ) -> impl Iterator<Item = (&'p str, &'a str)> {
        let Self { path, in_home, .. } = *self;
        patterns.flat_map(Pattern::globs).filter_map(move |glob| match glob.starts_with("~/") {
            true => Some((glob.as_str(), in_home?)),
            false => {
                (!path.starts_with('/') || glob.starts_with("**/")).then_some((glob.as_str(), path))
            }
        })
    }
}
