//! What earlier git commands of a script have changed.

use std::path::{Path, PathBuf};

/// Where `HEAD` is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Head {
    #[default]
    AsFound,
    Branch(String),
    Detached,
    Unknown,
}

/// One way that a repository may be in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Position {
    pub head: Head,
    /// A revision that named `HEAD`'s commit before the script began; `None` for a commit that it made.
    pub commit: Option<String>,
    /// The script has pushed that commit.
    pub is_pushed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct State {
    /// The positions that each work tree may be in, for those that have moved.
    moved: Vec<(PathBuf, Vec<Position>)>,
}

impl State {
    pub fn positions(&self, root: &Path) -> Vec<Position> {
        let as_found = || vec![Position { commit: Some("HEAD".into()), ..Position::default() }];
        self.moved.iter().find(|(known, _)| known == root).map_or_else(as_found, |(_, positions)| positions.clone())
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

    /// Adds the ways of `other`.
    pub fn merge(&mut self, other: &Self) {
        if self != other {
            let roots: Vec<_> = self.moved.iter().chain(&other.moved).map(|(root, _)| root.clone()).collect();
            for root in roots {
                self.set_positions(&root, [self.positions(&root), other.positions(&root)].concat());
            }
        }
    }
}

/// With more possibilities than this, the position is unknown.
const MAX_POSITIONS: usize = 32;
