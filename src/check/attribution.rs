//! Whose doing each denied change is.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::time::Duration;

use super::{Basis, Judged};
use crate::diff::{Change, ChangeSet, Repair, Target};
use crate::engine::SCOPE_EXCEEDED;
use crate::fire::baseline;
use crate::git::Disk;
use crate::model::{Author, RepoPath};

/// Sets the author of each denied file, and spares the work of a person or a colleague from its
/// undo. `changes` are those of `files`.
pub(super) fn attribute(
    basis: &Basis,
    set: &ChangeSet,
    changes: &[&Change],
    files: &mut [Judged],
) -> anyhow::Result<()> {
    if basis.fire().is_none() {
        return Ok(());
    }
    let workspace = basis.workspace();
    let repo = workspace.repo()?;
    let by_colleagues = OnceCell::new();
    let is_about_commits =
        matches!(set.target, Target::Head | Target::Commit(_) | Target::Pushed(_));
    for (file, change) in
        files.iter_mut().zip(changes).filter(|(file, _)| file.finding.verdict.stops())
    {
        let versions = change.versions;
        if change.new == Disk::Known(versions.head) {
            let find = || colleagues_paths(basis, set).unwrap_or_default();
            if by_colleagues.get_or_init(find).contains(change.path) {
                file.finding.message += &match left_branch(basis)? {
                    Some(own) => format!(" It came with this branch: switch back to {own}."),
                    None => " It came with a colleague's commit, so a person decides.".into(),
                };
                file.author = Author::OtherAgent;
                file.undo = None;
                file.repair = None;
                continue;
            }
        }
        if is_about_commits || file.is_persons {
            continue;
        }
        // A file that git ignored at arming is on no record, and shows up once it is not ignored.
        let is_untracked = versions.head.or(versions.index).is_none();
        let was_there = is_untracked
            && change.earlier.is_none()
            && baseline::is_from_before_arming(workspace, change.path);
        file.author = if was_there { Author::Person } else { workspace.author(change.path) };
        if file.author == Author::Person
            && (versions.index != versions.head || versions.head == versions.base)
        {
            file.is_persons = true;
            if file.finding.rule == SCOPE_EXCEEDED {
                file.finding =
                    basis.judge().persons_change(change.path).unwrap_or(file.finding.clone());
            }
        }
        if file.author == Author::Person {
            *file = file.clone().repaired_by(Repair::plan(repo, set, change, true)?);
        }
    }
    Ok(())
}

/// The fire's own branch, if another is checked out.
fn left_branch<'b>(basis: &Basis<'b>) -> anyhow::Result<Option<&'b str>> {
    let own = basis.fire().and_then(|fire| fire.branch.as_deref());
    let here = basis.workspace().layout.branch()?;
    Ok(own.filter(|own| here.is_some_and(|here| here != *own)))
}

/// The paths whose last change on the branch is someone else's commit: one that was fetched from a
/// remote, or one that another branch had before arming.
fn colleagues_paths(basis: &Basis, set: &ChangeSet) -> anyhow::Result<HashSet<RepoPath>> {
    let repo = basis.workspace().repo()?;
    let Some(head) = set.head else { return Ok(HashSet::new()) };
    let hidden: Vec<_> =
        repo.tips("refs/remotes/")?.into_iter().chain(set.fork.commits.clone()).collect();
    let unpublished: HashSet<_> =
        repo.commits(&[head], &hidden)?.iter().map(|commit| commit.id).collect();
    let own = repo.authors(None, None)?;
    let has_left = left_branch(basis)?.is_some();
    let was_elsewhere = |commit| {
        let Some((fire, start)) = basis.fire().zip(set.start).filter(|_| has_left) else {
            return anyhow::Ok(false);
        };
        // Git keeps whole seconds.
        let latest = repo.committed_at(commit)? + Duration::from_secs(1);
        Ok(latest <= fire.armed_at.0 && !repo.is_ancestor(commit, start)?)
    };
    let mut seen = HashSet::new();
    let mut theirs = HashSet::new();
    for commit in repo.commits(&[head], &set.fork.commits)? {
        let [parent] = commit.parents[..] else { continue };
        let is_theirs = !unpublished.contains(&commit.id)
            && !own.contains(&repo.author_address(commit.id)?)
            || was_elsewhere(commit.id)?;
        for delta in repo.changes_under(Some(parent), Some(commit.id), &RepoPath::default())? {
            if seen.insert(delta.path.clone()) && is_theirs {
                theirs.insert(delta.path);
            }
        }
    }
    Ok(theirs)
}
