//! What earlier git commands of a script have changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::shell::word::Word;

/// With more possibilities than this, the position is unknown.
const MAX_POSITIONS: usize = 32;
/// How many settings and new branches are remembered.
const MAX_NOTES: usize = 32;

/// Where `HEAD` is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Head {
    #[default]
    AsFound,
    Branch(String),
    Detached,
    Unknown,
}

/// One possible state of a work tree's `HEAD`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Position {
    pub head: Head,
    /// A name that `HEAD`'s commit had before the script began. `None` if the script made the
    /// commit.
    pub commit: Option<String>,
    /// The script has pushed that commit.
    pub is_pushed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct State {
    /// The positions that each work tree may be in, for those that have moved.
    moved: Vec<(PathBuf, Vec<Position>)>,
    /// What `git config` has set, the winning one last.
    pub settings: Rc<Vec<(String, Word)>>,
    new_branches: Rc<BTreeSet<String>>,
    /// The branches that the script has merged into another.
    merged: Rc<BTreeSet<String>>,
    pub has_stashed: bool,
}

impl Position {
    pub fn as_found() -> Self {
        Self { commit: Some("HEAD".into()), ..Self::default() }
    }
}

impl State {
    pub fn set(&mut self, key: &str, value: Word) {
        let setting = (key.to_owned(), value);
        if !self.settings.contains(&setting) && self.settings.len() < MAX_NOTES {
            Rc::make_mut(&mut self.settings).push(setting);
        }
    }

    pub fn add_branch(&mut self, name: &str) {
        if !self.has_added_branch(name) && self.new_branches.len() < MAX_NOTES {
            Rc::make_mut(&mut self.new_branches).insert(name.to_owned());
        }
    }

    pub fn has_added_branch(&self, name: &str) -> bool {
        self.new_branches.contains(name)
    }

    pub fn add_merged(&mut self, name: &str) {
        if !self.has_merged(name) && self.merged.len() < MAX_NOTES {
            Rc::make_mut(&mut self.merged).insert(name.to_owned());
        }
    }

    pub fn has_merged(&self, name: &str) -> bool {
        self.merged.contains(name)
    }

    pub fn positions(&self, root: &Path) -> Vec<Position> {
        let as_found = || vec![Position::as_found()];
        self.moved
            .iter()
            .find(|(known, _)| known == root)
            .map_or_else(as_found, |(_, positions)| positions.clone())
    }

    pub fn set_positions(&mut self, root: &Path, positions: impl IntoIterator<Item = Position>) {
        let mut distinct = Vec::new();
        for position in positions {
            if !distinct.contains(&position) {
                distinct.push(position);
            }
        }
        if distinct.len() > MAX_POSITIONS {
            distinct = vec![Position { head: Head::Unknown, ..Position::default() }];
        }
        match self.moved.iter_mut().find(|(known, _)| known == root) {
            Some((_, known)) => *known = distinct,
            None => self.moved.push((root.to_owned(), distinct)),
        }
    }

    /// Adds the possibilities of `other`, the state on another branch of the script.
    pub fn merge(&mut self, other: &Self) {
        if self != other {
            self.has_stashed |= other.has_stashed;
            other.settings.iter().for_each(|(key, value)| self.set(key, value.clone()));
            other.new_branches.iter().for_each(|name| self.add_branch(name));
            other.merged.iter().for_each(|name| self.add_merged(name));
            let roots: Vec<_> =
                self.moved.iter().chain(&other.moved).map(|(root, _)| root.clone()).collect();
            for root in roots {
                self.set_positions(&root, [self.positions(&root), other.positions(&root)].concat());
            }
        }
    }
}
