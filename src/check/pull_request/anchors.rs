//! The lines at which findings on whole files are shown.

use std::collections::HashMap;

use bstr::ByteSlice;

use crate::check::Verified;
use crate::git::{Layout, Repo};
use crate::model::{ChangeKind, RepoPath};

/// No service shows more findings than this.
const MAX_FILES: usize = 5_000;

/// The first line that the commits change in each offending file. A pull request shows an
/// annotation beside its diff only if it is on such a line.
pub fn first_changed_lines(
    layout: &Layout,
    verified: &Verified,
) -> anyhow::Result<HashMap<RepoPath, usize>> {
    let Some((base, head)) = verified.merge_base.zip(verified.head) else {
        return Ok(HashMap::new());
    };
    let edited = verified
        .offending()
        .filter(|file| file.kind == ChangeKind::Modified && file.finding.line.is_none());
    let paths: Vec<_> = edited.map(|file| &file.path).take(MAX_FILES).collect();
    let lines = Repo::open(layout)?.map_parallel(&paths, |repo, path| {
        let old = repo.file_at(base, path)?.unwrap_or_default();
        let new = repo.file_at(head, path)?.unwrap_or_default();
        let same = old
            .lines_with_terminator()
            .zip(new.lines_with_terminator())
            .take_while(|(old, new)| old == new);
        Ok(if old == new { 1 } else { (same.count() + 1).min(new.lines().count()).max(1) })
    })?;
    Ok(paths.into_iter().cloned().zip(lines).collect())
}
