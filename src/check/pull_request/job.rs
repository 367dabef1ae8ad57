//! A CI job for a pull request, whichever service runs it.

use anyhow::{Context, anyhow};

use super::comments::Address;
use crate::check::{Basis, Request};
use crate::diff::{Base, Target};
use crate::git::{Oid, Repo};
use crate::model::{Timestamp, allowance};
use crate::os::variable;
use crate::policy::Policy;
use crate::policy::settings::ForgeKind;
use crate::tracker::{NoRemote, NoToken};

pub(super) struct Job {
    pub(super) forge: ForgeKind,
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
    /// See [`Address::starter`].
    pub(super) starter: Option<String>,
    pub(super) lacking: Lacking,
    /// The setting that makes the service clone the whole history.
    pub(super) full_clone: &'static str,
}

/// What a job is not told about its pull request, and must ask the forge for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lacking {
    Nothing,
    /// Who opened it, and when.
    Opening,
    /// Also its labels, and some of the places that may name its issue.
    Most,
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

pub(super) fn required(name: &str) -> anyhow::Result<String> {
    variable(name).with_context(|| {
        format!("this job lacks {name}: pass it on, or give --base and --from-description")
    })
}

impl Job {
    pub(super) fn address(&self) -> Address {
        Address {
            forge: self.forge,
            number: self.number,
            repository: self.proposal.repository.clone(),
            starter: self.starter.clone(),
        }
    }

    fn has_labels(&self) -> bool {
        self.forge != ForgeKind::Bitbucket
    }

    /// How a person lifts the need for a scope.
    pub(super) fn way_out(&self, policy: &Policy) -> String {
        let act = match self.has_labels() {
            true => format!("adds the label `{}`", policy.settings.labels.no_scope),
            false => format!("comments `{}`", allowance::NO_SCOPE),
        };
        format!("For a change with no scope, a person {act}.")
    }

    /// The pull request, with what the forge can add. What the job knows by itself can name an
    /// issue, but never exempts an author.
    pub(super) fn full_proposal(
        &self,
        basis: &Basis,
        notes: &mut Vec<String>,
    ) -> anyhow::Result<Proposal> {
        let unknown = match self.lacking {
            Lacking::Nothing => return Ok(self.proposal.clone()),
            Lacking::Opening => "author and age",
            Lacking::Most => "title, description, labels and author",
        };
        let mut pull =
            match self.address().open(basis).and_then(|forge| forge.pull_request(self.number)) {
                Ok(pull) => pull,
                // Under `--optional`, an outage that hid the name would pass the change.
                Err(error)
                    if self.lacking == Lacking::Most
                        && !error.is::<NoToken>()
                        && !error.is::<NoRemote>() =>
                {
                    return Err(error.context("cannot read the pull request"));
                }
                Err(error) => {
                    notes.push(format!(
                        "the pull request's {unknown} are not known, since {error:#}"
                    ));
                    return Ok(self.proposal.clone());
                }
            };
        if !self.has_labels()
            && !self.address().decisions(basis, allowance::is_no_scope, notes).is_empty()
        {
            pull.labels.push(basis.policy().settings.labels.no_scope.clone());
        }
        Ok(Proposal {
            branch: pull.branch,
            title: pull.title,
            body: pull.body,
            labels: pull.labels,
            author: pull.author.map(|account| account.login),
            opened_at: Some(pull.opened_at),
            repository: self.proposal.repository.clone(),
        })
    }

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
            return Some(format!("a person has lifted the need for a scope ({label})"));
        }
        let author = self
            .author
            .as_ref()
            .filter(|author| exempt.iter().any(|name| name.eq_ignore_ascii_case(author)))?;
        Some(format!("`{author}` is in `[ci] exempt_authors`, and needs no scope"))
    }
}
