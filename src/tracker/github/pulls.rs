//! Pull requests. firegate reads them and never changes one.

use serde::Deserialize;
use serde_json::Value;

use super::{Actor, GitHub};
use crate::model::IssueId;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub number: u64,
    pub title: String,
    pub url: String,
    pub state: PullState,
    pub is_draft: bool,
    #[serde(rename = "headRefName")]
    pub branch: String,
    #[serde(rename = "headRefOid")]
    pub head: String,
    /// The token's owner opened it.
    #[serde(rename = "viewerDidAuthor")]
    pub is_ours: bool,
    author: Option<Actor>,
    merged_by: Option<Actor>,
    /// Costly for GitHub to work out, so a list leaves it out.
    mergeable: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum PullState {
    Open,
    Merged,
    /// Closed without a merge.
    Closed,
}

impl PullRequest {
    pub fn author(&self) -> Option<String> {
        self.author.as_ref().map(|actor| actor.login.clone())
    }

    pub fn merged_by(&self) -> Option<String> {
        self.merged_by.as_ref().map(|actor| actor.login.clone())
    }

    pub fn has_conflicts(&self) -> bool {
        self.mergeable.as_deref() == Some("CONFLICTING")
    }
}

impl GitHub {
    pub fn pull_request(&self, number: u64) -> anyhow::Result<PullRequest> {
        self.client.ask("Pull", &self.about("number", number), "/repository/pullRequest")
    }

    /// All of them, since GitHub's search lags and matches loosely.
    pub fn open_pull_requests(&self) -> anyhow::Result<Vec<PullRequest>> {
        self.client.list("OpenPulls", self.here(), "/repository/pullRequests")
    }

    /// The addresses of the pull requests that close a GitHub issue. They may be in other
    /// repositories.
    pub fn pull_requests_closing(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        let pointer = "/repository/issue/closedByPullRequestsReferences";
        let pulls: Vec<Value> = self.client.list("ClosingPulls", self.about_issue(id)?, pointer)?;
        Ok(pulls.iter().filter_map(|pull| pull["url"].as_str()).map(str::to_owned).collect())
    }
}
