//! Writing commits that no branch holds, and keeping their objects out of `git gc`'s reach.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use bstr::ByteSlice;
use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{Kind, TreeRef, Write};

use super::{FileVersion, Mode, Oid, Repo};
use crate::model::RepoPath;
use crate::os;

/// The ref whose reflog shows the saved commits to git. It lies outside `refs/`, so `git push
/// --mirror` does not send them and `git log --all` does not show them.
const KEPT_REF: &str = "FIREGATE_HEAD";

/// A folder of loose objects that git knows nothing of. Each object lies there once.
pub struct Vault(pub PathBuf);

impl Repo {
    pub fn store_blob(&self, content: &[u8]) -> anyhow::Result<Oid> {
        Ok(Oid(self.gix.write_blob(content).context("cannot write to the repository")?.detach()))
    }

    /// Stores the tree `base` with each path set to a version, or removed.
    pub fn store_tree(
        &self,
        base: Option<Oid>,
        edits: &[(RepoPath, Option<FileVersion>)],
    ) -> anyhow::Result<Oid> {
        self.edit_tree(base, edits, |tree| Ok(self.gix.write_object(tree)?.detach()))
    }

    /// The same, with each new tree handed to `write`.
    pub(super) fn edit_tree(
        &self,
        base: Option<Oid>,
        edits: &[(RepoPath, Option<FileVersion>)],
        write: impl FnMut(&gix::objs::Tree) -> anyhow::Result<gix::ObjectId>,
    ) -> anyhow::Result<Oid> {
        let hash = self.gix.object_hash();
        let root = base.map_or(Ok(Vec::new()), |tree| self.read(tree, Kind::Tree))?;
        let mut editor = Editor::new(TreeRef::from_bytes(&root, hash)?.into(), &self.objects, hash);
        // Removals go first, since a directory may take the place of a file.
        for (path, _) in edits.iter().filter(|(_, version)| version.is_none()) {
            editor.remove(path.as_bytes().split_str("/").map(ByteSlice::as_bstr))?;
        }
        for (path, version) in edits {
            let Some(FileVersion { mode, id }) = version else { continue };
            let kind = match mode {
                Mode::File => EntryKind::Blob,
                Mode::Executable => EntryKind::BlobExecutable,
                Mode::Link => EntryKind::Link,
                Mode::Submodule => EntryKind::Commit,
            };
            editor.upsert(path.as_bytes().split_str("/").map(ByteSlice::as_bstr), kind, id.0)?;
        }
        editor.write(write).map(Oid)
    }

    /// Stores a commit of `tree` with no parent, and notes it in the reflog of `FIREGATE_HEAD`.
    pub fn keep(&self, tree: Oid, message: &str) -> anyhow::Result<Oid> {
        // These commits are firegate's, and must not wait for a user's identity or signing key.
        let firegate = gix::actor::Signature {
            name: "firegate".into(),
            email: "firegate@localhost".into(),
            time: gix::date::Time::now_utc(),
        };
        let commit = gix::objs::Commit {
            tree: tree.0,
            parents: Default::default(),
            author: firegate.clone(),
            committer: firegate,
            encoding: None,
            message: format!("{message}\n").into(),
            extra_headers: Vec::new(),
        };
        let commit = Oid(self.gix.write_object(commit)?.detach());
        let git = self.layout.git().env("GIT_COMMITTER_NAME", "firegate");
        git.env("GIT_COMMITTER_EMAIL", "firegate@localhost")
            .args(["update-ref", "--create-reflog", "-m", message, KEPT_REF, &commit.to_string()])
            .run()?;
        Ok(commit)
    }

    /// Copies the objects of a commit with no parent, less those of the tree `known`, into the
    /// vault. Returns their ids.
    pub fn deposit(
        &self,
        commit: Oid,
        known: Option<Oid>,
        vault: &Vault,
    ) -> anyhow::Result<Vec<Oid>> {
        let options = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any"];
        let git = self.layout.git().args(options).arg(commit.to_string());
        let listing = git.args(known.map(|tree| format!("^{tree}"))).text()?;
        let ids = listing.lines().map(str::parse).collect::<anyhow::Result<Vec<Oid>>>()?;
        let loose = Vault(self.layout.common_dir.join("objects"));
        let store = vault.store(self);
        for id in ids.iter().filter(|id| !vault.file(**id).exists()) {
            let file = vault.file(*id);
            fs::create_dir_all(file.with_file_name("")).context("cannot write the state")?;
            // A second name for git's own file costs no space.
            if fs::hard_link(loose.file(*id), file).is_err() {
                let (kind, content) = self.try_read(*id)?.context("an object has gone missing")?;
                store.write_buf(kind, &content).map_err(|error| anyhow!("{error}"))?;
            }
        }
        Ok(ids)
    }

    /// Brings back those of `ids` that git has pruned.
    pub fn withdraw(&self, ids: &[Oid], vault: &Vault) -> anyhow::Result<()> {
        let store = vault.store(self);
        let mut buffer = Vec::new();
        for id in ids.iter().filter(|id| !self.has(**id)) {
            let found = store.try_find(&id.0, &mut buffer)?;
            let object = found.with_context(|| format!("{} is gone", vault.file(*id).display()))?;
            self.gix
                .objects
                .write_buf(object.kind, object.data)
                .map_err(|error| anyhow!("{error}"))?;
        }
        Ok(())
    }

    /// Brings back those of a pack's objects that git has pruned.
    pub fn unpack(&self, pack: Vec<u8>) -> anyhow::Result<()> {
        self.layout.git().args(["unpack-objects", "-q"]).stdin(pack).run()
    }
}

impl Vault {
    fn file(&self, id: Oid) -> PathBuf {
        let hex = id.to_string();
        self.0.join(&hex[..2]).join(&hex[2..])
    }

    fn store(&self, repo: &Repo) -> gix::odb::loose::Store {
        gix::odb::loose::Store::at(&self.0, repo.gix.object_hash())
    }

    /// Removes every object but `wanted`. One that cannot be removed only takes up space.
    pub fn retain(&self, wanted: impl IntoIterator<Item = Oid>) {
        let wanted: HashSet<_> = wanted.into_iter().map(|id| self.file(id)).collect();
        for entry in os::walk(&self.0).flatten().filter(|entry| entry.depth() == 2) {
            if !wanted.contains(entry.path()) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}
