//! Saving what a confined command is about to replace, as the hook does before a call.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::fire::{Workspace, way_back};
use crate::git::Disk;
use crate::model::RepoPath;
use crate::session;

/// After this many files, all others that are uncommitted are saved at once. A checkpoint for each
/// file that a formatter meets would be slow, and would push the older ones off the list.
const MOST_SINGLE: usize = 3;

#[derive(Default)]
pub(super) struct RunSaves {
    single: usize,
    /// The files that were saved at once, and when.
    together: Option<(HashSet<PathBuf>, SystemTime)>,
}

impl RunSaves {
    /// Saves `file` whoever wrote it, and returns a note on how to get it back.
    pub fn before_discarding(
        &self,
        workspace: &Workspace,
        file: RepoPath,
    ) -> anyhow::Result<Option<String>> {
        Ok(way_back::save_before_call(workspace, &[file], &[])?.map(way_back::note_on))
    }

    /// Saves `file` if it may hold a person's uncommitted work.
    pub fn before_replacing(
        &mut self,
        workspace: &Workspace,
        file: RepoPath,
    ) -> anyhow::Result<()> {
        let on_disk = workspace.on_disk(&file);
        let is_saved = self.together.as_ref().is_some_and(|(files, at)| {
            let is_unchanged = |found| session::is_unchanged_since(&found, *at);
            files.contains(&on_disk) && fs::symlink_metadata(&on_disk).is_ok_and(is_unchanged)
        });
        if is_saved || way_back::save_before_call(workspace, &[], &[file])?.is_none() {
            return Ok(());
        }
        self.single += 1;
        if self.single == MOST_SINGLE {
            // If this fails, each file is still saved by itself.
            self.together = save_all(workspace).ok();
        }
        Ok(())
    }
}

fn save_all(workspace: &Workspace) -> anyhow::Result<(HashSet<PathBuf>, SystemTime)> {
    let at = SystemTime::now();
    let saves = workspace.saves()?;
    let dirty =
        workspace.repo()?.status()?.into_iter().filter(|file| file.disk != Disk::Known(None));
    let mut files: Vec<_> = dirty.map(|file| file.path).take(way_back::MOST_UNTRACKED).collect();
    files.retain(|file| saves.would_leave_out(file).is_ok_and(|is_left_out| !is_left_out));
    way_back::save_before_call(workspace, &[], &files)?;
    Ok((files.iter().map(|file| workspace.on_disk(file)).collect(), at))
}
