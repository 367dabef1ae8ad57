//! The uncommitted edits that a person was seen to have made.
//!
//! A file's time says who changed it, unless a call took the change away and put it back, as `git
//! stash` and most hook managers do. The changed lines then still tell, even on top of new commits.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine;
use crate::git::Repo;
use crate::model::{RepoPath, text};
use crate::saves::MAX_UNTRACKED_SIZE;
use crate::store::Record;

/// A person's uncommitted edits in one work tree, as they were last seen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PersonsEdits {
    /// The digest of each file's changed lines, by percent-encoded path.
    files: BTreeMap<String, String>,
}

impl Record for PersonsEdits {
    const NAME: &'static str = "persons-edits";
}

impl PersonsEdits {
    /// Notes the edits that `paths` have now. An earlier one is forgotten once its file is clean,
    /// unless it may lie in a stash.
    pub fn note<'p>(&mut self, repo: &Repo, paths: impl Iterator<Item = &'p RepoPath>) {
        let has_stash = !matches!(repo.resolve("refs/stash"), Ok(None));
        if !has_stash && repo.layout().unfinished_operation().is_none() {
            self.files.retain(|path, _| digest(repo, &RepoPath::from_encoded(path)).is_some());
        }
        self.files.extend(paths.filter_map(|path| Some((path.encoded(), digest(repo, path)?))));
    }

    pub fn lists(&self, path: &RepoPath) -> bool {
        self.files.contains_key(&path.encoded())
    }

    /// Whether the file has the person's edit, and no other.
    pub fn holds(&self, repo: &Repo, path: &RepoPath) -> bool {
        digest(repo, path).is_some_and(|now| self.files.get(&path.encoded()) == Some(&now))
    }
}

/// `None` for a file that is as the last commit has it, is too large to save or cannot be read.
fn digest(repo: &Repo, path: &RepoPath) -> Option<String> {
    let mode = repo
        .layout()
        .mode_on_disk(path)
        .filter(|_| repo.size_on_disk(path) <= MAX_UNTRACKED_SIZE)?;
    let committed = repo.head().ok()?.map_or(Ok(None), |head| repo.file_at(head, path)).ok()?;
    let present = repo.content_on_disk(path, mode).ok()?;
    let lines = engine::patch_lines(&committed.unwrap_or_default(), &present);
    (!lines.is_empty()).then(|| text::digest(lines))
}
