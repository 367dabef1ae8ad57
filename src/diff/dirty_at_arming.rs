//! The changes that were in the work tree at arming, which are a person's.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::{Dirty, Disk, FileVersion, MAX_UNTRACKED_SIZE, Mode, Oid, Repo};
use crate::model::RepoPath;
use crate::store::Record;

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// What was uncommitted when a fire was armed. It holds no file content.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct DirtyAtArming {
    /// By path, percent-encoded because a name need not be UTF-8.
    files: BTreeMap<String, DirtyFile>,
    /// The newest stash at that time.
    pub stash: Option<Oid>,
}

impl Record for DirtyAtArming {
    const NAME: &'static str = "earlier";
    const REPAIR: &'static str = "a person runs `firegate scope-disarm` and arms again";
}

/// The versions of one path. Each is missing where there was no file.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DirtyFile {
    pub head: Option<FileVersion>,
    pub index: Option<FileVersion>,
    /// Also missing for a file that was too large to read.
    pub disk: Option<FileVersion>,
    /// The size, permissions and time of the file on disk.
    stamp: Option<String>,
}

impl DirtyAtArming {
    pub fn new(repo: &Repo, dirty: &[Dirty]) -> anyhow::Result<Self> {
        let files = repo.map_parallel(dirty, |repo, Dirty { path, head, index, disk }| {
            let disk = match *disk {
                Disk::Known(entry) => entry,
                // A file that cannot be read is still recognised by its stamp.
                Disk::Unhashed(mode) if repo.size_on_disk(path) <= MAX_UNTRACKED_SIZE => {
                    repo.entry_on_disk(path, mode).ok()
                }
                Disk::Unhashed(_) => None,
            };
            Ok((
                key(path),
                DirtyFile { head: *head, index: *index, disk, stamp: stamp(repo, path) },
            ))
        })?;
        Ok(Self { files: files.into_iter().collect(), stash: repo.resolve("refs/stash")? })
    }

    /// For a check with no fire.
    pub fn none() -> &'static Self {
        static NONE: DirtyAtArming = DirtyAtArming { files: BTreeMap::new(), stash: None };
        &NONE
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn get(&self, path: &RepoPath) -> Option<&DirtyFile> {
        if self.is_empty() { None } else { self.files.get(&key(path)) }
    }

    pub fn iter(&self) -> impl Iterator<Item = (RepoPath, &DirtyFile)> {
        self.files
            .iter()
            .map(|(key, file)| (RepoPath::new(percent_decode_str(key).collect::<Vec<_>>()), file))
    }
}

impl DirtyFile {
    pub fn existed(&self) -> bool {
        self.stamp.is_some()
    }

    /// Whether `entry` is what the person left on disk or in the index.
    pub fn holds(&self, entry: Option<FileVersion>) -> bool {
        entry != self.head
            && (entry == self.index || entry == self.disk && entry.is_some() == self.existed())
    }

    /// Whether the arming snapshot has the person's version.
    pub fn is_saved(&self, repo: &Repo) -> bool {
        self.disk.is_some_and(|entry| entry.mode != Mode::Submodule && repo.has(entry.id))
    }

    pub fn is_untouched(&self, repo: &Repo, path: &RepoPath) -> bool {
        stamp(repo, path) == self.stamp
    }

    /// Whether the file on disk is still as the person left it.
    pub fn is_intact(&self, repo: &Repo, path: &RepoPath) -> anyhow::Result<bool> {
        let is_submodule = self.disk.is_some_and(|entry| entry.mode == Mode::Submodule);
        if !is_submodule && self.is_untouched(repo, path) {
            return Ok(true);
        }
        Ok(self.disk.is_some() && repo.is_on_disk(path, self.disk)?)
    }
}

fn stamp(repo: &Repo, path: &RepoPath) -> Option<String> {
    let found = fs::symlink_metadata(repo.layout().root.join(path.as_path())).ok()?;
    Some(format!("{} {:o} {}.{:09}", found.len(), found.mode(), found.mtime(), found.mtime_nsec()))
}

fn key(path: &RepoPath) -> String {
    percent_encode(path.as_bytes(), ESCAPED).to_string()
}
