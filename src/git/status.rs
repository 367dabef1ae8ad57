//! What differs between `HEAD`, the index and the work tree.
//!
//! This asks `git status`: it is quicker than gix's, can run while other work is done, and knows
//! sparse indexes and file-system monitors.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::Context;
use bstr::ByteSlice;

use super::program::Running;
use super::{FileVersion, Layout, Mode};
use crate::model::RepoPath;

/// A path that is staged, changed on disk or untracked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dirty {
    pub path: RepoPath,
    pub head: Option<FileVersion>,
    pub index: Option<FileVersion>,
    pub disk: Disk,
}

impl Dirty {
    pub fn is_tracked(&self) -> bool {
        self.head.is_some() || self.index.is_some()
    }
}

/// What lies in the work tree at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Disk {
    /// A version that git already has, or no file.
    Known(Option<FileVersion>),
    /// Something other than what is staged. Its id costs a read of the file.
    Unhashed(Mode),
}

/// A `git status` that is under way.
pub struct PendingStatus<'a> {
    layout: &'a Layout,
    running: Running,
}

impl Layout {
    /// Every dirty path, sorted. Ignored files and the inside of a submodule are left out.
    pub fn status(&self) -> anyhow::Result<Vec<Dirty>> {
        self.start_status()?.finish()
    }

    pub fn start_status(&self) -> anyhow::Result<PendingStatus<'_>> {
        let options = [
            "--porcelain=v2",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ];
        Ok(PendingStatus { layout: self, running: self.git().arg("status").args(options).start()? })
    }

    /// What git ignores and does not track. A directory stands for all that it holds.
    pub fn ignored(&self) -> anyhow::Result<Vec<RepoPath>> {
        let listing =
            self.git().args(["status", "--porcelain", "-z", "--ignored=matching"]).bytes()?;
        let paths = listing.split_str("\0").filter_map(|record| record.strip_prefix(b"!! "));
        Ok(paths.map(|path| RepoPath::new(path.strip_suffix(b"/").unwrap_or(path))).collect())
    }

    /// The ignored files that any of `globs` names from the root, or that lie in a directory which
    /// one names. Repositories inside this one are left out.
    pub fn ignored_matching(&self, globs: &[String]) -> anyhow::Result<Vec<RepoPath>> {
        let pathspecs = globs.iter().map(|glob| format!(":(glob){}", glob.trim_start_matches('/')));
        let git =
            self.git().args(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]);
        let listing = git.env("GIT_LITERAL_PATHSPECS", "0").arg("--").args(pathspecs).bytes()?;
        let files =
            listing.split_str("\0").filter(|path| path.last().is_some_and(|end| *end != b'/'));
        Ok(files.map(RepoPath::new).collect())
    }

    /// What kind of entry git would make of a path. A plain directory is none, nor is another work
    /// tree of this repository.
    pub fn mode_on_disk(&self, path: &RepoPath) -> Option<Mode> {
        let file = self.root.join(path.as_path());
        let metadata = fs::symlink_metadata(&file).ok()?;
        if metadata.is_dir() {
            let is_repository =
                matches!(Self::at(&file), Ok(Some(nested)) if nested.common_dir != self.common_dir);
            return is_repository.then_some(Mode::Submodule);
        }
        Some(match (metadata.is_symlink(), metadata.permissions().mode() & 0o100 != 0) {
            (true, _) => Mode::Link,
            (_, true) => Mode::Executable,
            _ => Mode::File,
        })
    }
}

impl PendingStatus<'_> {
    pub fn finish(self) -> anyhow::Result<Vec<Dirty>> {
        let output = self.running.bytes()?;
        let mut dirty = BTreeMap::new();
        for record in
            output.split_str("\0").filter(|record| !record.is_empty() && !record.starts_with(b"#"))
        {
            let Some(path) = record.strip_prefix(b"? ") else {
                let tracked = parse(record)
                    .with_context(|| format!("cannot read git's status {:?}", record.as_bstr()))?;
                dirty.insert(tracked.path.clone(), tracked);
                continue;
            };
            let path = RepoPath::new(path.strip_suffix(b"/").unwrap_or(path));
            if let Some(mode) = self.layout.mode_on_disk(&path) {
                // After `git rm --cached`, git lists the path twice.
                let head = dirty.get(&path).and_then(|removed: &Dirty| removed.head);
                dirty.insert(
                    path.clone(),
                    Dirty { path, head, index: None, disk: Disk::Unhashed(mode) },
                );
            }
        }
        Ok(dirty.into_values().collect())
    }
}

/// Reads `1 XY sub mH mI mW hH hI path`, or for a conflict `u XY sub m1 m2 m3 mW h1 h2 h3 path`.
fn parse(record: &[u8]) -> Option<Dirty> {
    let entry = |mode: &[u8], id: &[u8]| {
        Some(FileVersion { mode: parse_mode(mode)?, id: id.to_str().ok()?.parse().ok()? })
    };
    let on_disk = |mode: &[u8]| parse_mode(mode).map_or(Disk::Known(None), Disk::Unhashed);
    let fields: Vec<_> =
        record.splitn_str(if record.starts_with(b"u") { 11 } else { 9 }, " ").collect();
    match fields[..] {
        [b"1", state, _, head_mode, index_mode, disk_mode, head_id, index_id, path] => {
            let index = entry(index_mode, index_id);
            let disk = if state.ends_with(b".") { Disk::Known(index) } else { on_disk(disk_mode) };
            Some(Dirty { path: RepoPath::new(path), head: entry(head_mode, head_id), index, disk })
        }
        [b"u", _, _, _, our_mode, _, disk_mode, _, our_id, _, path] => {
            let ours = entry(our_mode, our_id);
            Some(Dirty {
                path: RepoPath::new(path),
                head: ours,
                index: ours,
                disk: on_disk(disk_mode),
            })
        }
        _ => None,
    }
}

fn parse_mode(octal: &[u8]) -> Option<Mode> {
    match octal {
        b"100644" => Some(Mode::File),
        b"100755" => Some(Mode::Executable),
        b"120000" => Some(Mode::Link),
        b"160000" => Some(Mode::Submodule),
        _ => None,
    }
}
