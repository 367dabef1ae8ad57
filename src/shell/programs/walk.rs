//! Looking through a directory for what a command would meet there.

use std::path::{Path, PathBuf};

use crate::model::{self, Facts, FileKind, Next};

/// More entries than this take longer to list than a hook may.
pub const MAX_ENTRIES: usize = 20_000;

/// The files and links under `root`, less the entries that `keep` refuses. `None` if there are too
/// many.
pub fn files(
    facts: &dyn Facts,
    root: &Path,
    mut keep: impl FnMut(&Path, FileKind) -> bool,
) -> Option<Vec<PathBuf>> {
    let mut found = Vec::new();
    model::walk(facts, root, MAX_ENTRIES, |path, kind| {
        if !keep(path, kind) {
            return Next::Skip;
        }
        found.extend((kind != FileKind::Dir).then(|| path.to_owned()));
        Next::Enter
    })?;
    Some(found)
}

/// A path's last name as text.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
