//! The job that Bitbucket Pipelines describes in the variables of a pull request pipeline.

use anyhow::Context;

use super::job::{Job, Lacking, Proposal, required};
use crate::git::Repo;
use crate::os::variable;
use crate::policy::settings::ForgeKind;

const FULL_CLONE: &str = "clone: {depth: full}";

/// Bitbucket merges the target into the checkout before a step runs. That merge is not used: the
/// head is the author's own commit.
pub(super) fn job(repo: &Repo) -> anyhow::Result<Job> {
    let target_branch = required("BITBUCKET_PR_DESTINATION_BRANCH")?;
    let tip = format!("refs/remotes/origin/{target_branch}");
    // These variables may hold only the first 12 digits of a commit.
    let commit_in = |name| variable(name).map_or(Ok(None), |digits| repo.complete(&digits));
    let base = commit_in("BITBUCKET_PR_DESTINATION_COMMIT")?.or(repo.resolve(&tip)?);
    let base = base.with_context(|| {
        format!(
            "this clone lacks the base of the pull request: run `git fetch origin \
             +refs/heads/{target_branch}:{tip}`, and set `{FULL_CLONE}`"
        )
    })?;
    let head = commit_in("BITBUCKET_COMMIT")?
        .context("this clone lacks BITBUCKET_COMMIT: run the check in the pipeline's own clone")?;
    // No variable names the default branch. If the clone does not either, none counts as it.
    let default = repo.full_ref("refs/remotes/origin/HEAD")?.unwrap_or_default();
    Ok(Job {
        forge: ForgeKind::Bitbucket,
        number: required("BITBUCKET_PR_ID")?.parse().context("BITBUCKET_PR_ID holds no number")?,
        target_branch,
        default_branch: Some(default.trim_start_matches("refs/remotes/origin/").to_owned()),
        base,
        base_may_lag: true,
        head,
        trial_merge: None,
        proposal: Proposal {
            branch: variable("BITBUCKET_BRANCH").unwrap_or_default(),
            repository: variable("BITBUCKET_REPO_FULL_NAME"),
            ..Proposal::default()
        },
        starter: variable("BITBUCKET_STEP_TRIGGERER_UUID"),
        lacking: Lacking::Most,
        full_clone: FULL_CLONE,
    })
}
