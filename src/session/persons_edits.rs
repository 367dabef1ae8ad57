//! The content of files as a person left them.
//!
//! A file's time says who changed it, unless a call took the change away and put it back, as `git
//! stash` and most hook managers do. The content then still tells.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::RepoPath;
use crate::os;
use crate::store::Record;

/// A larger file goes by its time alone.
const MAX_BYTES: u64 = 16 << 20;

/// A person's uncommitted edits in one work tree, as they were last seen.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PersonsEdits {
    /// Each file's digest, by percent-encoded path.
    files: BTreeMap<String, String>,
}

impl Record for PersonsEdits {
    const NAME: &'static str = "persons-edits";
}

impl PersonsEdits {
    pub fn of<'p>(root: &Path, paths: impl Iterator<Item = &'p RepoPath>) -> Self {
        let mut files = BTreeMap::new();
        files.extend(paths.filter_map(|path| Some((path.encoded(), digest(root, path)?))));
        Self { files }
    }

    /// Whether the file is as the person left it.
    pub fn holds(&self, root: &Path, path: &RepoPath) -> bool {
        self.files
            .get(&path.encoded())
            .is_some_and(|seen| digest(root, path).as_ref() == Some(seen))
    }
}

fn digest(root: &Path, path: &RepoPath) -> Option<String> {
    let file = root.join(path.as_path());
    fs::symlink_metadata(&file).ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
    os::digest_file(&file).ok()
}
