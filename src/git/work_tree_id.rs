//! The work tree as a git tree id.

use anyhow::anyhow;
use gix::objs::Write;

use super::{Dirty, Disk, FileVersion, Mode, Oid, Repo};

impl Repo {
    /// The tree of the work tree with its untracked files. The repository gains no object: the
    /// trees are readable through this handle only, and new files' contents not at all.
    pub fn work_tree_id(&self) -> anyhow::Result<Oid> {
        self.work_tree_id_with(&self.status()?)
    }

    /// The same, where `dirty` is the present status.
    pub fn work_tree_id_with(&self, dirty: &[Dirty]) -> anyhow::Result<Oid> {
        let committed = self.head()?.map(|head| self.tree_of(head)).transpose()?;
        if let Some(tree) = committed.filter(|_| dirty.is_empty()) {
            return Ok(tree);
        }
        let edits =
            self.map_parallel(dirty, |repo, file| Ok((file.path.clone(), repo.as_added(file)?)))?;
        self.with_scratch_objects(|dir| {
            let scratch = gix::odb::loose::Store::at(dir, self.gix.object_hash());
            self.edit_tree(committed, &edits, |tree| {
                scratch.write(tree).map_err(|error| anyhow!("{error}"))
            })
        })
    }

    /// What `git add` would stage for the file.
    fn as_added(&self, file: &Dirty) -> anyhow::Result<Option<FileVersion>> {
        let ignores_modes = || self.gix.config_snapshot().boolean("core.fileMode") == Some(false);
        let mode = match file.disk {
            Disk::Known(version) => return Ok(version),
            // Another repository inside this one may have no commit to point at.
            Disk::Unhashed(Mode::Submodule) if !file.is_tracked() => return Ok(None),
            Disk::Unhashed(Mode::Executable) if !file.is_tracked() && ignores_modes() => Mode::File,
            Disk::Unhashed(mode) => mode,
        };
        self.entry_on_disk(&file.path, mode).map(Some)
    }
}
