//! GitHub as a forge.

use serde::Deserialize;
use serde_json::Value;

use super::{Actor, GitHub};
use crate::http::{Request, encode};
use crate::model::Timestamp;
use crate::tracker::forge::{Account, Checks, Forge, PullRequest, PullState, Remark};
use crate::tracker::service::if_found;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullNode {
    number: u64,
    title: String,
    url: String,
    state: String,
    is_draft: bool,
    head_ref_name: String,
    head_ref_oid: String,
    created_at: Timestamp,
    author: Option<Actor>,
    // A list leaves out the rest, which is long or costly for GitHub to work out.
    body: Option<String>,
    merged_by: Option<Actor>,
    mergeable: Option<String>,
    /// GitHub allows no more labels than one page holds.
    #[serde(default)]
    labels: Value,
}

#[derive(Deserialize)]
struct RemarkNode {
    body: String,
    author: Option<Actor>,
    editor: Option<Actor>,
}

impl From<PullNode> for PullRequest {
    fn from(node: PullNode) -> Self {
        let labels = node.labels["nodes"].as_array().into_iter().flatten();
        Self {
            number: node.number,
            title: node.title,
            body: node.body.unwrap_or_default(),
            url: node.url,
            state: match node.state.as_str() {
                "MERGED" => PullState::Merged,
                "CLOSED" => PullState::Closed,
                _ => PullState::Open,
            },
            is_draft: node.is_draft,
            branch: node.head_ref_name,
            head: node.head_ref_oid,
            head_repository: None,
            labels: labels.filter_map(|label| Some(label["name"].as_str()?.to_owned())).collect(),
            opened_at: node.created_at,
            author: node.author.map(Account::from),
            merged_by: node.merged_by.map(Account::from),
            is_conflicting: node.mergeable.as_deref() == Some("CONFLICTING"),
        }
    }
}

impl Forge for GitHub {
    fn repository(&self) -> &str {
        &self.repository
    }

    fn pull_request(&self, number: u64) -> anyhow::Result<PullRequest> {
        let variables = self.about("number", number);
        Ok(self.client.ask::<PullNode>("Pull", &variables, "/repository/pullRequest")?.into())
    }

    fn open_pull_requests(&self) -> anyhow::Result<Vec<PullRequest>> {
        let nodes: Vec<PullNode> =
            self.client.list("OpenPulls", self.here(), "/repository/pullRequests")?;
        Ok(nodes.into_iter().map(PullRequest::from).collect())
    }

    fn own_id(&self) -> anyhow::Result<String> {
        self.client.ask("Whoami", &self.here(), "/viewer/login")
    }

    fn checks(&self, pull: &PullRequest) -> anyhow::Result<Checks> {
        self.checks_with_required(pull)
    }

    /// Whoever may push can edit anybody's comment, and an agent's app may push.
    fn remarks(&self, number: u64) -> anyhow::Result<Vec<Remark>> {
        let variables = self.about("number", number);
        let nodes: Vec<RemarkNode> =
            self.client.list("Remarks", variables, "/repository/pullRequest/comments")?;
        let remark = |node: RemarkNode| {
            let author = Account::from(node.author?);
            let is_authors = node.editor.is_none_or(|editor| Account::from(editor) == author);
            is_authors.then_some(Remark { author, body: node.body })
        };
        Ok(nodes.into_iter().filter_map(remark).collect())
    }

    /// By REST, since GraphQL lists collaborators only to a token that may push itself.
    fn is_writer(&self, account: &Account) -> anyhow::Result<bool> {
        let root = self.client.url.trim_end_matches("/graphql");
        let version = if root.ends_with("/api") { "/v3" } else { "" };
        let login = encode(&account.login);
        let url =
            format!("{root}{version}/repos/{}/collaborators/{login}/permission", self.repository);
        let request = Request::get(url).needs("the permission Metadata (read)");
        let answer: Value = if_found(self.client.http.ask(&request))?.unwrap_or_default();
        Ok(matches!(answer["permission"].as_str(), Some("admin" | "write")))
    }

    fn check_access(&self) -> anyhow::Result<String> {
        let login = self.own_id()?;
        let heads: Value = self.client.ask("Heads", &self.here(), "/repository")?;
        for pointer in ["/pullRequests/nodes/0/headRefOid", "/defaultBranchRef/target/oid"] {
            if let Some(commit) = heads.pointer(pointer).and_then(Value::as_str) {
                self.checks_on(commit)?;
            }
        }
        Ok(format!("GitHub repository {}, as {login}", self.repository))
    }
}
