//! Finds the entry that matches a path without trying them all.

use std::collections::HashMap;

use crate::model::{Case, Pattern};

/// What a glob starts with before its first wildcard.
pub fn literal_prefix(glob: &str) -> &str {
    glob.split(['*', '?']).next().unwrap_or_default()
}

/// The entries of one list, each filed under a whole name that every path it matches must hold. Names
/// are folded to lower case, so that one index serves both kinds of file system.
#[derive(Debug, Clone, Default)]
pub struct Index {
    by_name: HashMap<String, Vec<usize>>,
    /// The entries with a glob that has a wildcard in every name, by the text that it ends or starts with.
    unnamed: Vec<(usize, String, String)>,
}

fn fold(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).collect()
}

impl Index {
    pub fn new(entries: &[Pattern]) -> Self {
        let globs = || {
            entries
                .iter()
                .enumerate()
                .flat_map(|(at, entry)| entry.globs().iter().map(move |g| (at, fold(g))))
        };
        let names = |glob: &str| {
            glob.split('/')
                .filter(|name| !name.contains(['*', '?']))
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let mut uses = HashMap::<_, usize>::new();
        for name in globs().flat_map(|(_, glob)| names(&glob)) {
            *uses.entry(name).or_default() += 1;
        }
        let mut index = Self::default();
        for (at, glob) in globs() {
            // A glob whose only whole name is a common one, `src/**/*.a.ts`, is better told by its ends.
            match names(&glob).into_iter().min_by_key(|name| uses[name]) {
                Some(name)
                    if uses[&name] <= 16 || !glob.contains(['*', '?']) || glob.ends_with('*') =>
                {
                    index.by_name.entry(name).or_default().push(at);
                }
                _ => {
                    let end =
                        glob.rsplit(['*', '?']).next().unwrap_or_default().trim_start_matches('/');
                    index.unnamed.push((at, literal_prefix(&glob).to_owned(), end.to_owned()));
                }
            }
        }
        index
    }

    /// The first of `entries`, from which this was built, that matches.
    pub fn find<'a>(&self, entries: &'a [Pattern], path: &str, case: Case) -> Option<&'a Pattern> {
        if entries.is_empty() {
            return None;
        }
        let folded = if path.is_ascii() { path.to_ascii_lowercase() } else { fold(path) };
        let matches = |at: &usize| entries[*at].matches(path, case);
        let named = folded
            .split('/')
            .filter_map(|name| self.by_name.get(name)?.iter().copied().find(matches));
        let fitting = self
            .unnamed
            .iter()
            .filter(|(_, start, end)| folded.ends_with(end) && folded.starts_with(start));
        named.chain(fitting.map(|(at, ..)| *at).find(matches)).min().map(|at| &entries[at])
    }
}
