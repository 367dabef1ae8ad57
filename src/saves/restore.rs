//! Putting saved or committed versions on disk.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use anyhow::Context;

use super::manifest::{Held, Manifest};
use super::{Checkpoint, Saves};
use crate::git::{Delta, Dirty, FileVersion, Mode};
use crate::model::{RepoPath, Timestamp};
use crate::os;
use crate::store::write_atomically;

/// What is to lie at a path.
#[derive(Debug, Clone, PartialEq)]
pub enum Wanted {
    Absent,
    /// As git checks it out, through its filters.
    Committed(FileVersion),
    /// Byte for byte, without git's filters.
    Raw(FileVersion),
    /// A copy that stayed out of git: a file with its permissions, or another repository.
    Private(PathBuf, u32),
}

impl From<Option<FileVersion>> for Wanted {
    fn from(version: Option<FileVersion>) -> Self {
        version.map_or(Self::Absent, Self::Committed)
    }
}

impl Saves<'_> {
    /// The checkpoint's version of each path that may have changed since. `dirty` is the current
    /// git status.
    pub fn contents(
        &self,
        checkpoint: &Checkpoint,
        manifest: &Manifest,
        dirty: &[Dirty],
    ) -> anyhow::Result<BTreeMap<RepoPath, Wanted>> {
        let mut wanted = BTreeMap::new();
        if manifest.is_whole {
            let deltas = self.repo.changes_under(
                self.repo.head()?,
                Some(checkpoint.commit),
                &RepoPath::default(),
            )?;
            wanted.extend(
                dirty
                    .iter()
                    .map(|file| (file.path.clone(), file.head))
                    .chain(deltas.into_iter().map(|delta| (delta.path, delta.new)))
                    .map(|(path, version)| (path, Wanted::from(version))),
            );
        }
        for (path, held) in manifest.entries() {
            match held {
                Held::Raw(version) => wanted.insert(path, Wanted::Raw(*version)),
                Held::Absent => wanted.insert(path, Wanted::Absent),
                Held::Private { name, permissions } => wanted
                    .insert(path, Wanted::Private(self.private_dir().join(name), *permissions)),
                Held::LeftOut => wanted.remove(&path),
            };
        }
        let is_submodule =
            |path: &RepoPath| self.repo.layout().mode_on_disk(path) == Some(Mode::Submodule);
        wanted.retain(|path, wanted| match wanted {
            Wanted::Committed(version) => version.mode != Mode::Submodule,
            _ => !is_submodule(path),
        });
        Ok(wanted)
    }

    /// The files that a person was seen to have edited after `moment`, as they last left them.
    pub fn persons_versions(
        &self,
        moment: Timestamp,
    ) -> anyhow::Result<BTreeMap<RepoPath, Wanted>> {
        let mut versions = BTreeMap::new();
        for save in self.persons_saves_since(moment)? {
            versions.append(&mut self.contents(&save, &self.open(&save)?, &[])?);
        }
        Ok(versions)
    }

    pub fn is_on_disk(&self, path: &RepoPath, wanted: &Wanted) -> anyhow::Result<bool> {
        let mode =
            self.repo.layout().mode_on_disk(path).filter(|_| !self.repo.is_behind_file(path));
        Ok(match (wanted, mode) {
            (Wanted::Absent, mode) => mode.is_none(),
            (_, None) => false,
            (Wanted::Committed(version), _) => self.repo.is_on_disk(path, Some(*version))?,
            (Wanted::Raw(version), Some(mode)) => {
                mode == version.mode
                    && self.raw_content(path, mode)? == self.repo.content(*version)?
            }
            (Wanted::Private(copy, _), Some(_)) => {
                let digest = os::digest_file(&self.on_disk(path))?;
                copy.ends_with(digest.replace(':', "-"))
            }
        })
    }

    /// Overwrites each path, so the caller must save it first. Returns the paths that were skipped
    /// because a non-empty directory is there, or a file stands where a parent directory should.
    pub fn put(&self, files: &BTreeMap<RepoPath, Wanted>) -> anyhow::Result<Vec<RepoPath>> {
        let is_file =
            |path| fs::symlink_metadata(self.on_disk(path)).is_ok_and(|found| !found.is_dir());
        for (path, _) in files.iter().filter(|(_, wanted)| **wanted == Wanted::Absent) {
            if !self.repo.is_behind_file(path) && is_file(path) {
                self.repo.remove_file(path)?;
            }
        }
        let mut blocked = Vec::new();
        let mut from_git = Vec::new();
        for (path, wanted) in files.iter().filter(|(_, wanted)| **wanted != Wanted::Absent) {
            let file = self.on_disk(path);
            let is_dir = fs::symlink_metadata(&file).is_ok_and(|found| found.is_dir());
            if self.repo.is_behind_file(path) || (is_dir && fs::remove_dir(&file).is_err()) {
                blocked.push(path.clone());
            } else if let Wanted::Committed(version) = wanted {
                from_git.push(Delta { path: path.clone(), old: None, new: Some(*version) });
            } else {
                self.write(path, wanted).with_context(|| format!("cannot restore {path}"))?;
            }
        }
        self.repo.check_out_files(&from_git)?;
        Ok(blocked)
    }

    fn write(&self, path: &RepoPath, wanted: &Wanted) -> anyhow::Result<()> {
        let file = self.on_disk(path);
        fs::create_dir_all(file.with_file_name(""))?;
        match wanted {
            Wanted::Raw(version) if version.mode == Mode::Link => {
                os::if_present(fs::remove_file(&file))?;
                symlink(OsStr::from_bytes(&self.repo.content(*version)?), file)?;
            }
            Wanted::Raw(version) => {
                let permissions = if version.mode == Mode::Executable { 0o777 } else { 0o666 };
                write_atomically(&file, &self.repo.content(*version)?, permissions)?;
            }
            Wanted::Private(copy, _) if copy.is_dir() => fs::rename(copy, file)?,
            Wanted::Private(copy, permissions) => {
                let new = tempfile::NamedTempFile::new_in(file.with_file_name(""))?;
                fs::copy(copy, new.path())?;
                fs::set_permissions(new.path(), Permissions::from_mode(*permissions))?;
                new.persist(file)?;
            }
            Wanted::Absent | Wanted::Committed(_) => {}
        }
        Ok(())
    }
}
