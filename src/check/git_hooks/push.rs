//! `pre-push`: judging the refs that are really being pushed, whatever is checked out.

use std::cell::OnceCell;
use std::collections::HashSet;

use anyhow::bail;

use super::hook;
use super::hook::Objections;
use crate::check::secrets::{secrets_in, with_repair};
use crate::check::{Basis, grants, verify};
use crate::diff::Target;
use crate::engine::{RefChange, RefUpdate};
use crate::fire::Workspace;
use crate::git::{Oid, Repo};
use crate::model::Finding;

/// One ref of a push. `None` stands for a ref that is not there.
pub(super) struct Update<'a> {
    pub(super) name: &'a str,
    pub(super) old: Option<Oid>,
    pub(super) new: Option<Oid>,
}

impl Update<'_> {
    pub(super) fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }

    pub(super) fn change(&self, repo: &Repo) -> anyhow::Result<RefChange> {
        let Some(new) = self.new else { return Ok(RefChange::Delete) };
        let Some(old) = self.old.filter(|old| *old != new) else { return Ok(RefChange::Advance) };
        let commits = repo.peel(old)?.zip(repo.peel(new)?);
        Ok(match commits.filter(|_| !self.name.starts_with("refs/tags/")) {
            Some((old, new)) if repo.is_ancestor(old, new)? => RefChange::Advance,
            Some(_) => RefChange::Rewrite,
            None => RefChange::Overwrite,
        })
    }
}

/// The remote that is pushed to.
struct Remote<'a> {
    repo: &'a Repo,
    /// Its name, or its URL again.
    name: &'a str,
    url: &'a str,
    branches: OnceCell<Vec<Oid>>,
}

impl Remote<'_> {
    /// The tips of its branches, as it tells them now.
    fn ask(&self) -> anyhow::Result<&[Oid]> {
        if let Some(tips) = self.branches.get() {
            return Ok(tips);
        }
        let tips = self.repo.ask_remote_tips(self.url)?;
        Ok(self.branches.get_or_init(|| tips))
    }

    /// The commits here that it is known to have. It is asked only if it was never fetched from.
    fn known_commits(&self) -> anyhow::Result<Vec<Oid>> {
        if self.repo.remotes().iter().any(|name| name == self.name) {
            let tracked = self.repo.tips(&format!("refs/remotes/{}/", self.name))?;
            if !tracked.is_empty() {
                return Ok(tracked);
            }
        }
        commits(self.repo, self.ask()?.iter().copied())
    }
}

/// `input` has a line for each ref: `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID`.
pub fn pre_push(remote: &str, url: &str, input: &str) -> anyhow::Result<Option<String>> {
    let pushes = input
        .lines()
        .filter(|line| !line.is_empty())
        .map(parse)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let workspace = hook::open()?;
    let repo = workspace.repo()?;
    let remote = Remote { repo, name: remote, url, branches: OnceCell::new() };
    let mut objections = Objections::default();
    let mut judged = HashSet::new();
    // One walk serves every tag.
    let tips = commits(repo, pushes.iter().filter_map(|(_, update)| update.new))?;
    let has_tags = pushes.iter().any(|(_, update)| update.name.starts_with("refs/tags/"));
    let new_tips = match has_tags && workspace.fire.is_some() {
        true => newest(repo, &tips, &repo.tips("refs/remotes/")?)?.into_iter().collect(),
        false => HashSet::new(),
    };
    for (source, update) in &pushes {
        objections.others.extend(judge_ref(&workspace, &remote, update)?);
        if let Some(commit) = update.new.map_or(Ok(None), |new| repo.peel(new))?
            && workspace.fire.is_some()
            && is_work(update, new_tips.contains(&commit))
            && judged.insert(commit)
        {
            // By its name where it has one, so that an undo can say which branch to switch to.
            let rev = if repo.resolve(source)? == Some(commit) {
                (*source).to_owned()
            } else {
                commit.to_string()
            };
            let verified = verify(&Basis::of(&workspace), Target::Pushed(rev))?;
            objections.files.extend(verified.offending().cloned());
            objections.others.extend(verified.budget);
        }
    }

    if !tips.is_empty() {
        let mut published = remote.known_commits()?;
        published.extend(commits(repo, pushes.iter().filter_map(|(_, update)| update.old))?);
        // A walk from many tips jumps about in the history, and packs are slow to read that way.
        let tips = if tips.len() > 1 { newest(repo, &tips, &published)? } else { tips };
        let (in_files, in_messages) = secrets_in(&Basis::of(&workspace), &tips, &published)?;
        objections.others.extend(in_messages);
        for secret in in_files {
            let secret = with_repair(repo, secret)?;
            objections.files.retain(|file| file.path != secret.path);
            objections.files.insert(0, secret);
        }
    }
    Ok(objections.conclude(&workspace, "pre-push", "push"))
}

/// What is pushed, as it was typed, and where to.
fn parse(line: &str) -> anyhow::Result<(&str, Update<'_>)> {
    // Only the first field, which may be any revision, can hold a space.
    let [old, name, new, source] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
        bail!(
            "{line:?} is not a line that git gives a pre-push hook: pass the hook's stdin on \
             unchanged"
        );
    };
    Ok((source, Update { name, old: Oid::parse_or_null(old)?, new: Oid::parse_or_null(new)? }))
}

/// The commits that are here behind `ids`, which may be tags.
pub(super) fn commits(repo: &Repo, ids: impl Iterator<Item = Oid>) -> anyhow::Result<Vec<Oid>> {
    ids.filter_map(|id| repo.peel(id).transpose()).collect()
}

/// Those of `tips` that are in the history neither of `published` nor of another of them.
fn newest(repo: &Repo, tips: &[Oid], published: &[Oid]) -> anyhow::Result<Vec<Oid>> {
    let unpublished = repo.commits(tips, published)?;
    let older: HashSet<_> = unpublished.iter().flat_map(|commit| &commit.parents).collect();
    Ok(unpublished.iter().map(|commit| commit.id).filter(|id| !older.contains(id)).collect())
}

/// Notes are no work on files. Nor does a tag add any if its commit is published, or goes out with
/// a newer one that is judged.
fn is_work(update: &Update, is_newest: bool) -> bool {
    !update.name.starts_with("refs/notes/") && (is_newest || !update.name.starts_with("refs/tags/"))
}

fn judge_ref(
    workspace: &Workspace,
    remote: &Remote,
    update: &Update,
) -> anyhow::Result<Option<Finding>> {
    let is_named = remote.repo.remotes().iter().any(|name| name == remote.name);
    let default = remote.repo.remote_default(is_named.then_some(remote.name))?;
    let is_protected =
        update.branch().is_some_and(|branch| workspace.policy().protects(branch, || default));
    let name = update.branch().unwrap_or(update.name);
    let basis = Basis::of(workspace);
    let judge = |change| basis.judge().sent(&RefUpdate { name, is_protected, change });
    let change = update.change(remote.repo)?;
    if change == RefChange::Rewrite && !is_protected && grants::take_lease(workspace, name) {
        return Ok(None);
    }
    match judge(change) {
        // The remote is asked whether it is empty only where that would change the verdict.
        Some(_) if update.old.is_none() && remote.ask()?.is_empty() => Ok(judge(RefChange::First)),
        finding => Ok(finding),
    }
}
