//! The changes that were in the work tree at arming, which are a person's.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::{Dirty, Disk, FileVersion, Mode, Oid, Repo};
use crate::model::RepoPath;
use crate::saves::{MAX_UNTRACKED_SIZE, Manifest};
use crate::store::Record;

/// What was uncommitted when a fire was armed. It holds no file content.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct DirtyAtArming {
    /// By path, percent-encoded because a name need not be UTF-8.
    #[serde(with = "by_encoded_path")]
    #[schemars(with = "BTreeMap<String, DirtyFile>")]
    files: BTreeMap<RepoPath, DirtyFile>,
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
    /// What was on disk, byte for byte, if arming's checkpoint has that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    raw: Option<FileVersion>,
    /// The size, permissions and time of the file on disk.
    stamp: Option<String>,
}

impl DirtyAtArming {
    pub fn new(repo: &Repo, dirty: &[Dirty], saved: &Manifest) -> anyhow::Result<Self> {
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
                path.clone(),
                DirtyFile {
                    head: *head,
                    index: *index,
                    disk,
                    raw: saved.raw(path),
                    stamp: stamp(repo, path),
                },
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
        self.files.get(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RepoPath, &DirtyFile)> {
        self.files.iter()
    }

    /// Whether a file was there at or under `path`.
    pub fn had_file_under(&self, path: &RepoPath) -> bool {
        let near = self
            .files
            .range(path..)
            .take_while(|(other, _)| other.as_bytes().starts_with(path.as_bytes()));
        near.into_iter().any(|(other, file)| file.existed() && other.is_within(path))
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

    /// The person's version on disk, if git has it.
    pub fn saved(&self, repo: &Repo) -> Option<FileVersion> {
        self.raw.or(self.disk).filter(|entry| entry.mode != Mode::Submodule && repo.has(entry.id))
    }

    /// Whether arming's checkpoint has what the person left, in git or beside it.
    pub fn can_be_restored(&self, repo: &Repo) -> bool {
        let is_tracked = self.head.or(self.index).is_some();
        !self.existed() || self.raw.is_some() || is_tracked || self.saved(repo).is_some()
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

mod by_encoded_path {
    use serde::{Deserializer, Serializer};

    use super::*;

    type Files = BTreeMap<RepoPath, DirtyFile>;

    pub fn serialize<S: Serializer>(files: &Files, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(files.iter().map(|(path, file)| (path.encoded(), file)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Files, D::Error> {
        let files = BTreeMap::<String, DirtyFile>::deserialize(deserializer)?.into_iter();
        Ok(files.map(|(path, file)| (RepoPath::from_encoded(&path), file)).collect())
    }
}
