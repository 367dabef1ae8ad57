//! `pre-push`: judging the refs that are really being pushed, whatever is checked out.

use std::cell::OnceCell;

use anyhow::bail;

use super::Objections;
use crate::gate::Workspace;
use crate::gate::changes::commits::{secrets_in, uncommit};
use crate::gate::changes::{Target, verify};
use crate::git::{Oid, Repo};
use crate::model::{Act, Finding};
use crate::policy::AppliesTo;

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

    /// Whether the ref would lose commits, or is a tag that would move.
    pub(super) fn is_forced(&self, repo: &Repo) -> anyhow::Result<bool> {
        let Some((old, new)) = self.old.zip(self.new).filter(|(old, new)| old != new) else {
            return Ok(false);
        };
        match repo.peel(old)?.zip(repo.peel(new)?) {
            Some((old, new)) if !self.name.starts_with("refs/tags/") => {
                Ok(!repo.is_ancestor(old, new)?)
            }
            _ => Ok(true),
        }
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
    let workspace = super::open()?;
    let repo = workspace.repo()?;
    let remote = Remote { repo, name: remote, url, branches: OnceCell::new() };
    let mut objections = Objections::default();
    let mut judged = Vec::new();
    for (source, update) in &pushes {
        objections.others.extend(judge_ref(&workspace, &remote, update)?);
        if let Some(commit) = update.new.map_or(Ok(None), |new| repo.peel(new))?
            && workspace.fire.is_some()
            && !judged.contains(&commit)
            && is_work(repo, update, commit)?
        {
            judged.push(commit);
            // By its name where it has one, so that an undo can say which branch to switch to.
            let rev = if repo.resolve(source)? == Some(commit) {
                (*source).to_owned()
            } else {
                commit.to_string()
            };
            let verified = verify(&workspace, Target::Pushed(rev))?;
            objections.files.extend(verified.offending().cloned());
            objections.others.extend(verified.budget);
        }
    }

    let tips = commits(repo, pushes.iter().filter_map(|(_, update)| update.new))?;
    if !tips.is_empty() {
        let mut published = remote.known_commits()?;
        published.extend(commits(repo, pushes.iter().filter_map(|(_, update)| update.old))?);
        for mut secret in secrets_in(&workspace, &tips, &published)? {
            secret.undo = uncommit(repo, &secret)?;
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
            "{line:?} is not a line that git gives a pre-push hook: pass the hook's stdin on unchanged"
        );
    };
    Ok((source, Update { name, old: Oid::parse_or_null(old)?, new: Oid::parse_or_null(new)? }))
}

/// The commits that are here behind `ids`, which may be tags.
pub(super) fn commits(repo: &Repo, ids: impl Iterator<Item = Oid>) -> anyhow::Result<Vec<Oid>> {
    ids.filter_map(|id| repo.peel(id).transpose()).collect()
}

/// Notes are no work on files, and a tag on a published commit adds none.
fn is_work(repo: &Repo, update: &Update, commit: Oid) -> anyhow::Result<bool> {
    let is_old_tag =
        update.name.starts_with("refs/tags/") && repo.is_published(&commit.to_string())?;
    Ok(!is_old_tag && !update.name.starts_with("refs/notes/"))
}

fn judge_ref(
    workspace: &Workspace,
    remote: &Remote,
    update: &Update,
) -> anyhow::Result<Option<Finding>> {
    let (policy, is_fire) = (&workspace.policy, workspace.fire.is_some());
    let actor = if is_fire { AppliesTo::Fires } else { AppliesTo::Everyone };
    let is_named = remote.repo.remotes().iter().any(|name| name == remote.name);
    let remote_default = remote.repo.remote_default(is_named.then_some(remote.name))?;
    if let Some(branch) = update.branch()
        && (is_fire || !policy.settings.git.people_push_protected)
        && policy.protects(branch, || remote_default)
        && let Some(mut finding) = policy.on_act(Act::ProtectedPush, actor, branch)
        && (update.old.is_some() || !remote.ask()?.is_empty())
    {
        finding.message.push_str(
            " To let people push to it with no fire armed, a person sets `[git] people_push_protected = true` in .firegate.toml.",
        );
        return Ok(Some(finding));
    }
    let Some(mut finding) =
        policy.on_act(Act::ForcePush, actor, update.branch().unwrap_or(update.name))
    else {
        return Ok(None);
    };
    if update.old.is_some_and(|old| !remote.repo.has(old)) {
        finding.message.push_str(
            " The remote has commits that are not here: run `git pull --no-rebase` first.",
        );
    }
    Ok(update.is_forced(remote.repo)?.then_some(finding))
}
