//! Looking through a directory for what a command would meet there.

use std::path::{Path, PathBuf};

use crate::model::{Facts, FileKind};

/// More entries than this take longer to list than a hook may.
pub const MAX_ENTRIES: usize = 20_000;

/// The files and links under `root`, less the entries that `keep` refuses. `None` if there are too many.
pub fn files(
    facts: &dyn Facts,
    root: &Path,
    mut keep: impl FnMut(&Path, FileKind) -> bool,
) -> Option<Vec<PathBuf>> {
    let (mut found, mut pending, mut budget) = (Vec::new(), vec![root.to_owned()], MAX_ENTRIES);
    while let Some(dir) = pending.pop() {
        for (name, kind) in facts.list(&dir) {
            budget = budget.checked_sub(1)?;
            let path = dir.join(name);
            if keep(&path, kind) {
                if kind == FileKind::Dir { &mut pending } else { &mut found }.push(path);
            }
        }
    }
    Some(found)
}

/// A path's last name as text.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
