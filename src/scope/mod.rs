//! A fire's scope: reading it from an issue, matching paths against it, and comparing two.

mod index;
mod overlap;
mod rank;
mod read;
mod tree;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use index::Index;
pub use overlap::{Footprint, Taken};
pub use rank::{Counts, Ranking};
pub use read::{
    MAX_TEXT, Origin, Reading, Resolved, Skipped, criteria, read, read_entry, read_plan,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use tree::{Kind, Listing, Tree};

use crate::model::{Case, Pattern};

/// An index pays for itself only over many look-ups, and a hook makes one or two.
const QUESTIONS_BEFORE_INDEX: usize = 32;
const ENTRIES_WORTH_INDEX: usize = 8;

/// The paths that a fire may change, less those that it may not.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
    /// Single files that are exempt from a wider exclusion. They are in `include` too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spared: Vec<Pattern>,
    #[serde(skip)]
    cache: Cache,
}

#[derive(Debug, Default)]
struct Cache {
    questions: AtomicUsize,
    /// Of `include`, then of `exclude`.
    indices: OnceLock<Option<Box<[Index; 2]>>>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Where a path stands, with the entry that puts it there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Membership<'a> {
    Included(&'a Pattern),
    Excluded(&'a Pattern),
    Unlisted,
}

impl Scope {
    pub fn new(include: Vec<Pattern>, exclude: Vec<Pattern>) -> Self {
        Self { include, exclude, ..Self::default() }
    }

    pub fn include(&self) -> &[Pattern] {
        &self.include
    }

    pub fn exclude(&self) -> &[Pattern] {
        &self.exclude
    }

    pub fn membership(&self, path: &str, case: Case) -> Membership<'_> {
        let indices = self.indices();
        let find = |list: usize, entries| match indices {
            Some(indices) => indices[list].find(entries, path, case),
            None => entries.iter().find(|entry| entry.matches(path, case)),
        };
        match find(1, &self.exclude[..]) {
            Some(entry) => {
                let spared = self
                    .spared
                    .iter()
                    .find(|file| file.single_path().is_some_and(|file| case.same(&file, path)));
                spared.map_or(Membership::Excluded(entry), Membership::Included)
            }
            None => find(0, &self.include[..]).map_or(Membership::Unlisted, Membership::Included),
        }
    }

    /// Adds `entry`, and removes and returns the exclusions of that same path. A single file is
    /// also exempted from a wider exclusion.
    pub fn widen(&mut self, entry: &Pattern, case: Case) -> Vec<Pattern> {
        let name = |pattern: &Pattern| {
            pattern.as_str().trim_end_matches("/**").trim_end_matches('/').to_owned()
        };
        let lifted = self
            .exclude
            .extract_if(.., |excluded| case.same(&name(excluded), &name(entry)))
            .collect();
        self.cache = Cache::default();
        self.spare(entry, case);
        self.add(entry.clone());
        lifted
    }

    /// Adds an entry, which exclusions still beat.
    pub fn add(&mut self, entry: Pattern) {
        if !self.include.contains(&entry) {
            self.include.push(entry);
            self.cache = Cache::default();
        }
    }

    pub fn forbid(&mut self, entry: Pattern) {
        self.spared.retain(|file| {
            !entry.matches(&file.single_path().unwrap_or_default(), Case::Sensitive)
        });
        if !self.exclude.contains(&entry) {
            self.exclude.push(entry);
            self.cache = Cache::default();
        }
    }

    /// Takes `entry` out of the exclusions that hold it, if it is a single file.
    fn spare(&mut self, entry: &Pattern, case: Case) {
        let is_excluded =
            |file: String| matches!(self.membership(&file, case), Membership::Excluded(_));
        if entry.single_path().is_some_and(is_excluded) {
            self.spared.push(entry.clone());
        }
    }

    fn indices(&self) -> Option<&[Index; 2]> {
        let Cache { questions, indices } = &self.cache;
        let is_due = indices.get().is_some()
            || (self.include.len() + self.exclude.len() >= ENTRIES_WORTH_INDEX
                && questions.fetch_add(1, Ordering::Relaxed) >= QUESTIONS_BEFORE_INDEX);
        let build = || Some(Box::new([Index::new(&self.include)?, Index::new(&self.exclude)?]));
        is_due.then(|| indices.get_or_init(build).as_deref())?
    }

    pub fn holds(&self, path: &str, case: Case) -> bool {
        matches!(self.membership(path, case), Membership::Included(_))
    }

    /// Whether an entry is this very file. A directory or a glob that holds it does not count.
    pub fn names(&self, path: &str, case: Case) -> bool {
        let is_it =
            |entry: &Pattern| entry.single_path().is_some_and(|name| case.same(&name, path));
        self.include().iter().any(is_it) && self.holds(path, case)
    }
}
