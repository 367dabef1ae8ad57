//! A CI job for a pull request, whichever service runs it.

use std::env;

use anyhow::{Context, anyhow};

use crate::check::Request;
use crate::diff::{Base, Target};
use crate::git::{Oid, Repo};
use crate::model::Timestamp;
use crate::policy::Policy;

pub(super) struct Job {
    pub(super) number: u64,
    /// The branch that the change will land on.
    pub(super) target_branch: String,
    pub(super) default_branch: Option<String>,
    pub(super) base: Oid,
    /// `base` may be older than the target branch, and the clone's `origin` holds that branch.
    pub(super) base_may_lag: bool,
    pub(super) head: Oid,
    /// A revision that may be the service's trial merge, and the author's commit that it would
    /// merge.
    pub(super) trial_merge: Option<(String, Oid)>,
    pub(super) proposal: Proposal,
    /// The job is a merge queue's, so `proposal` holds only what a commit message tells.
    pub(super) is_queued: bool,
    /// The setting that makes the service clone the whole history.
    pub(super) full_clone: &'static str,
}

/// What a pull request says about itself.
#[derive(Debug, Clone, Default)]
pub(super) struct Proposal {
    pub(super) branch: String,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) labels: Vec<String>,
    pub(super) author: Option<String>,
    pub(super) opened_at: Option<Timestamp>,
    /// As `owner/name`.
    pub(super) repository: Option<String>,
}

/// A variable of the job. The services set some to nothing where they do not apply.
pub(super) fn variable(name: &str) -> Option<String> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(|value| value.to_string_lossy().into_owned())
}

pub(super) fn required(name: &str) -> anyhow::Result<String> {
    variable(name).with_context(|| {
        format!("this job lacks {name}: pass it on, or give --base and --from-description")
    })
}

impl Job {
    /// Whether `repo` is a clone of the job's repository.
    pub(super) fn is_about(&self, repo: &Repo) -> bool {
        let merge = self.trial_merge.as_ref().and_then(|(merge, _)| merge.parse().ok());
        [self.base, self.head].into_iter().chain(merge).any(|commit| repo.has(commit))
    }

    /// False once commits have been made in the job.
    pub(super) fn is_checked_out(&self, repo: &Repo) -> anyhow::Result<bool> {
        let Some(commit) = repo.head()? else { return Ok(false) };
        Ok(commit == self.head
            || self.merge_and_its_base(repo)?.is_some_and(|(merge, _)| merge == commit))
    }

    pub(super) fn lands_on_default(&self) -> bool {
        self.default_branch.as_deref().unwrap_or("main") == self.target_branch
    }

    /// What to compare. The request's own base and head win.
    pub(super) fn range(&self, repo: &Repo, request: &Request) -> anyhow::Result<(Base, Target)> {
        let merge = self.merge_and_its_base(repo)?;
        let base = match (&request.base, merge) {
            (Some(given), _) => Base::choose(repo, &Policy::default(), None, Some(given))?,
            (None, Some((_, base))) => Base::at(&self.target_branch, base),
            (None, None) => Base::at(&self.target_branch, self.newest_base(repo)?),
        };
        let head = match (&request.target, merge) {
            (Target::Commit(given), _) => given.clone(),
            // Against an older base of the caller's, the merge would bring in the work of others.
            (_, Some((merge, _))) if request.base.is_none() => merge.to_string(),
            (_, Some((merge, _))) => format!("{merge}^2"),
            (_, None) => self.present(repo, "head", self.head)?.to_string(),
        };
        Ok((base, Target::Commit(head)))
    }

    /// An author can make a merge commit too, but not one that has their own head as a parent.
    fn merge_and_its_base(&self, repo: &Repo) -> anyhow::Result<Option<(Oid, Oid)>> {
        let Some((revision, merged)) = &self.trial_merge else { return Ok(None) };
        let Some(merge) = repo.resolve(revision)? else { return Ok(None) };
        let parent = |number: u8| repo.resolve(&format!("{merge}^{number}"));
        Ok(if parent(2)? == Some(*merged) { parent(1)?.map(|base| (merge, base)) } else { None })
    }

    /// An old base would blame the change for what it merged from the branch, and apply an old
    /// policy.
    fn newest_base(&self, repo: &Repo) -> anyhow::Result<Oid> {
        match repo
            .resolve(&format!("refs/remotes/origin/{}", self.target_branch))?
            .filter(|_| self.base_may_lag)
        {
            Some(tip) if !repo.has(self.base) || !repo.is_ancestor(tip, self.base)? => Ok(tip),
            _ => self.present(repo, "base", self.base),
        }
    }

    fn present(&self, repo: &Repo, role: &str, commit: Oid) -> anyhow::Result<Oid> {
        if let Some(commit) = repo.peel(commit)? {
            return Ok(commit);
        }
        let deepen = if repo.shallow_commits()?.is_empty() { "" } else { "--unshallow " };
        Err(anyhow!(
            "this clone lacks the {role} of the pull request: run `git fetch {deepen}origin {} \
             {}`, or set `{}`",
            self.base,
            self.head,
            self.full_clone
        ))
    }
}

impl Proposal {
    /// Why it needs no scope, if it needs none.
    pub(super) fn exemption(&self, policy: &Policy) -> Option<String> {
        let label = &policy.settings.labels.no_scope;
        let exempt = &policy.settings.ci.exempt_authors;
        if self.labels.iter().any(|name| name.eq_ignore_ascii_case(label)) {
            return Some(format!("the label `{label}` lifts the need for a scope"));
        }
        let author = self
            .author
            .as_ref()
            .filter(|author| exempt.iter().any(|name| name.eq_ignore_ascii_case(author)))?;
        Some(format!("`{author}` is in `[ci] exempt_authors`, and needs no scope"))
    }
}
