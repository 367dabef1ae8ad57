//! Noticing that a fire's branch has been merged, rebased or squashed into its base.

use std::fs;

use crate::diff::base::{kept, remote_tips};
use crate::git::{Delta, Layout, Oid, Repo};
use crate::model::RepoPath;
use crate::session;
use crate::store::Fire;

/// How many of the base's newer commits are tried as a squash of the branch.
const MAX_SQUASH_CANDIDATES: usize = 2000;

/// Whether the fire's work is on the base and its branch has been left, so that it binds nothing.
/// The repository is opened only if another branch is checked out and the base may have moved.
pub(super) fn is_over<'r>(
    fire: &Fire,
    layout: &Layout,
    repo: impl FnOnce() -> anyhow::Result<&'r Repo>,
) -> anyhow::Result<bool> {
    let Some(branch) = &fire.branch else { return Ok(false) };
    if layout.branch()?.as_ref() == Some(branch) {
        return Ok(false);
    }
    let mut refs = layout.ref_files(&fire.base.name).into_iter().flat_map(fs::metadata);
    if refs.all(|file| session::is_unchanged_since(&file, fire.armed_at.0)) {
        return Ok(false);
    }
    // A rebase or a `finish` detaches `HEAD` for a while, and has not left the branch.
    let repo = repo()?;
    Ok((layout.branch()?.is_some() || repo.branch_tip(branch)?.is_none()) && is_merged(repo, fire)?)
}

/// Whether the fire's work is on its base, here or on a remote.
pub fn is_merged(repo: &Repo, fire: &Fire) -> anyhow::Result<bool> {
    let name = &fire.base.name;
    let Some(branch) = fire.branch.as_ref().filter(|branch| *branch != name) else {
        return Ok(false);
    };
    let tip = match repo.branch_tip(branch)? {
        None => repo.last_tip(branch)?,
        tip => tip,
    };
    let Some(tip) = tip else { return Ok(false) };
    if !has_own_work(repo, fire, tip)? {
        return Ok(false);
    }
    let remote = remote_tips(repo, name)?.into_iter().map(|(_, tip)| tip);
    // A base given as `origin/main` may be merged into the local `main` first.
    let followed = repo
        .remotes()
        .iter()
        .find_map(|remote| name.strip_prefix(remote.as_str())?.strip_prefix('/'));
    let local = followed.filter(|local| local != branch).unwrap_or(name);
    for base in remote.chain(repo.branch_tip(local)?) {
        if holds_work_of(repo, base, tip)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A branch with no work of its own is part of its base too, yet nothing of it was merged.
fn has_own_work(repo: &Repo, fire: &Fire, tip: Oid) -> anyhow::Result<bool> {
    let fork = kept(repo, fire.base.commit.as_ref())?
        .map_or(Ok(None), |base| repo.merge_base(base, tip))?;
    let changed = repo.changes_under(fork, Some(tip), &RepoPath::default())?;
    let case = repo.layout().case()?;
    Ok(changed.iter().any(|delta| fire.scope.holds(&delta.path.to_str(), case)))
}

fn holds_work_of(repo: &Repo, base: Oid, tip: Oid) -> anyhow::Result<bool> {
    let fork = repo.merge_base(base, tip)?;
    if fork == Some(tip) || fork.is_none_or(|fork| fork == base) {
        return Ok(fork == Some(tip));
    }
    let work = repo.changes_under(fork, Some(tip), &RepoPath::default())?;
    let holds = |commit: Oid, deltas: &[Delta]| -> anyhow::Result<bool> {
        for delta in deltas {
            if repo.entry_at(commit, &delta.path)? != delta.new {
                return Ok(false);
            }
        }
        Ok(!deltas.is_empty())
    };
    for commit in repo.commits(&[base], &[tip])?.iter().rev().take(MAX_SQUASH_CANDIDATES) {
        if holds(commit.id, &work)? {
            return Ok(true);
        }
    }
    // The base changed the same files before the squash. A git too old to tell leaves the fire
    // armed.
    let base_tree = repo.tree_of(base)?;
    Ok(!work.is_empty() && repo.merged_tree(base, tip).is_ok_and(|merged| merged == base_tree))
}
