//! Linear as a tracker.

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::graphql::{Client, Page, Token, send_once};
use super::interface::{Blocker, Child, Comment, Issue, IssueState, Tracker};
use super::service::{LABEL_COLOR, Label, or_no_such_issue};
use crate::model::text::tidy;
use crate::model::{IssueId, Timestamp};
use crate::policy::Policy;

pub const KEY_VARIABLE: &str = "LINEAR_API_KEY";
const API_URL: &str = "https://api.linear.app/graphql";

pub struct Linear {
    client: Client,
    team_key: Option<String>,
}

#[derive(Deserialize)]
struct Id {
    id: String,
}

#[derive(Deserialize)]
struct Identified {
    identifier: IssueId,
}

#[derive(Deserialize)]
struct Brief {
    identifier: IssueId,
    trashed: Option<bool>,
    state: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IssueNode {
    #[serde(flatten)]
    brief: Brief,
    id: String,
    title: String,
    description: Option<String>,
    url: String,
    team: Id,
    inverse_relations: Option<Page<Relation>>,
}

/// It runs from `issue` to the issue that lists it.
#[derive(Deserialize)]
struct Relation {
    r#type: String,
    issue: Brief,
}

/// One person's changes in a short time share a row, so each happened between its two times.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HistoryRow {
    created_at: Timestamp,
    updated_at: Timestamp,
    added_label_ids: Option<Vec<String>>,
    updated_description: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NamedLabel {
    id: String,
    is_group: bool,
    team: Option<Id>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommentNode {
    id: String,
    body: String,
    url: String,
    created_at: Timestamp,
    edited_at: Option<Timestamp>,
    user: Value,
}

impl Brief {
    fn state(&self) -> IssueState {
        match self.state["type"].as_str() {
            _ if self.trashed == Some(true) => IssueState::Cancelled,
            Some("completed") => IssueState::Done,
            Some("canceled" | "duplicate") => IssueState::Cancelled,
            _ => IssueState::Open,
        }
    }
}

impl From<IssueNode> for Issue {
    fn from(node: IssueNode) -> Self {
        let state = node.brief.state();
        let text = tidy(&node.description.unwrap_or_default());
        Self { id: node.brief.identifier, title: node.title, text, state, origin: node.url }
    }
}

fn blockers_in(relations: Vec<Relation>) -> Vec<Blocker> {
    let blocking = relations.into_iter().filter(|relation| relation.r#type == "blocks");
    blocking
        .map(|Relation { issue, .. }| Blocker { state: issue.state(), id: issue.identifier })
        .collect()
}

impl Linear {
    pub fn new(policy: &Policy) -> anyhow::Result<Self> {
        policy.require_trusted("tracker")?;
        let settings = &policy.settings.tracker;
        let variable = settings.api_key_env.as_deref().unwrap_or(KEY_VARIABLE);
        // The setting is not quoted back: people paste the key itself there.
        let token = Token::from_variable(variable).with_context(|| {
            format!(
                "there is no Linear key: set {KEY_VARIABLE}, or the variable that `[tracker] \
                 api_key_env` names"
            )
        })?;
        let scheme = if token.secret.starts_with("lin_oauth_") { "Bearer " } else { "" };
        let url = settings.api_url.as_deref().unwrap_or(API_URL);
        let client = Client::new("Linear", include_str!("operations.graphql"), url, scheme, token)?;
        Ok(Self { client, team_key: settings.team.clone() })
    }

    /// A bare number is an issue of the configured team.
    fn about(&self, id: &IssueId) -> Value {
        match self.team_key.as_ref().filter(|_| id.is_number()) {
            Some(team) => json!({"id": format!("{}-{id}", team.to_uppercase())}),
            None => json!({"id": id}),
        }
    }

    fn node(&self, id: &IssueId) -> anyhow::Result<IssueNode> {
        or_no_such_issue(id, self.client.ask("Issue", &self.about(id), "/issue"))
    }

    fn list_of<T: DeserializeOwned>(
        &self,
        id: &IssueId,
        operation: &str,
        field: &str,
    ) -> anyhow::Result<Vec<T>> {
        or_no_such_issue(
            id,
            self.client.list(operation, self.about(id), &format!("/issue/{field}")),
        )
    }

    fn carried(&self, id: &IssueId, names: &[&str]) -> anyhow::Result<Vec<Label>> {
        Ok(self
            .list_of::<Label>(id, "Labels", "labels")?
            .into_iter()
            .filter(|label| label.is_among(names))
            .collect())
    }

    /// Linear can refuse a mutation with no error, by `success: false` alone.
    fn mutate(&self, operation: &str, variables: &Value, field: &str) -> anyhow::Result<Value> {
        let payload: Value = self.client.ask_once(operation, variables, &format!("/{field}"))?;
        ensure!(
            payload["success"] == true,
            "Linear did not carry out {field}: check the key's permissions"
        );
        Ok(payload)
    }

    /// The configured team's id. Without one, labels are the workspace's.
    fn team_id(&self) -> anyhow::Result<Option<String>> {
        let Some(key) = &self.team_key else { return Ok(None) };
        let id: Option<String> =
            self.client.ask("Team", &json!({"key": key}), "/teams/nodes/0/id")?;
        id.with_context(|| {
            format!("Linear has no team {key} that this key may see: mend `[tracker] team`")
        })
        .map(Some)
    }

    /// The team's own label of that name, or else the workspace's, or one that the team inherits.
    fn label_id(&self, label: &str, team: Option<&str>) -> anyhow::Result<Option<String>> {
        let mut named: Vec<NamedLabel> =
            self.client.list("LabelsNamed", json!({"label": label}), "/issueLabels")?;
        named.retain(|label| !label.is_group);
        let of = |team: Option<&str>| {
            named
                .iter()
                .find(|label| label.team.as_ref().map(|team| &*team.id) == team)
                .map(|label| label.id.clone())
        };
        match (of(team).or_else(|| of(None)), team) {
            (None, Some(team)) if !named.is_empty() => {
                let ancestors: Vec<Id> =
                    self.client.ask("Ancestors", &json!({"team": team}), "/team/ancestors")?;
                Ok(ancestors.iter().find_map(|ancestor| of(Some(&ancestor.id))))
            }
            (found, _) => Ok(found),
        }
    }

    fn ensure_label(&self, label: &str, team: Option<&str>) -> anyhow::Result<String> {
        let variables = json!({"label": label, "team": team, "color": format!("#{LABEL_COLOR}")});
        let create = || {
            Ok(String::deserialize(
                &self.mutate("CreateLabel", &variables, "issueLabelCreate")?["issueLabel"]["id"],
            )?)
        };
        send_once(|| self.label_id(label, team), create)
    }
}

impl Tracker for Linear {
    fn issue(&self, id: &IssueId) -> anyhow::Result<Issue> {
        self.node(id).map(Issue::from)
    }

    fn children(&self, epic: &IssueId) -> anyhow::Result<Vec<Child>> {
        let child = |mut node: IssueNode| {
            let blockers = match node.inverse_relations.take().and_then(Page::whole) {
                Some(relations) => blockers_in(relations),
                None => self.blockers(&node.brief.identifier)?,
            };
            Ok(Child { issue: node.into(), blockers })
        };
        let mut nodes: Vec<IssueNode> = self.list_of(epic, "Children", "children")?;
        nodes.sort_by_key(|node| node.brief.identifier.number());
        nodes.into_iter().map(child).collect()
    }

    fn blockers(&self, id: &IssueId) -> anyhow::Result<Vec<Blocker>> {
        self.list_of(id, "Blockers", "inverseRelations").map(blockers_in)
    }

    fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        let rows = self.list_of::<HistoryRow>(id, "History", "history")?;
        Ok(rows
            .iter()
            .filter(|row| row.updated_description == Some(true))
            .map(|row| row.updated_at)
            .max())
    }

    fn labels(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        Ok(self
            .list_of::<Label>(id, "Labels", "labels")?
            .into_iter()
            .map(|label| label.name)
            .collect())
    }

    fn labelled_at(&self, id: &IssueId, label: &str) -> anyhow::Result<Option<Timestamp>> {
        let Some(label) = self.carried(id, &[label])?.pop() else { return Ok(None) };
        let rows = self.list_of::<HistoryRow>(id, "History", "history")?;
        let adding = rows
            .iter()
            .filter(|row| row.added_label_ids.iter().flatten().any(|added| *added == label.id));
        Ok(adding.map(|row| row.created_at).max())
    }

    fn labelled(&self, label: &str) -> anyhow::Result<Vec<IssueId>> {
        let mut filter = json!({"labels": {"some": {"name": {"eqIgnoreCase": label}}}});
        if let Some(key) = &self.team_key {
            filter["team"] = json!({"key": {"eqIgnoreCase": key}});
        }
        let issues: Vec<Identified> =
            self.client.list("Labelled", json!({"filter": filter}), "/issues")?;
        Ok(issues.into_iter().map(|issue| issue.identifier).collect())
    }

    fn add_label(&self, id: &IssueId, label: &str) -> anyhow::Result<()> {
        let node = self.node(id)?;
        let variables =
            json!({"id": node.id, "label": self.ensure_label(label, Some(&node.team.id))?});
        let is_on = || Ok(self.carried(id, &[label])?.first().map(drop));
        send_once(is_on, || self.mutate("AddLabel", &variables, "issueAddLabel").map(drop))
    }

    fn remove_labels(&self, id: &IssueId, labels: &[&str]) -> anyhow::Result<Vec<String>> {
        let remove = |label: Label| {
            let variables = json!({"id": self.node(id)?.id, "label": label.id});
            // Linear refuses to remove a label twice.
            let is_off = || {
                Ok(self.carried(id, labels)?.iter().all(|other| other.id != label.id).then_some(()))
            };
            send_once(is_off, || {
                self.mutate("RemoveLabel", &variables, "issueRemoveLabel").map(drop)
            })?;
            Ok(label.name)
        };
        self.carried(id, labels)?.into_iter().map(remove).collect()
    }

    fn label_exists(&self, label: &str) -> anyhow::Result<bool> {
        Ok(self.label_id(label, self.team_id()?.as_deref())?.is_some())
    }

    fn create_label(&self, label: &str) -> anyhow::Result<()> {
        self.ensure_label(label, self.team_id()?.as_deref()).map(drop)
    }

    fn comments(&self, id: &IssueId) -> anyhow::Result<Vec<Comment>> {
        let mut nodes: Vec<CommentNode> = self.list_of(id, "Comments", "comments")?;
        nodes.sort_by_key(|node| node.created_at);
        let comment = |node: CommentNode| Comment {
            key: Some(node.id),
            author: node.user["name"].as_str().map(str::to_owned),
            created_at: node.created_at,
            edited_at: node.edited_at,
            body: tidy(&node.body),
        };
        Ok(nodes.into_iter().map(comment).collect())
    }

    fn comment(&self, id: &IssueId, key: Uuid, body: &str) -> anyhow::Result<String> {
        let key = key.to_string();
        let variables = json!({"key": key, "id": self.node(id)?.id, "body": body});
        let find = || {
            let comments = self.list_of::<CommentNode>(id, "Comments", "comments")?;
            Ok(comments.into_iter().find(|node| node.id == key).map(|node| node.url))
        };
        send_once(find, || {
            Ok(String::deserialize(
                &self.mutate("Comment", &variables, "commentCreate")?["comment"]["url"],
            )?)
        })
    }

    fn describe(&self) -> anyhow::Result<String> {
        let name: String = self.client.ask("Whoami", &json!({}), "/viewer/name")?;
        self.team_id()?;
        let team = self.team_key.as_ref().map(|key| format!(" team {key}")).unwrap_or_default();
        Ok(format!("Linear{team}, as {name}"))
    }
}
