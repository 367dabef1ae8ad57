//! Reading objects wherever they lie, and files on disk as git would store them.

use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use gix::objs::{Exists, Find, Kind};
use gix::worktree::stack::state::attributes::Source;

use super::stores::Filters;
use super::{FileVersion, Layout, Mode, Oid, Repo};
use crate::model::RepoPath;

impl Repo {
    /// Lets `write` have git put objects in a temporary store, which this handle can read
    /// afterwards.
    pub(super) fn with_scratch_objects<T>(
        &self,
        write: impl FnOnce(&Path) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let alternates = scratch.path().join("info/alternates");
        fs::create_dir(scratch.path().join("info"))?;
        fs::write(&alternates, self.layout.common_dir.join("objects").into_os_string().into_vec())?;
        let written = write(scratch.path())?;
        fs::remove_file(alternates)?;
        self.objects.add_directory(scratch.path())?;
        self.objects.temporary.borrow_mut().push(Arc::new(scratch));
        Ok(written)
    }

    /// An object's kind and content, if it is here.
    pub(super) fn try_read(&self, id: Oid) -> anyhow::Result<Option<(Kind, Vec<u8>)>> {
        if let Some(known) = self.objects.recent.borrow().by_id.get(&id) {
            return Ok(Some(known.clone()));
        }
        let found = self.read_stored(id)?;
        if let Some(object) = found.as_ref().filter(|(kind, _)| *kind != Kind::Blob) {
            self.objects.recent.borrow_mut().keep(id, object);
        }
        Ok(found)
    }

    fn read_stored(&self, id: Oid) -> anyhow::Result<Option<(Kind, Vec<u8>)>> {
        if let Some(packed) = self.packs.as_ref().and_then(|packs| packs.borrow_mut().read(id)) {
            return Ok(Some(packed));
        }
        let mut buffer = Vec::new();
        let found = self
            .objects
            .try_find(&id.0, &mut buffer)
            .with_context(|| format!("cannot read object {id}"))?;
        let Some((kind, length)) = found.map(|object| (object.kind, object.data.len())) else {
            return Ok(None);
        };
        buffer.truncate(length);
        Ok(Some((kind, buffer)))
    }

    /// An object's content. In a partial clone git fetches one that is missing.
    pub(super) fn read(&self, id: Oid, kind: Kind) -> anyhow::Result<Vec<u8>> {
        match self.try_read(id)? {
            Some((found, content)) if found == kind => Ok(content),
            Some((found, _)) => bail!("object {id} is a {found}, not a {kind}"),
            None if id.0.is_empty_tree() || id.0.is_empty_blob() => Ok(Vec::new()),
            None => self
                .layout
                .git()
                .args(["cat-file", &kind.to_string(), &id.to_string()])
                .bytes()
                .with_context(|| {
                    format!(
                        "the {kind} {id} is missing: run `git fetch --refetch --no-filter` where \
                         the remote can be reached"
                    )
                }),
        }
    }

    /// In a partial clone, fetches the missing ones among `files` at once and not one by one as
    /// they are read.
    pub fn prefetch(&self, files: impl Iterator<Item = FileVersion>) {
        let config = self.gix.config_snapshot();
        let is_promisor = |remote: &String| {
            config.boolean(format!("remote.{remote}.promisor").as_str()) == Some(true)
        };
        let Some(remote) = self.remotes().into_iter().find(is_promisor) else { return };
        let missing = files.filter(|file| file.mode != Mode::Submodule && !self.has(file.id));
        let wanted: String = missing.map(|file| format!("{}\n", file.id)).collect();
        if !wanted.is_empty() {
            // What git runs for a missing object. If it fails, the read that follows says why.
            let git = self.layout.git().args([
                "-c",
                "fetch.negotiationAlgorithm=noop",
                "fetch",
                "--stdin",
                "--no-tags",
            ]);
            let git = git.args([
                "--no-write-fetch-head",
                "--recurse-submodules=no",
                "--filter=blob:none",
                "--no-auto-gc",
            ]);
            git.args(["--", &remote]).stdin(wanted).run().ok();
        }
    }

    /// Whether the object is here, without fetching it.
    pub fn has(&self, id: Oid) -> bool {
        self.objects.beside.borrow().iter().any(|store| store.exists(&id.0))
            || self.objects.main.exists(&id.0)
    }

    /// A file's content, a link's target, or nothing for a submodule.
    pub fn content(&self, entry: FileVersion) -> anyhow::Result<Vec<u8>> {
        if entry.mode == Mode::Submodule { Ok(Vec::new()) } else { self.read(entry.id, Kind::Blob) }
    }

    /// As [`Self::content`], for what `git add` would store of the path in the work tree.
    pub fn content_on_disk(&self, path: &RepoPath, mode: Mode) -> anyhow::Result<Vec<u8>> {
        let file = self.layout.root.join(path.as_path());
        let content = match mode {
            Mode::Submodule => Ok(Vec::new()),
            // Without `core.symlinks`, a link is checked out as a plain file.
            Mode::Link if file.is_symlink() => fs::read_link(&file)
                .map(|target| target.into_os_string().into_vec())
                .map_err(Into::into),
            _ => self.filtered(path, &file),
        };
        // A build may remove a file between git's listing and this read.
        let content = content.or_else(|error| {
            if file.symlink_metadata().is_err() { Ok(Vec::new()) } else { Err(error) }
        });
        content.with_context(|| format!("cannot read {path}"))
    }

    /// What `git add` would stage for the path. Nothing is stored.
    pub fn entry_on_disk(&self, path: &RepoPath, mode: Mode) -> anyhow::Result<FileVersion> {
        let id = if mode == Mode::Submodule {
            let nested = Layout::at(&self.layout.root.join(path.as_path()))?;
            let head = nested.map(|layout| Self::open(&layout)?.head()).transpose()?.flatten();
            head.unwrap_or(Oid(self.gix.object_hash().null()))
        } else {
            Oid(gix::objs::compute_hash(
                self.gix.object_hash(),
                Kind::Blob,
                &self.content_on_disk(path, mode)?,
            )?)
        };
        Ok(FileVersion { mode, id })
    }

    /// Whether the work tree has exactly `entry` at `path`.
    pub fn is_on_disk(&self, path: &RepoPath, entry: Option<FileVersion>) -> anyhow::Result<bool> {
        match (self.layout.mode_on_disk(path), entry) {
            (Some(mode), Some(entry)) if mode == entry.mode => {
                Ok(self.entry_on_disk(path, mode)? == entry)
            }
            (found, _) => Ok(found.is_none() && entry.is_none()),
        }
    }

    /// The size of a stored file, without reading it; zero if it is not here.
    pub fn size(&self, version: FileVersion) -> u64 {
        self.gix.try_find_header(version.id.0).ok().flatten().map_or(0, |header| header.size())
    }

    /// Zero for what is not there.
    pub fn size_on_disk(&self, path: &RepoPath) -> u64 {
        fs::symlink_metadata(self.layout.root.join(path.as_path())).map_or(0, |found| found.len())
    }

    fn filtered(&self, path: &RepoPath, file: &Path) -> anyhow::Result<Vec<u8>> {
        let mut slot = self.filters.borrow_mut();
        let (pipeline, attributes) = match &mut *slot {
            Some(filters) => filters,
            empty => empty.insert(self.load_filters()?),
        };
        let chosen = attributes.at_path(path.as_path(), None, &self.objects)?;
        let mut content = Vec::new();
        let mut choose = |_: &bstr::BStr, wanted: &mut gix::attrs::search::Outcome| {
            chosen.matching_attributes(wanted);
        };
        // Git leaves the line ends alone in a file that was committed with CRLF.
        let mut committed = |old: &mut Vec<u8>| {
            let found =
                self.head().ok().flatten().and_then(|head| self.file_at(head, path).ok()?);
            Ok(found.map(|found| *old = found))
        };
        pipeline
            .convert_to_git(fs::File::open(file)?, path.as_path(), &mut choose, &mut committed)?
            .read_to_end(&mut content)?;
        Ok(content)
    }

    fn load_filters(&self) -> anyhow::Result<Filters> {
        let no_index = gix::index::State::new(self.gix.object_hash());
        let attributes =
            self.gix.attributes_only(&no_index, Source::WorktreeThenIdMapping)?.detach();
        let mut options = gix::filter::Pipeline::options(&self.gix)?;
        options.crlf_roundtrip_check = gix::filter::plumbing::pipeline::CrlfRoundTripCheck::Skip;
        let context = self.gix.command_context()?;
        Ok((
            gix::filter::plumbing::Pipeline::new(context, self.gix.object_hash(), options),
            attributes,
        ))
    }
}
