//! Opening a run: halts, the lock, and where earlier work on the issue stands.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Lock, Run};
use crate::diff::default_base;
use crate::fire;
use crate::fire::lifecycle;
use crate::http::Forbidden;
use crate::model::{Cause, IssueId, Profile, Refusal, named_enum};
use crate::policy::settings::{ForgeKind, TrackerKind};
use crate::store::ActiveRun;
use crate::tracker::{
    self, CiState, Forge, Issue, IssueState, NoRemote, NoToken, PullRequest, loom, mentions,
};

named_enum! {
    pub enum State {
        /// There is no earlier work.
        Fresh,
        /// There is a branch, and no open pull request.
        ResumeBranch,
        /// Our pull request needs more work.
        ContinuePr,
        /// Our pull request is green and waits for a person.
        MergeReady,
        /// Somebody else is working on the issue.
        AbortNotOurs,
        /// Our pull request's checks are still running.
        AbortCiRunning,
    }
}

/// A run that holds its issue's lock.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preflight {
    pub kind: PreflightKind,
    pub issue: IssueId,
    #[serde(flatten)]
    pub work: Work,
    pub base_branch: String,
    pub profile: Profile,
    /// The work tree is closed to the agent until a person approves the dispatch.
    pub needs_approval: bool,
    /// The run must arm a scope.
    pub needs_scope: bool,
    /// This issue's fire is armed here already.
    pub armed: bool,
    pub title: String,
    pub description: String,
    /// The issue's address, or the path of its file.
    pub url: String,
    pub tracker: TrackerKind,
    /// The blockers that are still open.
    pub blocked_by: Vec<IssueId>,
    pub pr_title: String,
    pub signoff_email: Option<String>,
    pub personas_dir: String,
    /// The project's own skills, by the step that they serve.
    pub skills: BTreeMap<String, String>,
    /// An earlier run's lock was stale, and this run took it.
    pub reclaimed_lock: bool,
    pub warnings: Vec<String>,
}

named_enum! {
    pub enum PreflightKind { Preflight }
}

/// Earlier work on the issue.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    pub state: State,
    /// The branch that exists, or the one to create.
    pub branch_name: String,
    /// Null if there is no forge to ask about pull requests.
    pub forge: Option<ForgeKind>,
    /// The repository on that forge.
    pub repository: Option<String>,
    pub pr_number: Option<u64>,
    pub pr_url: Option<String>,
    /// Whose work it is.
    pub author: Option<String>,
    pub ci: Option<CiState>,
    pub failed_checks: Vec<String>,
}

impl Work {
    fn on_branch(state: State, branch_name: String) -> Self {
        Self {
            state,
            branch_name,
            forge: None,
            repository: None,
            pr_number: None,
            pr_url: None,
            author: None,
            ci: None,
            failed_checks: Vec::new(),
        }
    }

    fn in_pull(state: State, pull: PullRequest) -> Self {
        let pr_number = Some(pull.number);
        let author = pull.author.map(|account| account.name);
        Self { pr_number, author, pr_url: Some(pull.url), ..Self::on_branch(state, pull.branch) }
    }
}

impl Run<'_> {
    pub fn preflight(&self, profile: Option<Profile>) -> anyhow::Result<Preflight> {
        let workspace = self.workspace;
        let settings = &self.workspace.policy().settings;
        let labels = self.labels_unless_halted()?;
        self.stop_if_locked()?;
        let issue = self.tracker.issue(&self.issue)?;
        let base =
            default_base(workspace.repo()?, workspace.policy())?.or(workspace.layout.branch()?);
        let base = base.unwrap_or_else(|| "HEAD".into());
        let untrusted = self.workspace.policy().require_trusted("gate").err();
        let mut warnings = Vec::from_iter(untrusted.map(|error| error.to_string()));
        let work = self.earlier_work(&issue, &base, &mut warnings)?;
        let blockers = self.tracker.blockers(&self.issue).unwrap_or_else(|error| {
            warnings.push(format!("its blockers are unknown: {error:#}"));
            Vec::new()
        });
        warnings.extend(
            workspace
                .policy()
                .require_trusted("gate")
                .err()
                .map(|error| format!("`verify` and `done` will fail, since {error}")),
        );
        if issue.state != IssueState::Open {
            warnings.push(format!("{} is closed", self.issue));
        }

        let profile = profile.unwrap_or(settings.pipeline.profile);
        let reclaimed_lock = self.take_lock(profile, &work)?;
        if labels.has(&self.names().in_flight) && !reclaimed_lock {
            warnings.push(format!(
                "it carries {} already, so another machine may be on it",
                self.names().in_flight
            ));
        }
        // The lock keeps runs apart. The label only tells people, so the run goes on without it.
        if let Err(error) = self.tracker.add_label(&self.issue, &self.names().in_flight) {
            warnings.push(format!("{} was not applied: {error:#}", self.names().in_flight));
        }
        let is_remote =
            |remote: &String| base.strip_prefix(&format!("{remote}/")).map(str::to_owned);
        Ok(Preflight {
            kind: PreflightKind::Preflight,
            issue: self.issue.clone(),
            work,
            base_branch: workspace
                .repo()?
                .remotes()
                .iter()
                .find_map(is_remote)
                .unwrap_or_else(|| base.clone()),
            profile,
            needs_approval: profile.needs_approval(),
            needs_scope: profile.needs_scope(),
            armed: workspace.issue() == Some(&self.issue),
            pr_title: pr_title(&settings.pipeline.pr_title_template, &issue),
            title: issue.title,
            description: issue.text,
            url: issue.origin,
            tracker: settings.tracker.kind,
            blocked_by: blockers
                .into_iter()
                .filter(|one| one.state == IssueState::Open)
                .map(|one| one.id)
                .collect(),
            signoff_email: settings.git.signoff_email.clone(),
            personas_dir: settings.pipeline.personas_dir.clone(),
            skills: settings.pipeline.skills.clone(),
            reclaimed_lock,
            warnings,
        })
    }

    /// A work tree that waits for one issue's approval is not opened by starting another.
    fn stop_if_locked(&self) -> anyhow::Result<()> {
        let waiting =
            self.workspace.active_run()?.filter(|claim| claim.closed).map(|claim| claim.issue);
        for issue in [&self.issue].into_iter().chain(&waiting) {
            if let Some((lock, last)) = Lock::live(self.workspace, issue)? {
                let message = format!(
                    "a run in {} holds the lock of {issue}; it was last active {} ago\nleave it \
                     alone; if that run is over, a person runs `firegate cleanup {issue}`",
                    lock.worktree.display(),
                    last.rough_age()
                );
                return Err(Refusal::error(Cause::LockHeld, message));
            }
        }
        Ok(())
    }

    /// Returns whether it replaced a stale lock.
    fn take_lock(&self, profile: Profile, work: &Work) -> anyhow::Result<bool> {
        let store = &self.workspace.store;
        let _held = store.lock("runs")?;
        self.stop_if_locked()?;
        let reclaimed = self.records().load::<Lock>()?.is_some();
        self.save_active_run(&ActiveRun {
            issue: self.issue.clone(),
            profile,
            closed: profile.needs_approval(),
        })?;
        lifecycle::open_run(store, &self.issue, work.pr_number)?;
        self.records().save(&Lock::new(self.workspace))?;
        Ok(reclaimed)
    }

    fn earlier_work(
        &self,
        issue: &Issue,
        base: &str,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<Work> {
        let layout = &self.workspace.layout;
        let policy = self.workspace.policy();
        let kind = tracker::forge_kind(layout, policy)?;
        let forge = match tracker::open_forge_at(layout, policy, kind, None) {
            Err(error) if error.is::<NoRemote>() => return self.work_in_git(issue, base),
            Err(error) if error.is::<NoToken>() => {
                warnings.push(format!("pull requests were not looked at, since {error}"));
                return self.work_in_git(issue, base);
            }
            forge => forge?,
        };
        let found = or_warn(self.work_on_forge(&*forge, warnings), "pull requests", warnings)?;
        let work = found.flatten().map_or_else(|| self.work_in_git(issue, base), Ok)?;
        Ok(Work { forge: Some(kind), repository: Some(forge.repository().to_owned()), ..work })
    }

    pub(super) fn is_named_by(&self, pull: &PullRequest) -> bool {
        self.owns_branch(&pull.branch) || mentions::names_title(&self.issue, &pull.title)
    }

    fn owns_branch(&self, branch: &str) -> bool {
        let policy = self.workspace.policy();
        // Only files can have slugs as their names, so no service is asked.
        let is_issue = |other: &IssueId| {
            tracker::is_local(policy.settings.tracker.kind)
                && !matches!(self.tracker.find(other), Ok(None))
        };
        mentions::names_branch(&self.issue, branch, &policy.settings.git.branch_prefix, is_issue)
    }

    fn work_on_forge(
        &self,
        forge: &dyn Forge,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<Option<Work>> {
        let closing = self.tracker.closing_pull_requests(&self.issue)?;
        let mut pulls = forge.open_pull_requests()?;
        pulls.retain(|pull| closing.contains(&pull.url) || self.is_named_by(pull));
        let own_id = if pulls.is_empty() { String::new() } else { forge.own_id()? };
        let is_ours = |pull: &PullRequest| pull.author.as_ref().is_some_and(|it| it.id == own_id);
        let Some(pull) = pulls.into_iter().max_by_key(|pull| (is_ours(pull), pull.number)) else {
            return Ok(None);
        };
        if !is_ours(&pull) {
            return Ok(Some(Work::in_pull(State::AbortNotOurs, pull)));
        }
        let pull = forge.pull_request(pull.number)?;
        let Some(checks) = or_warn(forge.checks(&pull), "checks", warnings)? else {
            return Ok(Some(Work::in_pull(State::ContinuePr, pull)));
        };
        let state = match checks.state() {
            _ if forge.has_conflicts(&pull)? => State::ContinuePr,
            CiState::Running => State::AbortCiRunning,
            CiState::Green if !pull.is_draft => State::MergeReady,
            CiState::Green | CiState::Red | CiState::None => State::ContinuePr,
        };
        let ci = Some(checks.state());
        let failed_checks = checks.failed.into_iter().map(|check| check.name).collect();
        Ok(Some(Work { ci, failed_checks, ..Work::in_pull(state, pull) }))
    }

    /// The branch that is checked out comes first, then local ones, then those last fetched.
    fn work_in_git(&self, issue: &Issue, base: &str) -> anyhow::Result<Work> {
        let repo = self.workspace.repo()?;
        let git = &self.workspace.policy().settings.git;
        let new = fire::branch_name(&git.branch_prefix, &self.issue, &issue.title);
        let is_its = |branch: &str| branch == new || self.owns_branch(branch);
        let current = self.workspace.layout.branch()?;
        let local = repo.refs("refs/heads/")?;
        let local = local
            .iter()
            .filter_map(|name| name.strip_prefix("refs/heads/"))
            .filter(|name| is_its(name));
        if let Some(branch) =
            local.max_by_key(|name| (Some(*name) == current.as_deref(), *name == new))
        {
            return Ok(Work::on_branch(State::ResumeBranch, branch.to_owned()));
        }
        for full_name in repo.refs("refs/remotes/")? {
            let Some(branch) = full_name.splitn(4, '/').nth(3).filter(|name| is_its(name)) else {
                continue;
            };
            let authors = repo.author_addresses(&full_name, base)?;
            let ours: Vec<_> =
                repo.config("user.email")?.into_iter().chain(git.signoff_email.clone()).collect();
            let is_ours = |author: &str| {
                ours.is_empty() || ours.iter().any(|email| email.eq_ignore_ascii_case(author))
            };
            let stranger = authors.lines().next().filter(|_| !authors.lines().any(is_ours));
            let state = if stranger.is_some() { State::AbortNotOurs } else { State::ResumeBranch };
            return Ok(Work {
                author: stranger.map(str::to_owned),
                ..Work::on_branch(state, branch.to_owned())
            });
        }
        Ok(Work::on_branch(State::Fresh, new))
    }
}

/// What a narrow token may not read becomes a warning, and the run goes on without it.
fn or_warn<T>(
    outcome: anyhow::Result<T>,
    what: &str,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Option<T>> {
    match outcome {
        Err(error) if error.is::<Forbidden>() => {
            warnings.push(format!("{what} were not looked at, since {error}"));
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn pr_title(template: &str, issue: &Issue) -> String {
    // A template that was imported from loom may still use loom's placeholders.
    let title = loom::title_template(template).replace("{issue}", issue.id.as_str());
    title.replace("{title}", &issue.title).trim_end_matches([':', ' ']).to_owned()
}
