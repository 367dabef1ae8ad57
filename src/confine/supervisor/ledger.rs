//! What the command has done to each path so far.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// It was there before, and may be changed.
    Changed,
    /// The command made it, so it is the command's to change, read or remove.
    Made,
    /// The command made it outside the scope. It is moved aside unless it is gone by the end.
    Provisional,
}

#[derive(Default)]
pub struct Ledger {
    marks: HashMap<OsString, Mark>,
    /// The provisional files again, each with the time at which it was made.
    provisional: BTreeMap<PathBuf, Instant>,
}

impl Ledger {
    pub fn mark_of(&self, path: &Path) -> Option<Mark> {
        self.marks.get(path.as_os_str()).copied()
    }

    pub fn is_own(&self, path: &Path) -> bool {
        matches!(self.mark_of(path), Some(Mark::Made | Mark::Provisional))
    }

    pub fn set(&mut self, path: &Path, mark: Mark) {
        let earlier = self.marks.insert(path.into(), mark);
        if mark == Mark::Provisional {
            self.provisional.entry(path.to_owned()).or_insert_with(Instant::now);
        } else if earlier == Some(Mark::Provisional) {
            self.provisional.remove(path);
        }
    }

    /// Notes that `path` is about to go. A provisional file stays listed, since the call may fail.
    pub fn forget(&mut self, path: &Path) {
        if self.mark_of(path) != Some(Mark::Provisional) {
            self.marks.remove(path.as_os_str());
        }
    }

    pub fn provisional(&self) -> impl Iterator<Item = (&Path, Instant)> {
        self.provisional.iter().map(|(path, made)| (path.as_path(), *made))
    }
}
