//! `pre-receive`: what a server refuses from anyone. Merges must land, so a protected branch may move forward.

use anyhow::{Context, bail};

use super::Objections;
use super::push::{Update, commits};
use crate::gate::Workspace;
use crate::gate::changes::check::policy_at;
use crate::gate::changes::commits::secrets_in;
use crate::git::{Layout, Oid, Repo};
use crate::model::{Act, Finding, Verdict};
use crate::policy::AppliesTo;

/// `input` has a line for each ref: `OLD-ID NEW-ID REF`.
pub fn pre_receive(input: &str) -> anyhow::Result<Option<String>> {
    let updates = input
        .lines()
        .filter(|line| !line.is_empty())
        .map(parse)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let layout = Layout::from_environment()?.map_or_else(Workspace::layout_here, Ok)?;
    let default_branch = layout.branch()?;
    let name = default_branch.as_deref().unwrap_or("HEAD");
    let repo = Repo::open(&layout)?;
    let policy = policy_at(&repo, repo.head()?, name, None).context(
        "the server's policy is broken, and an administrator must move its default branch to a mended commit",
    )?;
    let workspace = Workspace::with(layout, None, policy)?;

    let mut objections = Objections::default();
    for update in &updates {
        let Some(branch) = update.branch() else { continue };
        if workspace.policy.protects(branch, || default_branch.clone()) {
            objections.others.extend(judge_protected(&workspace, &repo, update, branch)?);
        }
        // Once there, a broken config would refuse every push, its own repair included.
        if branch == name
            && let Err(fault) = policy_at(&repo, update.new, name, None)
        {
            objections.others.push(Finding::new(
                Verdict::Deny,
                "broken-config",
                branch,
                format!("{fault:#}"),
            ));
        }
    }
    let tips = commits(&repo, updates.iter().filter_map(|update| update.new))?;
    objections.files = secrets_in(&workspace, &tips, &repo.tips("refs/")?)?;
    Ok(objections.conclude(&workspace, "pre-receive", "push"))
}

fn judge_protected(
    workspace: &Workspace,
    repo: &Repo,
    update: &Update,
    branch: &str,
) -> anyhow::Result<Option<Finding>> {
    let message = match update.new {
        None => "This branch cannot be deleted.",
        Some(_) if update.is_forced(repo)? => {
            "This branch cannot lose commits. Merge it into your work, and push that."
        }
        Some(_) => return Ok(None),
    };
    let finding = workspace.policy.on_act(Act::ProtectedPush, AppliesTo::Everyone, branch);
    Ok(finding.map(|finding| Finding { message: message.into(), ..finding }))
}

fn parse(line: &str) -> anyhow::Result<Update<'_>> {
    let [old, new, name] = line.split(' ').collect::<Vec<_>>()[..] else {
        bail!(
            "{line:?} is not a line that git gives a pre-receive hook: pass the hook's stdin on unchanged"
        );
    };
    Ok(Update { name, old: Oid::parse_or_null(old)?, new: Oid::parse_or_null(new)? })
}
