//! What takes one denied change back: in the branch, in the index and on disk.

use super::{Change, ChangeSet};
use crate::git::{Dirty, Disk, FileVersion, Oid, Repo};

/// The steps for one path. Each `None` leaves that place alone.
#[derive(Debug, Clone, Default)]
pub struct Repair {
    /// Moves the branch back to this commit, so that a secret leaves its history.
    pub reset_to: Option<Oid>,
    /// The version for a new commit to give it.
    pub commit: Option<Option<FileVersion>>,
    pub index: Option<Option<FileVersion>>,
    pub disk: Option<OnDisk>,
    /// The versions that are there now, where the index has one that would be lost.
    pub staged: Option<Dirty>,
}

#[derive(Debug, Clone, Copy)]
pub enum OnDisk {
    Version(Option<FileVersion>),
    /// As the person had it at arming.
    Persons,
}

impl Repair {
    /// Takes a file out of the next commit and leaves it on disk.
    pub fn unstage(committed: Option<FileVersion>) -> Self {
        Self { index: Some(committed), ..Self::default() }
    }

    /// Puts a path back as it was before the fire. `None` if no copy of that is left.
    /// `is_persons` says that what lies on disk is a person's, made after arming.
    pub fn plan(
        repo: &Repo,
        set: &ChangeSet,
        change: &Change,
        is_persons: bool,
    ) -> anyhow::Result<Option<Self>> {
        let versions = change.versions;
        let needs_commit = versions.head != versions.base && set.merging.is_empty();
        let mut unstages = versions.index != versions.base;
        let disk = match change.earlier {
            _ if is_persons => None,
            Some(earlier) if earlier.is_intact(repo, change.path)? => None,
            Some(earlier) if !earlier.can_be_restored(repo) => return Ok(None),
            Some(earlier) => {
                // What the person had staged themselves stays staged.
                unstages &= needs_commit || versions.index != earlier.index;
                Some(OnDisk::Persons)
            }
            None => (versions.disk != Disk::Known(versions.base))
                .then_some(OnDisk::Version(versions.base)),
        };
        let staged = Dirty {
            path: change.path.clone(),
            head: versions.head,
            index: versions.index,
            disk: versions.disk,
        };
        Ok((needs_commit || unstages || disk.is_some()).then(|| Self {
            reset_to: None,
            commit: needs_commit.then_some(versions.base),
            index: unstages.then_some(versions.base),
            disk,
            staged: unstages.then_some(staged),
        }))
    }
}
