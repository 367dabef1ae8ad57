//! What a save holds beyond its commit.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::{FileVersion, Oid};
use crate::model::RepoPath;
use crate::store::Record;

/// The paths of a save that were read from the disk.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// It is of the whole work tree, whose other files are as its commit has them.
    pub(super) is_whole: bool,
    /// The commit that was checked out, for a save of the whole work tree.
    pub head: Option<Oid>,
    /// By percent-encoded path.
    pub(super) files: BTreeMap<String, Held>,
    /// Its objects in the state directory.
    pub(super) objects: Vec<Oid>,
}

impl Record for Manifest {
    const NAME: &'static str = "manifest";
}

/// How a save holds one path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Held {
    /// In the commit, byte for byte: no filter has touched it.
    Raw(FileVersion),
    /// There was no file.
    Absent,
    /// As the private copy of this name.
    Private { name: String, permissions: u32 },
    /// There was a file, and the save does not hold it.
    LeftOut,
}

impl Manifest {
    pub(super) fn entries(&self) -> impl Iterator<Item = (RepoPath, &Held)> {
        self.files.iter().map(|(path, held)| (RepoPath::from_encoded(path), held))
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The file at `path` as it was on disk, if the commit has that.
    pub fn raw(&self, path: &RepoPath) -> Option<FileVersion> {
        match self.files.get(&path.encoded()) {
            Some(Held::Raw(version)) => Some(*version),
            _ => None,
        }
    }

    pub fn left_out(&self) -> Vec<RepoPath> {
        self.entries().filter(|(_, held)| **held == Held::LeftOut).map(|(path, _)| path).collect()
    }
}
