//! What differs on disk, including the edits that `git status` is told to overlook.

use std::fs;

use anyhow::Context;
use gix::index::entry::{Flags, Stat};

use super::trees::Node;
use super::{Dirty, Disk, Oid, PendingStatus, Repo};
use crate::model::RepoPath;

impl Repo {
    /// Every dirty path, sorted, whether or not git is told to overlook it. Ignored files and the
    /// inside of a submodule are left out.
    pub fn status(&self) -> anyhow::Result<Vec<Dirty>> {
        self.finish_status(self.layout.start_status()?)
    }

    /// The index is read while git is still at work, so it adds little to the wait.
    pub fn finish_status(&self, pending: PendingStatus<'_>) -> anyhow::Result<Vec<Dirty>> {
        let hidden = self.hidden_edits();
        let mut dirty = pending.finish()?;
        for file in hidden? {
            match dirty.binary_search_by(|other| other.path.cmp(&file.path)) {
                Ok(at) => dirty[at].disk = file.disk,
                Err(at) => dirty.insert(at, file),
            }
        }
        Ok(dirty)
    }

    /// How the file at `path` differs from the commit `head`, if it does. The index is not read.
    pub fn dirty_file(&self, head: Option<Oid>, path: &RepoPath) -> anyhow::Result<Option<Dirty>> {
        let committed = head.map_or(Ok(None), |head| self.entry_at(head, path))?;
        if self.is_on_disk(path, committed)? {
            return Ok(None);
        }
        let disk = self.layout.mode_on_disk(path).map_or(Disk::Known(None), Disk::Unhashed);
        Ok(Some(Dirty { path: path.clone(), head: committed, index: committed, disk }))
    }

    /// The changed files among those marked `assume-unchanged` or `skip-worktree`.
    fn hidden_edits(&self) -> anyhow::Result<Vec<Dirty>> {
        let file = self.layout.git_dir.join("index");
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at_or_default(&file, self.gix.object_hash(), true, options)
            .with_context(|| format!("cannot read the index {}", file.display()))?;
        // In a sparse checkout, git itself takes `skip-worktree` off the files that are there.
        let is_sparse = self.gix.config_snapshot().boolean("core.sparseCheckout") == Some(true);
        let marks = if is_sparse {
            Flags::ASSUME_VALID
        } else {
            Flags::ASSUME_VALID | Flags::SKIP_WORKTREE
        };
        let mut hidden = Vec::new();
        for entry in index.entries().iter().filter(|entry| entry.flags.intersects(marks)) {
            let path = RepoPath::new(entry.path(&index));
            let staged =
                entry.mode.to_tree_entry_mode().and_then(|mode| Node::new(mode, &entry.id).leaf());
            let on_disk = self.layout.root.join(path.as_path());
            let stat = gix::index::fs::Metadata::from_path_no_follow(&on_disk).ok();
            let is_as_noted = stat.and_then(|stat| Stat::from_fs(&stat).ok()) == Some(entry.stat);
            let is_skipped = entry.flags.contains(Flags::SKIP_WORKTREE)
                && fs::symlink_metadata(on_disk).is_err();
            if !is_as_noted && !is_skipped && !self.is_on_disk(&path, staged)? {
                let disk =
                    self.layout.mode_on_disk(&path).map_or(Disk::Known(None), Disk::Unhashed);
                hidden.push(Dirty { path, head: staged, index: staged, disk });
            }
        }
        Ok(hidden)
    }

    /// The submodules that hold uncommitted changes to tracked files.
    pub fn edited_submodules(&self) -> anyhow::Result<Vec<RepoPath>> {
        if !self.layout.root.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let options =
            ["--porcelain=v2", "-z", "--no-renames", "-uno", "--ignore-submodules=untracked"];
        let listing = self.layout.git().arg("status").args(options).bytes()?;
        let records = listing.split(|byte| *byte == 0);
        let edited = records.filter_map(|record| {
            // The third field is `S`, then a letter each for a new commit, edits and untracked
            // files.
            match record.splitn(9, |byte| *byte == b' ').collect::<Vec<_>>()[..] {
                [_, _, [b'S', _, b'M', _], .., path] => Some(RepoPath::new(path)),
                _ => None,
            }
        });
        Ok(edited.collect())
    }
}
