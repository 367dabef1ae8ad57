//! What every tracker offers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::model::{IssueId, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Issue {
    pub id: IssueId,
    /// Empty if it has none.
    pub title: String,
    /// The description, as Markdown with `\n` line ends and no front matter.
    pub text: String,
    pub state: IssueState,
    /// Where it was read: a path from the repository's root, or a web address.
    pub origin: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum IssueState {
    Open,
    Done,
    /// Closed without the work: not planned, or a duplicate.
    Cancelled,
}

/// An issue that must be finished before another may start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blocker {
    /// One in another repository is spelled `owner.repository.7`.
    pub id: IssueId,
    /// One that the tracker does not have counts as open.
    pub state: IssueState,
}

#[derive(Debug, Clone)]
pub struct Child {
    pub issue: Issue,
    pub blockers: Vec<Blocker>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    /// The key that it was posted with, if any.
    pub key: Option<String>,
    pub author: Option<String>,
    pub created_at: Timestamp,
    pub edited_at: Option<Timestamp>,
    pub body: String,
}

/// The error for an issue that the tracker does not have. It holds the message.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoSuchIssue(pub String);

/// Label names match in any letter case. Every write is safe to repeat.
pub trait Tracker {
    /// Fails with [`NoSuchIssue`] if there is none.
    fn issue(&self, id: &IssueId) -> anyhow::Result<Issue>;

    /// The direct children of an epic, each with its text and blockers.
    fn children(&self, epic: &IssueId) -> anyhow::Result<Vec<Child>>;

    fn blockers(&self, id: &IssueId) -> anyhow::Result<Vec<Blocker>>;

    /// When the description was last edited; `None` if it never was, or the tracker keeps no
    /// history.
    fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>>;

    fn labels(&self, id: &IssueId) -> anyhow::Result<Vec<String>>;

    /// When the label was last applied, if the tracker can tell.
    fn labelled_at(&self, id: &IssueId, label: &str) -> anyhow::Result<Option<Timestamp>>;

    /// Every issue that carries the label.
    fn labelled(&self, label: &str) -> anyhow::Result<Vec<IssueId>>;

    /// Applies a label, and creates it first if need be.
    fn add_label(&self, id: &IssueId, label: &str) -> anyhow::Result<()>;

    /// Takes off those of the labels that the issue carries, and returns them.
    fn remove_labels(&self, id: &IssueId, labels: &[&str]) -> anyhow::Result<Vec<String>>;

    /// Whether a person could pick the label in the tracker.
    fn label_exists(&self, label: &str) -> anyhow::Result<bool>;

    fn create_label(&self, label: &str) -> anyhow::Result<()>;

    /// Oldest first.
    fn comments(&self, id: &IssueId) -> anyhow::Result<Vec<Comment>>;

    /// Posts a comment unless one with this key is there already, and returns a link to it.
    fn comment(&self, id: &IssueId, key: Uuid, body: &str) -> anyhow::Result<String>;

    /// The addresses of the pull requests that will close the issue, where the tracker knows them.
    fn closing_pull_requests(&self, _: &IssueId) -> anyhow::Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Fails if the token lacks what the pipeline needs. Says which tracker this is, and as whom.
    fn check_access(&self) -> anyhow::Result<String>;

    fn find(&self, id: &IssueId) -> anyhow::Result<Option<Issue>> {
        match self.issue(id) {
            Err(error) if error.is::<NoSuchIssue>() => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}
