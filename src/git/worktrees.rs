//! Making and removing linked work trees.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Context;

use super::{Layout, Oid, Repo};
use crate::model::RepoPath;

/// Checks `branch` out in a new work tree at `root`. With `start` the branch is made there first.
pub fn add(
    repository: &Layout,
    root: &Path,
    branch: &str,
    start: Option<Oid>,
) -> anyhow::Result<Layout> {
    // `--force` takes over the place of a work tree that was deleted by hand. The caller has made
    // sure that no live one has the branch.
    let git = repository.git().args(["worktree", "add", "--quiet", "--force"]);
    match start {
        Some(start) => {
            git.args(["--no-track", "-b", branch]).arg(root).arg(start.to_string()).run()?
        }
        None => git.arg(root).arg(branch).run()?,
    }
    let tree = Layout::at(root)?
        .with_context(|| format!("git made no work tree at {}", root.display()))?;
    settle_large_files(&tree).ok();
    Ok(tree)
}

/// Git reads a file anew at every status while it is as young as the index. firegate's own checks
/// do not write the index, so large files are made older here.
fn settle_large_files(tree: &Layout) -> anyhow::Result<()> {
    let index = Repo::open(tree)?.gix.open_index()?;
    let large: Vec<_> = index.entries().iter().filter(|entry| entry.stat.size > 1 << 20).collect();
    for entry in &large {
        let file = File::open(tree.root.join(RepoPath::new(entry.path(&index)).as_path()))?;
        file.set_modified(SystemTime::now() - Duration::from_secs(2))?;
    }
    if large.is_empty() {
        Ok(())
    } else {
        tree.git().args(["update-index", "-q", "--refresh"]).run()
    }
}

/// Removes a linked work tree. Git refuses while it holds anything uncommitted.
pub fn remove(tree: &Layout) -> anyhow::Result<()> {
    outside(tree)?.git().args(["worktree", "remove"]).arg(&tree.root).run()
}

/// Takes back an [`add`], whole or half done, in which nobody has worked. It does what it can.
pub fn take_back(repository: &Layout, root: &Path, new_branch: Option<(&str, Oid)>) {
    let _ = repository.git().args(["worktree", "remove", "--force"]).arg(root).run();
    if let Some((branch, start)) = new_branch {
        let _ = repository
            .git()
            .args(["update-ref", "-d", &format!("refs/heads/{branch}"), &start.to_string()])
            .run();
    }
}

/// The repository's own git directory, to run git in while `tree` goes.
fn outside(tree: &Layout) -> anyhow::Result<Layout> {
    Layout::new(tree.common_dir.clone(), tree.common_dir.clone())
}
