//! The job that GitHub Actions describes in its variables and its event file.

use std::fs;

use anyhow::Context;
use serde::Deserialize;

use super::job::{Job, Lacking, Proposal, required};
use crate::git::Oid;
use crate::model::{Timestamp, text};
use crate::os::variable;
use crate::policy::settings::ForgeKind;

const FULL_CLONE: &str = "fetch-depth: 0";

#[derive(Deserialize)]
struct Event {
    pull_request: Option<PullRequest>,
    merge_group: Option<MergeGroup>,
    repository: Option<Repository>,
}

#[derive(Deserialize)]
struct Repository {
    default_branch: Option<String>,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
    title: String,
    body: Option<String>,
    #[serde(default)]
    labels: Vec<Label>,
    user: Option<User>,
    created_at: Option<Timestamp>,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Branch {
    sha: Oid,
    #[serde(rename = "ref")]
    name: String,
}

#[derive(Deserialize)]
struct MergeGroup {
    /// The entry ahead in the queue, or else the target branch.
    base_sha: Oid,
    base_ref: String,
    head_sha: Oid,
    /// `refs/heads/gh-readonly-queue/BRANCH/pr-NUMBER-COMMIT`.
    head_ref: String,
    head_commit: Option<Commit>,
}

#[derive(Deserialize)]
struct Commit {
    message: String,
}

pub(super) fn job() -> anyhow::Result<Option<Job>> {
    let name = variable("GITHUB_EVENT_NAME")
        .filter(|_| variable("GITHUB_ACTIONS").as_deref() == Some("true"));
    let Some(name) = name.filter(|name| name.starts_with("pull_request") || name == "merge_group")
    else {
        return Ok(None);
    };
    let file = required("GITHUB_EVENT_PATH")?;
    let read = || {
        let event: Event = serde_json::from_str(text::without_bom(&fs::read_to_string(&file)?))?;
        let default_branch = event.repository.and_then(|repository| repository.default_branch);
        match (event.pull_request, event.merge_group) {
            (Some(pull), _) => Ok(pull.job(default_branch)),
            (None, group) => group.context("it holds no pull request")?.job(default_branch),
        }
    };
    read().map(Some).with_context(|| {
        format!("cannot read the {name} event in {file}, which GITHUB_EVENT_PATH names")
    })
}

impl PullRequest {
    fn job(self, default_branch: Option<String>) -> Job {
        Job {
            forge: ForgeKind::GitHub,
            number: self.number,
            target_branch: self.base.name,
            default_branch,
            base: self.base.sha,
            base_may_lag: true,
            head: self.head.sha,
            trial_merge: Some((variable("GITHUB_SHA").unwrap_or("HEAD".into()), self.head.sha)),
            proposal: Proposal {
                branch: self.head.name,
                title: self.title,
                body: self.body.unwrap_or_default(),
                labels: self.labels.into_iter().map(|label| label.name).collect(),
                author: self.user.map(|user| user.login),
                opened_at: self.created_at,
                repository: variable("GITHUB_REPOSITORY"),
            },
            starter: None,
            lacking: Lacking::Nothing,
            full_clone: FULL_CLONE,
        }
    }
}

impl MergeGroup {
    fn job(self, default_branch: Option<String>) -> anyhow::Result<Job> {
        let number = self
            .head_ref
            .rsplit_once("/pr-")
            .and_then(|(_, entry)| entry.split('-').next()?.parse().ok());
        let number =
            number.with_context(|| format!("{:?} names no pull request", self.head_ref))?;
        Ok(Job {
            forge: ForgeKind::GitHub,
            number,
            target_branch: self
                .base_ref
                .strip_prefix("refs/heads/")
                .unwrap_or(&self.base_ref)
                .to_owned(),
            default_branch,
            base: self.base_sha,
            base_may_lag: false,
            head: self.head_sha,
            trial_merge: None,
            proposal: from_message(
                number,
                &self.head_commit.map(|commit| commit.message).unwrap_or_default(),
            ),
            starter: None,
            lacking: Lacking::Most,
            full_clone: FULL_CLONE,
        })
    }
}

/// Reads the message that GitHub gives a merge or a squash.
fn from_message(number: u64, message: &str) -> Proposal {
    let mut lines = message.lines().filter(|line| !line.is_empty()).peekable();
    let opening = format!("Merge pull request #{number} from ");
    let branch =
        lines.next_if(|line| line.starts_with(&opening)).and_then(|line| line.split_once('/'));
    let title = lines.next().unwrap_or_default();
    Proposal {
        branch: branch.map_or("", |(_, branch)| branch).to_owned(),
        title: title.strip_suffix(&format!(" (#{number})")).unwrap_or(title).to_owned(),
        body: lines.collect::<Vec<_>>().join("\n"),
        repository: variable("GITHUB_REPOSITORY"),
        ..Proposal::default()
    }
}
