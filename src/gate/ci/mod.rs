//! `diff-verify` as a pull-request check.
//!
//! The author of a change controls its commits, its branch name, its title and its description. Those
//! only ever name an issue: the scope comes from the tracker, and the policy from the base commit.

mod anchors;
mod github;
mod gitlab;
mod issue;
mod job;
mod mentions;

pub use anchors::first_changed_lines;
use anyhow::bail;
use issue::{Choice, Issues};
use job::Job;
use schemars::JsonSchema;
use serde::Serialize;

use super::Workspace;
use super::changes::check::{self, Description, Outcome, Request, config_at, described, policy_at};
use super::changes::{Base, Target, verify_from};
use crate::config;
use crate::git::{Layout, Repo};
use crate::model::Timestamp;
use crate::policy::Policy;
use crate::store::Store;
use crate::tracker::Issue;

/// What a CI job adds to the verdicts.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PullCheck {
    /// The number of the pull request or merge request.
    pub number: u64,
    /// When the issue was last edited, if that was after the pull request opened.
    pub issue_edited_at: Option<Timestamp>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// Judges a diff: as the pull request's check in a CI job, else as on a developer's machine.
pub fn check(layout: Layout, request: Request) -> anyhow::Result<(Outcome, Option<PullCheck>)> {
    let Some(job) = job_for(&layout, &request)? else {
        return Ok((check_outside_job(layout, request)?, None));
    };
    let mut pull = PullCheck { number: job.number, issue_edited_at: None, notes: Vec::new() };
    let outcome =
        check_pull(Workspace::with(layout, None, Policy::default())?, job, request, &mut pull)?;
    Ok((outcome, Some(pull)))
}

/// Where nothing else gives a scope, naming the issue and the base does, as on other CI services.
fn check_outside_job(layout: Layout, request: Request) -> anyhow::Result<Outcome> {
    let store = Store::of(&layout)?;
    let is_named = request.description.is_none() && store.fire(&layout)?.is_none();
    let Some((id, base)) = request.issue.as_ref().zip(request.base.as_deref()).filter(|_| is_named)
    else {
        return check::check(layout, request);
    };
    let mut workspace = Workspace::with(layout.clone(), None, Policy::default())?;
    let base = Base::of(&workspace, Some(base))?;
    workspace.policy = policy_at(workspace.repo()?, base.commit(), &base.name, Some(&store))?;
    let needs_scope = workspace.profile()?.needs_scope() && !request.optional;
    let issue = if needs_scope { Issues::at(&workspace, &base)?.find(id)? } else { None };
    match issue {
        Some(Choice::One(issue)) => held_to(&workspace, base, issue, request),
        Some(Choice::None(why) | Choice::Unusable(why)) => Ok(Outcome::NoScope(why)),
        None => check::check(layout, request),
    }
}

fn held_to(
    workspace: &Workspace,
    base: Base,
    issue: Issue,
    request: Request,
) -> anyhow::Result<Outcome> {
    let description = Some(Description { origin: issue.origin, text: issue.text });
    described(workspace, base, Request { issue: Some(issue.id), description, ..request })
}

/// The job whose pull request is meant. A job's variables also reach calls that mean something else:
/// those of an agent at work in it, or of a test on a repository of its own.
fn job_for(layout: &Layout, request: &Request) -> anyhow::Result<Option<Job>> {
    let Some(job) = Job::detect().transpose() else { return Ok(None) };
    let is_armed = Store::of(layout)?.fire(layout)?.is_some();
    let (has_base, has_text) = (request.base.is_some(), request.description.is_some());
    let has_arguments =
        has_base || has_text || request.issue.is_some() || request.target != Target::Head;
    let is_committed = matches!(request.target, Target::Head | Target::Commit(_));
    if !is_committed || is_armed && has_arguments || has_base && has_text {
        return Ok(None);
    }
    let can_do_without = is_armed || has_text || request.optional;
    match job {
        Ok(job) if (can_do_without || has_base) && !job.is_about(&Repo::open(layout)?) => Ok(None),
        Ok(job) if is_armed && !job.is_checked_out(&Repo::open(layout)?)? => Ok(None),
        Err(_) if can_do_without => Ok(None),
        job => job.map(Some),
    }
}

fn check_pull(
    mut workspace: Workspace,
    job: Job,
    request: Request,
    pull: &mut PullCheck,
) -> anyhow::Result<Outcome> {
    let (base, target) = job.range(workspace.repo()?, &request)?;
    match base_policy(&workspace, &base, job.lands_on_default() && request.base.is_none(), pull) {
        Ok(policy) => workspace.policy = policy,
        Err(fault) => return check_repair(workspace, job, base, target, fault, pull),
    }
    let request = Request { target, ..request };
    if request.description.is_some() {
        return described(&workspace, base, request);
    }
    let secrets_only = |base, target| {
        verify_from(&workspace, &workspace.judge(), base, target).map(Outcome::SecretsOnly)
    };
    let proposal = job.proposal(&workspace, &mut pull.notes)?;
    if let Some(why) = proposal.exemption(&workspace.policy).filter(|_| request.issue.is_none()) {
        pull.notes.push(why);
        return secrets_only(base, request.target);
    }
    let issues = Issues::at(&workspace, &base)?;
    let issue = match issues.choose(request.issue.as_ref(), &proposal)? {
        Choice::One(issue) => issue,
        Choice::None(_) if request.optional => return secrets_only(base, request.target),
        Choice::None(why) | Choice::Unusable(why) => {
            let label = &workspace.policy.settings.labels.no_scope;
            return Ok(Outcome::NoScope(format!(
                "{why}\nFor a change with no scope, a person adds the label `{label}`."
            )));
        }
    };
    if let Some(opened_at) = proposal.opened_at
        && let Some(edited_at) =
            issues.edited_at(&issue.id)?.filter(|edited_at| *edited_at > opened_at)
    {
        pull.issue_edited_at = Some(edited_at);
        pull.notes.push(format!(
            "{} was edited after the pull request opened, at {edited_at}: check that its scope is still the agreed one",
            issue.id
        ));
    }
    held_to(&workspace, base, issue, request)
}

/// A broken config on the base fails every pull request but the one that mends it, which a person labels.
fn check_repair(
    mut workspace: Workspace,
    job: Job,
    base: Base,
    target: Target,
    fault: anyhow::Error,
    pull: &mut PullCheck,
) -> anyhow::Result<Outcome> {
    workspace.policy = config::load(None, None)?;
    let repo = workspace.repo()?;
    let head =
        if let Target::Commit(revision) = &target { repo.resolve(revision)? } else { repo.head()? };
    let is_mended = head.is_some() && config_at(repo, head, "the head").is_ok();
    if !is_mended
        || job.proposal(&workspace, &mut pull.notes)?.exemption(&workspace.policy).is_none()
    {
        let label = &workspace.policy.settings.labels.no_scope;
        bail!("{fault:#}\nA person mends it in a pull request with the label `{label}`.");
    }
    pull.notes
        .push(format!("this mends the base's config, so the built-in rules were used ({fault:#})"));
    verify_from(&workspace, &workspace.judge(), base, target).map(Outcome::SecretsOnly)
}

/// A merge into the default branch stands in for `firegate trust`. Any other base may be a branch that the
/// change's author pushed, so it does not get to say where a token goes.
fn base_policy(
    workspace: &Workspace,
    base: &Base,
    is_default: bool,
    pull: &mut PullCheck,
) -> anyhow::Result<Policy> {
    let project = config_at(workspace.repo()?, base.commit(), &base.name)?;
    let mut policy = config::merge(config::user_source()?.as_ref(), project.as_ref(), is_default)?;
    let ignored = policy.untrusted.drain(..).filter(|key| key.starts_with("tracker"));
    pull.notes.extend(
        ignored.map(|key| format!("`{key}` is ignored, since the base is not the default branch")),
    );
    Ok(policy)
}
