//! Looking through a directory by way of [`Facts`], which also shows what a script has made so far.

use std::path::Path;

use super::{Facts, FileKind};

/// Where a walk goes after an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// On, and into the entry if it is a directory.
    Enter,
    /// On, without entering it.
    Skip,
    Stop,
}

/// Shows `visit` everything under `root`. Returns how many entries were listed, or `None` past
/// `limit`.
pub fn walk(
    facts: &dyn Facts,
    root: &Path,
    limit: usize,
    mut visit: impl FnMut(&Path, FileKind) -> Next,
) -> Option<usize> {
    let mut pending = vec![root.to_owned()];
    let mut seen = 0;
    while let Some(dir) = pending.pop() {
        let entries = facts.list(&dir);
        seen += entries.len();
        if seen > limit {
            return None;
        }
        for (name, kind) in entries {
            let path = dir.join(name);
            match visit(&path, kind) {
                Next::Enter if kind == FileKind::Dir => pending.push(path),
                Next::Enter | Next::Skip => {}
                Next::Stop => return Some(seen),
            }
        }
    }
    Some(seen)
}
