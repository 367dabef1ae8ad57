//! Taking a save. The index, the branch and the stash stay as they are.

use std::borrow::Cow;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use anyhow::Context;

use super::manifest::{Held, Manifest};
use super::{Checkpoint, Name, Saves};
use crate::git::{Dirty, Disk, FileVersion, Mode, Oid, Repo};
use crate::model::{ChangeKind, FileChange, RepoPath, text};
use crate::os;
use crate::store::write_atomically;

/// A file of more bytes than this never enters git by a save. A save of the whole work tree leaves
/// it out unless it is tracked.
pub const MAX_UNTRACKED_SIZE: u64 = 16 << 20;

/// A save of the whole work tree.
pub struct Snapshot {
    pub checkpoint: Checkpoint,
    pub manifest: Manifest,
}

/// A file's bytes against its committed version, as the rules on secrets see them.
struct Candidate<'a> {
    repo: &'a Repo,
    path: &'a RepoPath,
    committed: Option<FileVersion>,
    content: &'a [u8],
}

impl Saves<'_> {
    /// Saves the work tree; `dirty` is what differs from `HEAD`. It leaves out ignored files, and
    /// untracked ones that are secret, very large, unreadable or repositories. Objects of the
    /// commit `base` need no backup, since git keeps them.
    pub fn snapshot(
        &self,
        name: Name<'_>,
        dirty: &[Dirty],
        base: Option<Oid>,
        with_untracked: bool,
    ) -> anyhow::Result<Snapshot> {
        let _held = self.store.lock("checkpoints")?;
        let head = self.repo.head()?;
        let mut manifest = Manifest { is_whole: true, head, ..Manifest::default() };
        for file in dirty.iter().filter(|file| !is_tracked_submodule(file)) {
            if !with_untracked && !file.is_tracked() {
                manifest.files.insert(file.path.encoded(), Held::LeftOut);
                continue;
            }
            let held = match self.hold(&file.path, file.head, file.is_tracked()) {
                Err(_) if !self.is_readable(&file.path) => Held::LeftOut,
                held => held?,
            };
            manifest.files.insert(file.path.encoded(), held);
        }
        let tree_of =
            |commit: Option<Oid>| commit.map(|commit| self.repo.tree_of(commit)).transpose();
        let tree = self.repo.store_tree(tree_of(head)?, &edits(&manifest))?;
        let checkpoint = self.add(name, tree, tree_of(base.or(head))?, &mut manifest)?;
        Ok(Snapshot { checkpoint, manifest })
    }

    /// Saves just these paths, secrets included, and records missing ones as absent. A nested
    /// repository is moved out of the work tree, since a copy could be huge.
    pub fn files(&self, name: Name<'_>, paths: &[RepoPath]) -> anyhow::Result<Checkpoint> {
        let _held = self.store.lock("checkpoints")?;
        let head = self.repo.head()?;
        let mut manifest = Manifest::default();
        let mut moves = Vec::new();
        for path in paths {
            let held = if self.repo.layout().mode_on_disk(path) == Some(Mode::Submodule) {
                let name = uuid::Uuid::new_v4().simple().to_string();
                moves.push((path, self.make_private_dir()?.join(&name)));
                Held::Private { name, permissions: 0 }
            } else {
                let committed = head.map_or(Ok(None), |head| self.repo.entry_at(head, path))?;
                self.hold(path, committed, true)?
            };
            manifest.files.insert(path.encoded(), held);
        }
        let checkpoint =
            self.add(name, self.repo.store_tree(None, &edits(&manifest))?, None, &mut manifest)?;
        for (path, place) in moves {
            fs::rename(self.on_disk(path), place)
                .with_context(|| format!("cannot move {path} aside"))?;
        }
        Ok(checkpoint)
    }

    /// Saves those staged versions that neither `HEAD` nor the disk has, if there are any.
    pub fn staged<'d>(
        &self,
        name: Name<'_>,
        files: impl IntoIterator<Item = &'d Dirty>,
    ) -> anyhow::Result<Option<Checkpoint>> {
        let _held = self.store.lock("checkpoints")?;
        let mut manifest = Manifest::default();
        let is_only_staged =
            |file: &&Dirty| file.index != file.head && file.disk != Disk::Known(file.index);
        for Dirty { path, head, index, .. } in files.into_iter().filter(is_only_staged) {
            let Some(index) = index.filter(|index| index.mode != Mode::Submodule) else { continue };
            let content = self.repo.content(index)?;
            let held = match self.is_secret(path, *head, &content)? {
                true => self.keep_private(&content, 0o600)?,
                false => Held::Raw(index),
            };
            manifest.files.insert(path.encoded(), held);
        }
        if manifest.files.is_empty() {
            return Ok(None);
        }
        self.add(name, self.repo.store_tree(None, &edits(&manifest))?, None, &mut manifest)
            .map(Some)
    }

    /// Whether a save of the whole work tree would leave this untracked file out.
    pub fn would_leave_out(&self, path: &RepoPath) -> anyhow::Result<bool> {
        let Some(mode) = self.repo.layout().mode_on_disk(path) else { return Ok(false) };
        Ok(mode == Mode::Submodule
            || self.repo.size_on_disk(path) > MAX_UNTRACKED_SIZE
            || !self.is_readable(path)
            || self.is_secret(path, None, &self.raw_content(path, mode)?)?)
    }

    /// Stores what lies at `path`. What cannot enter git gets a private copy if `is_needed`.
    fn hold(
        &self,
        path: &RepoPath,
        committed: Option<FileVersion>,
        is_needed: bool,
    ) -> anyhow::Result<Held> {
        let mode =
            self.repo.layout().mode_on_disk(path).filter(|_| !self.repo.is_behind_file(path));
        let Some(mode) = mode else { return Ok(Held::Absent) };
        let file = self.on_disk(path);
        let read = || {
            let found = fs::symlink_metadata(&file)?;
            let permissions = found.permissions().mode() & 0o777;
            if mode == Mode::Submodule || !(found.is_file() || found.is_symlink()) {
                return Ok(Held::LeftOut);
            }
            if found.len() > MAX_UNTRACKED_SIZE {
                return if is_needed {
                    self.copy_large(&file, permissions)
                } else {
                    Ok(Held::LeftOut)
                };
            }
            let content = self.raw_content(path, mode)?;
            if mode == Mode::Link || !self.is_secret(path, committed, &content)? {
                Ok(Held::Raw(FileVersion { mode, id: self.repo.store_blob(&content)? }))
            } else if is_needed {
                self.keep_private(&content, permissions)
            } else {
                Ok(Held::LeftOut)
            }
        };
        read().with_context(|| format!("cannot save {path}"))
    }

    pub(super) fn on_disk(&self, path: &RepoPath) -> std::path::PathBuf {
        self.repo.layout().root.join(path.as_path())
    }

    fn is_readable(&self, path: &RepoPath) -> bool {
        rustix::fs::access(self.on_disk(path), rustix::fs::Access::READ_OK).is_ok()
    }

    /// A file's bytes or a link's target.
    pub(super) fn raw_content(&self, path: &RepoPath, mode: Mode) -> io::Result<Vec<u8>> {
        match mode {
            Mode::Link => Ok(fs::read_link(self.on_disk(path))?.into_os_string().into_vec()),
            _ => fs::read(self.on_disk(path)),
        }
    }

    fn is_secret(
        &self,
        path: &RepoPath,
        committed: Option<FileVersion>,
        content: &[u8],
    ) -> anyhow::Result<bool> {
        Ok(self.judge.secret(&Candidate { repo: self.repo, path, committed, content })?.is_some())
    }

    fn make_private_dir(&self) -> anyhow::Result<std::path::PathBuf> {
        let dir = self.private_dir();
        let made = fs::create_dir_all(dir.with_file_name(""))
            .and_then(|()| DirBuilder::new().recursive(true).mode(0o700).create(&dir));
        made.with_context(|| format!("cannot make {}", dir.display()))?;
        Ok(dir)
    }

    /// A copy is named by its digest, so the same content is kept once.
    fn keep_private(&self, content: &[u8], permissions: u32) -> anyhow::Result<Held> {
        let name = text::digest(content).replace(':', "-");
        write_atomically(&self.make_private_dir()?.join(&name), content, 0o600)?;
        Ok(Held::Private { name, permissions })
    }

    fn copy_large(&self, file: &Path, permissions: u32) -> anyhow::Result<Held> {
        let name = os::digest_file(file)?.replace(':', "-");
        let dir = self.make_private_dir()?;
        if !dir.join(&name).exists() {
            let mut copy = tempfile::NamedTempFile::new_in(&dir)?;
            io::copy(&mut File::open(file)?, copy.as_file_mut())?;
            copy.as_file().sync_data()?;
            copy.persist(dir.join(&name))?;
        }
        Ok(Held::Private { name, permissions })
    }
}

fn is_tracked_submodule(file: &Dirty) -> bool {
    file.head.or(file.index).is_some_and(|version| version.mode == Mode::Submodule)
}

/// How the commit's tree differs from the one that it starts from.
fn edits(manifest: &Manifest) -> Vec<(RepoPath, Option<FileVersion>)> {
    let edit = |(path, held): (RepoPath, &Held)| match held {
        Held::Raw(version) => Some((path, Some(*version))),
        Held::Absent if manifest.is_whole => Some((path, None)),
        _ => None,
    };
    manifest.entries().filter_map(edit).collect()
}

impl FileChange for Candidate<'_> {
    fn path(&self) -> &RepoPath {
        self.path
    }

    fn kind(&self) -> ChangeKind {
        if self.committed.is_some() { ChangeKind::Modified } else { ChangeKind::Added }
    }

    fn before(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        Ok(self.committed.map_or(Ok(Vec::new()), |version| self.repo.content(version))?.into())
    }

    fn after(&self) -> anyhow::Result<Option<Cow<'_, [u8]>>> {
        Ok(Some(self.content.into()))
    }
}
