//! Past commits, each split into what an issue would have named and what followed.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use super::kinds::{self, Kind};
use crate::git::{Delta, Oid, Repo};

/// A commit with more files is a bulk change, which says nothing about what belongs together.
const MAX_FILES: usize = 15;
/// How often a data file must have changed with one source file to count as its by-product.
const MIN_TOGETHER: usize = 3;

pub(super) struct PastCommit {
    pub id: Oid,
    pub files: Vec<PastFile>,
}

pub(super) struct PastFile {
    pub path: String,
    pub kind: Kind,
    pub delta: Delta,
    /// It is a test that lost a line.
    pub is_rewritten_test: bool,
}

impl PastCommit {
    /// The files that an issue for this commit would have listed as its scope.
    pub fn sources(&self) -> impl Iterator<Item = &PastFile> {
        self.files.iter().filter(|file| file.kind == Kind::Source)
    }

    fn code(&self) -> impl Iterator<Item = &str> {
        self.sources().map(|file| file.path.as_str()).filter(|path| kinds::is_code(path))
    }
}

/// Of the newest `limit` commits up to `tip`, the small ones that change code, newest first.
pub(super) fn read(repo: &Repo, tip: Oid, limit: usize) -> anyhow::Result<Vec<PastCommit>> {
    let mut commits = repo.newest_commits(tip, limit)?;
    commits.retain(|commit| commit.parents.len() == 1);
    let commits = repo.map_parallel(&commits, |repo, commit| {
        let old = repo.tree_of(commit.parents[0])?;
        let deltas = repo.diff_trees(Some(old), Some(repo.tree_of(commit.id)?))?;
        let file = |delta: Delta| {
            let path = delta.path.to_str().into_owned();
            let kind = Kind::of(&path);
            let is_rewritten_test = kind == Kind::Test && loses_a_line(repo, &delta);
            PastFile { kind, path, delta, is_rewritten_test }
        };
        let is_small = deltas.len() <= MAX_FILES;
        Ok(is_small
            .then(|| PastCommit { id: commit.id, files: deltas.into_iter().map(file).collect() }))
    })?;
    let mut commits: Vec<_> = commits.into_iter().flatten().collect();
    let by_products = by_products(&commits);
    for file in commits.iter_mut().flat_map(|commit| &mut commit.files) {
        if by_products.contains(&file.path) {
            file.kind = Kind::ByProduct;
        }
    }
    commits.retain(|commit| commit.code().next().is_some());
    Ok(commits)
}

/// Whether the change removes a line. Content that the clone lacks counts as empty.
fn loses_a_line(repo: &Repo, delta: &Delta) -> bool {
    let [before, after] = [delta.old, delta.new]
        .map(|side| side.and_then(|file| repo.content(file).ok()).unwrap_or_default());
    let mut after = after.lines();
    !before.lines().all(|line| after.any(|kept| kept == line))
}

/// The data files that look like sources, but mostly change together with one code file.
fn by_products(commits: &[PastCommit]) -> HashSet<String> {
    let mut changes = HashMap::<&str, usize>::new();
    let mut together = HashMap::<(&str, &str), usize>::new();
    for commit in commits {
        for data in commit.sources().filter(|file| kinds::may_follow(&file.path)) {
            *changes.entry(&data.path).or_default() += 1;
            for code in commit.code() {
                *together.entry((&data.path, code)).or_default() += 1;
            }
        }
    }
    together.retain(|(data, _), count| *count >= MIN_TOGETHER && 3 * *count >= 2 * changes[data]);
    together.into_keys().map(|(data, _)| data.to_owned()).collect()
}
