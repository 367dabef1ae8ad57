//! The job that GitLab describes in the variables of a merge request pipeline.

use anyhow::Context;

use super::job::{Job, Lacking, Proposal, required};
use crate::os::variable;
use crate::policy::settings::ForgeKind;

pub(super) fn job() -> anyhow::Result<Option<Job>> {
    let of_request = |name: &str| variable(&format!("CI_MERGE_REQUEST_{name}"));
    let Some(number) =
        of_request("IID").filter(|_| variable("GITLAB_CI").as_deref() == Some("true"))
    else {
        return Ok(None);
    };
    // Only pipelines on a merged result, merge trains among them, have a target commit.
    let target = of_request("TARGET_BRANCH_SHA");
    // In a fork's pipeline, `origin` is the author's own repository.
    let base_may_lag = target.is_none()
        && of_request("PROJECT_ID").is_none_or(|id| variable("CI_PROJECT_ID") == Some(id));
    let head = required("CI_COMMIT_SHA")?;
    let mut body = of_request("DESCRIPTION").unwrap_or_default();
    if of_request("DESCRIPTION_IS_TRUNCATED").as_deref() == Some("true") {
        // A description that was cut short may end in #12 where it said #123.
        body.truncate(body.rfind(char::is_whitespace).unwrap_or(0));
    }
    Ok(Some(Job {
        forge: ForgeKind::GitLab,
        number: number.parse().context("CI_MERGE_REQUEST_IID holds no number")?,
        target_branch: of_request("TARGET_BRANCH_NAME").unwrap_or("the target branch".into()),
        default_branch: variable("CI_DEFAULT_BRANCH"),
        base: target.map_or_else(|| required("CI_MERGE_REQUEST_DIFF_BASE_SHA"), Ok)?.parse()?,
        base_may_lag,
        head: head.parse()?,
        trial_merge: of_request("SOURCE_BRANCH_SHA")
            .map(|source| source.parse())
            .transpose()?
            .map(|source| (head, source)),
        proposal: Proposal {
            branch: of_request("SOURCE_BRANCH_NAME").unwrap_or_default(),
            title: of_request("TITLE").unwrap_or_default(),
            body,
            labels: of_request("LABELS")
                .iter()
                .flat_map(|labels| labels.split(','))
                .map(str::to_owned)
                .collect(),
            // GITLAB_USER_LOGIN is whoever started the job, so a retry would lend their exemption
            // to anyone.
            author: None,
            opened_at: None,
            repository: of_request("PROJECT_PATH"),
        },
        // Anybody can start a pipeline in a fork of their own.
        starter: variable("GITLAB_USER_ID").filter(|_| {
            of_request("PROJECT_ID").is_some_and(|id| variable("CI_PROJECT_ID") == Some(id))
        }),
        lacking: Lacking::Opening,
        full_clone: "GIT_DEPTH: 0",
    }))
}
