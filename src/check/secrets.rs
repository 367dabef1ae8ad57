//! The search for secrets in each new commit, since a later commit that removes one does not
//! unpublish it.

use std::collections::{BTreeMap, HashSet};

use super::{Basis, Judged};
use crate::diff::{ChangedFile, Repair};
use crate::engine::Judge;
use crate::git::{Commit, Delta, Disk, Oid, Repo};
use crate::model::{FileChange, Finding, RepoPath};

/// Bounds the memory that a long history takes.
const COMMITS_AT_ONCE: usize = 1024;

/// The secrets in the commits that `tips` hold and `hidden` do not: by path, and in messages.
pub(super) fn secrets_in(
    basis: &Basis,
    tips: &[Oid],
    hidden: &[Oid],
) -> anyhow::Result<(Vec<Judged>, Vec<Finding>)> {
    let repo = basis.workspace().repo()?;
    let judge = basis.judge();
    let commits = repo.commits(tips, hidden)?;
    Ok((search(repo, &judge, &commits, |_| false)?, in_messages(repo, &judge, &commits)?))
}

/// Takes a secret out of the checked-out branch's history, unless a remote has it already. The file
/// stays on disk, and the later commits' other changes stay staged.
pub(super) fn with_repair(repo: &Repo, secret: Judged) -> anyhow::Result<Judged> {
    let Some((commit, head)) = secret.commit.zip(repo.head()?) else { return Ok(secret) };
    if !repo.is_ancestor(commit, head)? || repo.is_published(&commit.to_string())? {
        return Ok(secret);
    }
    let Some(parent) = repo.resolve(&format!("{commit}^"))? else { return Ok(secret) };
    let repair =
        Repair { reset_to: Some(parent), ..Repair::unstage(repo.entry_at(parent, &secret.path)?) };
    Ok(secret.repaired_by(Some(repair)))
}

/// For each path, the oldest of `commits` that brings a secret into it. `is_clean` spares a second
/// read.
pub(super) fn search(
    repo: &Repo,
    judge: &Judge,
    commits: &[Commit],
    is_clean: impl Fn(&Delta) -> bool,
) -> anyhow::Result<Vec<Judged>> {
    let cut = repo.shallow_commits()?;
    // Where a shallow clone is cut off, what a commit changed cannot be told.
    let commits: Vec<_> =
        commits.iter().filter(|commit| cut.binary_search(&commit.id).is_err()).collect();
    let mut secrets: BTreeMap<RepoPath, Judged> = BTreeMap::new();
    for commits in commits.chunks(COMMITS_AT_ONCE) {
        let changed = repo.map_parallel(commits, |repo, commit| own_changes(repo, commit))?;
        let changed = commits
            .iter()
            .zip(&changed)
            .flat_map(|(commit, all)| all.iter().map(move |delta| (commit, delta)));
        let unread: Vec<_> =
            changed.filter(|(_, delta)| delta.new.is_some() && !is_clean(delta)).collect();
        repo.prefetch(unread.iter().filter_map(|(_, delta)| delta.new));
        let found = repo.map_parallel(&unread, |repo, (commit, delta)| {
            let found = secret(repo, judge, delta, commit.parents.get(1..).unwrap_or_default())?;
            Ok(found.map(|file| Judged { commit: Some(commit.id), ..file }))
        })?;
        secrets.extend(found.into_iter().flatten().map(|file| (file.path.clone(), file)));
    }
    Ok(secrets.into_values().collect())
}

/// What a commit changes in its first parent, less what it takes whole from another.
fn own_changes(repo: &Repo, commit: &Commit) -> anyhow::Result<Vec<Delta>> {
    let against = |parent: Option<&Oid>| {
        repo.changes_under(parent.copied(), Some(commit.id), &RepoPath::default())
    };
    let mut deltas = against(commit.parents.first())?;
    for parent in commit.parents.iter().skip(1) {
        let differing: HashSet<_> =
            against(Some(parent))?.into_iter().map(|delta| delta.path).collect();
        deltas.retain(|delta| differing.contains(&delta.path));
    }
    Ok(deltas)
}

/// A secret that a change adds, unless one of a merge's other parents brings it.
fn secret(
    repo: &Repo,
    judge: &Judge,
    delta: &Delta,
    other_parents: &[Oid],
) -> anyhow::Result<Option<Judged>> {
    let Delta { path, old, new } = delta;
    let file = ChangedFile::new(repo, path, *old, Disk::Known(*new));
    let Some(finding) = judge.secret(&file)? else { return Ok(None) };
    for parent in other_parents {
        let theirs = repo.entry_at(*parent, path)?;
        if theirs == *new
            || judge.secret(&ChangedFile::new(repo, path, theirs, Disk::Known(*new)))?.is_none()
        {
            return Ok(None);
        }
    }
    Ok(Some(Judged::new(path, file.kind(), finding)))
}

/// The secrets that committing the index would add.
pub(super) fn staged_secrets(basis: &Basis) -> anyhow::Result<Vec<Judged>> {
    let repo = basis.workspace().repo()?;
    let judge = basis.judge();
    let head = repo.head()?;
    let merging = repo.merge_heads()?;
    let staged = repo.diff_index(head.map(|head| repo.tree_of(head)).transpose()?)?;
    let found = repo.map_parallel(&staged, |repo, delta| {
        let file = secret(repo, &judge, delta, &merging)?;
        Ok(file.map(|file| file.repaired_by(Some(Repair::unstage(delta.old)))))
    })?;
    Ok(found.into_iter().flatten().collect())
}

/// The secrets in the messages of `commits`.
pub(super) fn in_messages(
    repo: &Repo,
    judge: &Judge,
    commits: &[Commit],
) -> anyhow::Result<Vec<Finding>> {
    let found = repo.map_parallel(commits, |repo, commit| {
        let finding = judge.secret_in_text("", &repo.message(commit.id)?)?;
        Ok(finding.map(|finding| Finding {
            subject: format!("the message of {}", commit.id.short()),
            ..finding
        }))
    })?;
    Ok(found.into_iter().flatten().collect())
}
