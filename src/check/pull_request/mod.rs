//! `diff-verify` as a pull-request check.
//!
//! The author of a change controls its commits, its branch name, its title and its description.
//! Those only ever name an issue: the scope comes from the tracker, the policy from the base
//! commit, and anything wider from a person's comment.

mod anchors;
mod bitbucket;
mod comments;
mod github;
mod gitlab;
mod issue;
mod job;
mod pull_check;
mod widening;

pub use anchors::first_changed_lines;
use anyhow::bail;
use issue::{Choice, Issues};
use job::Job;
pub use pull_check::{PullCheck, Widening};
pub(super) use widening::weigh;

use super::basis::{Resolution, config_at};
use super::{Basis, Description, Request};
use crate::config;
use crate::diff::{Base, Target};
use crate::fire::Workspace;
use crate::model::IssueId;
use crate::os::variable;
use crate::policy::Policy;
use crate::tracker::Issue;

/// What the pull request of this CI job is held to; `None` outside such a job.
pub(super) fn resolve<'a>(
    workspace: &'a Workspace,
    request: &Request,
) -> anyhow::Result<Option<(Resolution<'a>, PullCheck)>> {
    let Some(job) = job_for(workspace, request)? else { return Ok(None) };
    let mut pull = PullCheck::at(job.address());
    let (base, target) = job.range(workspace.repo()?, request)?;
    let is_default = job.lands_on_default() && request.base.is_none();
    let request = Request { target, ..request.clone() };
    let resolution = match base_policy(workspace, &base, is_default, &mut pull) {
        Ok(policy) => {
            find_scope(Basis::committed(workspace, base, policy), job, &request, &mut pull)?
        }
        Err(fault) => {
            let basis = Basis::committed(workspace, base, config::load(None, None)?);
            allow_repair(basis, job, request.target, &fault, &mut pull)?
        }
    };
    Ok(Some((resolution, pull)))
}

/// Holds the diff to the issue `id`; `None` if the tracker does not have it.
pub(super) fn held_to_named<'a>(
    basis: Basis<'a>,
    id: &IssueId,
    request: &Request,
) -> anyhow::Result<Option<Resolution<'a>>> {
    let choice = Issues::at(&basis)?.find(id)?;
    match choice {
        Some(Choice::One(issue)) => held_to(basis, issue, request).map(Some),
        Some(Choice::None(why) | Choice::Unusable(why)) => Ok(Some(Resolution::NoScope(why))),
        None => Ok(None),
    }
}

fn held_to<'a>(
    basis: Basis<'a>,
    issue: Issue,
    request: &Request,
) -> anyhow::Result<Resolution<'a>> {
    let description = Description { origin: issue.origin, text: issue.text };
    basis.described(&description, &Request { issue: Some(issue.id), ..request.clone() })
}

fn find_scope<'a>(
    basis: Basis<'a>,
    job: Job,
    request: &Request,
    pull: &mut PullCheck,
) -> anyhow::Result<Resolution<'a>> {
    if let Some(description) = &request.description {
        return basis.described(description, request);
    }
    let proposal = job.full_proposal(&basis, &mut pull.notes)?;
    if let Some(why) = proposal.exemption(basis.policy()).filter(|_| request.issue.is_none()) {
        pull.notes.push(why);
        return Ok(basis.on(request.target.clone()));
    }
    let issues = Issues::at(&basis)?;
    let issue = match issues.choose(request.issue.as_ref(), &proposal)? {
        Choice::One(issue) => issue,
        Choice::None(_) if request.optional => return Ok(basis.on(request.target.clone())),
        Choice::None(why) => {
            let start = "While a team is starting out, `--optional` (the Action's input \
                         `optional`) passes pull requests that name no issue.";
            return Ok(Resolution::NoScope(format!(
                "{why}\n{}\n{start}",
                job.way_out(basis.policy())
            )));
        }
        Choice::Unusable(why) => {
            return Ok(Resolution::NoScope(format!("{why}\n{}", job.way_out(basis.policy()))));
        }
    };
    if let Some(opened_at) = proposal.opened_at
        && let Some(edited_at) =
            issues.edited_at(&issue.id)?.filter(|edited_at| *edited_at > opened_at)
    {
        pull.issue_edited_at = Some(edited_at);
        pull.notes.push(format!(
            "{} was edited after the pull request opened, at {edited_at}: check that its scope is \
             still the agreed one",
            issue.id
        ));
    }
    held_to(basis, issue, request)
}

/// A broken config on the base fails every pull request but the one that mends it, which a person
/// labels.
fn allow_repair<'a>(
    basis: Basis<'a>,
    job: Job,
    target: Target,
    fault: &anyhow::Error,
    pull: &mut PullCheck,
) -> anyhow::Result<Resolution<'a>> {
    let repo = basis.workspace().repo()?;
    let head =
        if let Target::Commit(revision) = &target { repo.resolve(revision)? } else { repo.head()? };
    let is_mended = head.is_some() && config_at(repo, head, "the head").is_ok();
    if !is_mended || job.full_proposal(&basis, &mut pull.notes)?.exemption(basis.policy()).is_none()
    {
        bail!(
            "{fault:#}\nIt is mended in a pull request with no scope. {}",
            job.way_out(basis.policy())
        );
    }
    pull.notes
        .push(format!("this mends the base's config, so the built-in rules were used ({fault:#})"));
    Ok(basis.on(target))
}

/// The job whose pull request is meant. A job's variables also reach calls that mean something
/// else: those of an agent at work in it, or of a test on a repository of its own.
fn job_for(workspace: &Workspace, request: &Request) -> anyhow::Result<Option<Job>> {
    let on_bitbucket = || variable("BITBUCKET_PR_ID").map(|_| bitbucket::job(workspace.repo()?));
    let detected =
        github::job().transpose().or_else(|| gitlab::job().transpose()).or_else(on_bitbucket);
    let Some(job) = detected else { return Ok(None) };
    let is_armed = workspace.fire.is_some();
    let has_base = request.base.is_some();
    let has_text = request.description.is_some();
    let has_arguments =
        has_base || has_text || request.issue.is_some() || request.target != Target::Head;
    let is_committed = matches!(request.target, Target::Head | Target::Commit(_));
    if !is_committed || is_armed && has_arguments || has_base && has_text {
        return Ok(None);
    }
    let can_do_without = is_armed || has_text || request.optional;
    match job {
        Ok(job) if (can_do_without || has_base) && !job.is_about(workspace.repo()?) => Ok(None),
        Ok(job) if is_armed && !job.is_checked_out(workspace.repo()?)? => Ok(None),
        Err(_) if can_do_without => Ok(None),
        job => job.map(Some),
    }
}

/// A merge into the default branch stands in for `firegate trust`. Any other base may be a branch
/// that the change's author pushed, so it does not get to say where a token goes.
fn base_policy(
    workspace: &Workspace,
    base: &Base,
    is_default: bool,
    pull: &mut PullCheck,
) -> anyhow::Result<Policy> {
    let project = config_at(workspace.repo()?, base.commit(), &base.name)?;
    let mut policy = config::merge(config::user_source()?.as_ref(), project.as_ref(), is_default)?;
    let ignored = policy
        .untrusted
        .drain(..)
        .filter(|key| key.starts_with("tracker") || key.starts_with("forge"));
    pull.notes.extend(
        ignored.map(|key| format!("`{key}` is ignored, since the base is not the default branch")),
    );
    Ok(policy)
}
