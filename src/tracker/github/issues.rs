//! GitHub Issues as a tracker.

use anyhow::{anyhow, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Actor, GitHub, variables_of};
use crate::http::send_once;
use crate::model::text::tidy;
use crate::model::{IssueId, Timestamp};
use crate::tracker::graphql::{NoSuchField, Page};
use crate::tracker::interface::{Blocker, Child, Comment, Issue, IssueState, Tracker};
use crate::tracker::service::{
    LABEL_COLOR, is_among, number_of, numbered_id, or_no_such_issue, split_key, with_key,
};

const MAX_COMMENT_LENGTH: usize = 65_000;

#[derive(Deserialize)]
struct Label {
    id: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Brief {
    number: u64,
    state: String,
    state_reason: Option<String>,
    repository: Repository,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    name_with_owner: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IssueNode {
    #[serde(flatten)]
    brief: Brief,
    id: String,
    title: String,
    body: String,
    url: String,
    last_edited_at: Option<Timestamp>,
    blocked_by: Option<Page<Brief>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Labelling {
    created_at: Timestamp,
    label: Label,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommentNode {
    body: String,
    url: String,
    created_at: Timestamp,
    last_edited_at: Option<Timestamp>,
    viewer_did_author: bool,
    author: Option<Actor>,
}

impl CommentNode {
    fn body_and_key(&self) -> (&str, Option<&str>) {
        split_key(&self.body, self.viewer_did_author)
    }
}

impl Brief {
    /// Its number, with its repository's name where that is not `home`.
    fn blocker(&self, home: &str) -> anyhow::Result<Blocker> {
        let id = numbered_id(&self.number.to_string(), &self.repository.name_with_owner, home)?;
        let state = match (self.state.as_str(), self.state_reason.as_deref()) {
            ("CLOSED", Some("NOT_PLANNED" | "DUPLICATE")) => IssueState::Cancelled,
            ("CLOSED", _) => IssueState::Done,
            _ => IssueState::Open,
        };
        Ok(Blocker { id, state })
    }
}

impl IssueNode {
    fn into_issue(self, home: &str) -> anyhow::Result<Issue> {
        let Blocker { id, state } = self.brief.blocker(home)?;
        Ok(Issue { id, state, title: self.title, text: tidy(&self.body), origin: self.url })
    }
}

impl GitHub {
    fn about_issue(&self, id: &IssueId) -> anyhow::Result<Value> {
        Ok(self.about("number", number_of(id, "GitHub")?))
    }

    /// Enterprise Server before 3.19 has no such relation, so nothing is blocked there.
    fn blockers_of(&self, issue: &Brief) -> anyhow::Result<Vec<Brief>> {
        let mut variables = variables_of(&issue.repository.name_with_owner);
        variables["number"] = issue.number.into();
        match self.client.list("Blockers", variables, "/repository/issue/blockedBy") {
            Err(error) if error.is::<NoSuchField>() => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    fn node(&self, id: &IssueId) -> anyhow::Result<IssueNode> {
        or_no_such_issue(id, self.client.ask("Issue", &self.about_issue(id)?, "/repository/issue"))
    }

    fn list_of<T: DeserializeOwned>(
        &self,
        id: &IssueId,
        operation: &str,
        field: &str,
    ) -> anyhow::Result<Vec<T>> {
        or_no_such_issue(
            id,
            self.client.list(
                operation,
                self.about_issue(id)?,
                &format!("/repository/issue/{field}"),
            ),
        )
    }

    fn label_id(&self, label: &str) -> anyhow::Result<Option<String>> {
        self.client.ask("Label", &self.about("label", label), "/repository/label/id")
    }

    fn ensure_label(&self, label: &str) -> anyhow::Result<String> {
        let create = || {
            let repository: String =
                self.client.ask_once("Whoami", &self.here(), "/repository/id")?;
            let variables = json!({"repository": repository, "label": label, "color": LABEL_COLOR});
            self.client.ask_once("CreateLabel", &variables, "/createLabel/label/id")
        };
        send_once(|| self.label_id(label), create)
    }
}

impl Tracker for GitHub {
    fn issue(&self, id: &IssueId) -> anyhow::Result<Issue> {
        let node = self.node(id)?;
        // A renamed repository answers under its new name.
        let home = node.brief.repository.name_with_owner.clone();
        node.into_issue(&home)
    }

    fn children(&self, epic: &IssueId) -> anyhow::Result<Vec<Child>> {
        let home = self.node(epic)?.brief.repository.name_with_owner;
        let child = |mut node: IssueNode| {
            let blockers = match node.blocked_by.take().map(Page::whole) {
                Some(None) => self.blockers_of(&node.brief)?,
                whole => whole.flatten().unwrap_or_default(),
            };
            let blockers =
                blockers.iter().map(|blocker| blocker.blocker(&home)).collect::<Result<_, _>>()?;
            Ok(Child { issue: node.into_issue(&home)?, blockers })
        };
        let nodes = match self.list_of(epic, "Children", "subIssues") {
            Err(error) if error.is::<NoSuchField>() => {
                self.list_of(epic, "ChildrenAlone", "subIssues")
            }
            outcome => outcome,
        };
        nodes?.into_iter().map(child).collect()
    }

    fn blockers(&self, id: &IssueId) -> anyhow::Result<Vec<Blocker>> {
        let issue = self.node(id)?.brief;
        let home = &issue.repository.name_with_owner;
        self.blockers_of(&issue)?.iter().map(|blocker| blocker.blocker(home)).collect()
    }

    fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        Ok(self.node(id)?.last_edited_at)
    }

    fn labels(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        Ok(self
            .list_of::<Label>(id, "Labels", "labels")?
            .into_iter()
            .map(|label| label.name)
            .collect())
    }

    fn labelled_at(&self, id: &IssueId, label: &str) -> anyhow::Result<Option<Timestamp>> {
        let events = self.list_of::<Labelling>(id, "Labellings", "timelineItems")?;
        Ok(events
            .iter()
            .filter(|event| is_among(&event.label.name, &[label]))
            .map(|event| event.created_at)
            .max())
    }

    fn labelled(&self, label: &str) -> anyhow::Result<Vec<IssueId>> {
        let issues: Vec<Value> =
            self.client.list("Labelled", self.about("label", label), "/repository/label/issues")?;
        issues
            .iter()
            .map(|issue| {
                issue["number"].to_string().parse().map_err(|error: String| anyhow!(error))
            })
            .collect()
    }

    fn add_label(&self, id: &IssueId, label: &str) -> anyhow::Result<()> {
        let variables = json!({"issue": self.node(id)?.id, "labels": [self.ensure_label(label)?]});
        self.client.ask::<IgnoredAny>("AddLabels", &variables, "").map(drop)
    }

    fn remove_labels(&self, id: &IssueId, labels: &[&str]) -> anyhow::Result<Vec<String>> {
        let carried = self
            .list_of::<Label>(id, "Labels", "labels")?
            .into_iter()
            .filter(|label| is_among(&label.name, labels));
        let (ids, names): (Vec<_>, Vec<_>) = carried.map(|label| (label.id, label.name)).unzip();
        if !ids.is_empty() {
            self.client.ask::<IgnoredAny>(
                "RemoveLabels",
                &json!({"issue": self.node(id)?.id, "labels": ids}),
                "",
            )?;
        }
        Ok(names)
    }

    fn label_exists(&self, label: &str) -> anyhow::Result<bool> {
        Ok(self.label_id(label)?.is_some())
    }

    fn create_label(&self, label: &str) -> anyhow::Result<()> {
        self.ensure_label(label).map(drop)
    }

    fn comments(&self, id: &IssueId) -> anyhow::Result<Vec<Comment>> {
        let comment = |node: CommentNode| {
            let (body, key) = node.body_and_key();
            Comment {
                key: key.map(str::to_owned),
                body: tidy(body),
                author: node.author.map(|author| author.login),
                created_at: node.created_at,
                edited_at: node.last_edited_at,
            }
        };
        Ok(self.list_of(id, "Comments", "comments")?.into_iter().map(comment).collect())
    }

    fn comment(&self, id: &IssueId, key: Uuid, body: &str) -> anyhow::Result<String> {
        ensure!(
            body.chars().count() <= MAX_COMMENT_LENGTH,
            "GitHub takes {MAX_COMMENT_LENGTH} characters a comment: shorten it"
        );
        let variables = json!({"issue": self.node(id)?.id, "body": with_key(body, key)});
        let key = key.to_string();
        let find = || {
            let comments = self.list_of::<CommentNode>(id, "Comments", "comments")?;
            Ok(comments
                .into_iter()
                .find(|node| node.body_and_key().1 == Some(&key))
                .map(|node| node.url))
        };
        send_once(find, || {
            self.client.ask_once("Comment", &variables, "/addComment/commentEdge/node/url")
        })
    }

    fn closing_pull_requests(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        let pulls: Vec<Value> =
            self.list_of(id, "ClosingPulls", "closedByPullRequestsReferences")?;
        Ok(pulls.iter().filter_map(|pull| pull["url"].as_str()).map(str::to_owned).collect())
    }

    fn check_access(&self) -> anyhow::Result<String> {
        let found: Value = self.client.ask("IssueAccess", &self.here(), "")?;
        let login = found["viewer"]["login"].as_str().unwrap_or_default();
        let repository = &self.repository;
        ensure!(
            found["repository"]["hasIssuesEnabled"] != false,
            "{repository} has its issues switched off: set `[tracker] repository`"
        );
        ensure!(
            found["repository"]["viewerPermission"] != "READ",
            "{login} may not change labels in {repository}: that needs the role Triage"
        );
        Ok(format!("GitHub repository {repository}, as {login}"))
    }
}
