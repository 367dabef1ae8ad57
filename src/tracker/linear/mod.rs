//! Linear as a tracker.

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::graphql::{GraphQl, Page};
use super::hosting::Access;
use super::interface::{Blocker, Child, Comment, Issue, IssueState, Tracker};
use super::service::{LABEL_COLOR, NoToken, is_among, or_no_such_issue};
use crate::http::{Client, Token, send_once};
use crate::model::text::tidy;
use crate::model::{IssueId, Timestamp};
use crate::policy::settings::LabelSettings;

pub const KEY_VARIABLE: &str = "LINEAR_API_KEY";
const API_URL: &str = "https://api.linear.app/graphql";

pub struct Linear {
    client: GraphQl,
    team_key: Option<String>,
    /// The labels that steer the pipeline.
    steering: LabelSettings,
}

#[derive(Deserialize)]
struct Label {
    id: String,
    name: String,
    /// Its group.
    #[serde(default)]
    parent: Value,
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
    pub fn open(
        access: Access,
        team_key: Option<String>,
        steering: &LabelSettings,
    ) -> anyhow::Result<Self> {
        let token = Token::from_variable(access.api_key_env.unwrap_or(KEY_VARIABLE));
        let token = token.ok_or_else(|| {
            NoToken(format!("there is no Linear key: set {}", access.variable_or(KEY_VARIABLE)))
        })?;
        let scheme = if token.starts_with("lin_oauth_") { "Bearer " } else { "" };
        let url = access.api_url.unwrap_or(API_URL);
        let client = GraphQl {
            http: Client::new("Linear", url, Some(token.sent_as("Authorization", scheme)))?,
            url: url.to_owned(),
            document: include_str!("operations.graphql"),
            optional: &[],
        };
        Ok(Self { client, team_key, steering: steering.clone() })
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

    /// Typed into Linear's picker, `automation:halt` makes a label `halt` in a group `automation`.
    /// Such a label gets its whole name back.
    fn labels_on(&self, id: &IssueId) -> anyhow::Result<Vec<Label>> {
        let mut labels: Vec<Label> = self.list_of(id, "Labels", "labels")?;
        for label in &mut labels {
            let whole =
                label.parent["name"].as_str().map(|group| format!("{group}:{}", label.name));
            if let Some(whole) = whole.filter(|whole| is_among(whole, &self.steering.all())) {
                label.name = whole;
            }
        }
        Ok(labels)
    }

    fn carried(&self, id: &IssueId, names: &[&str]) -> anyhow::Result<Vec<Label>> {
        Ok(self.labels_on(id)?.into_iter().filter(|label| is_among(&label.name, names)).collect())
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
        Ok(self.labels_on(id)?.into_iter().map(|label| label.name).collect())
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
        let named = |name: &str| json!({"name": {"eqIgnoreCase": name}});
        let grouped = label
            .split_once(':')
            .map(|(group, name)| json!({"and": [named(name), {"parent": named(group)}]}));
        let forms: Vec<_> = [named(label)].into_iter().chain(grouped).collect();
        let mut filter = json!({"labels": {"some": {"or": forms}}});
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

    fn check_access(&self) -> anyhow::Result<String> {
        let name: String = self.client.ask("Whoami", &json!({}), "/viewer/name")?;
        self.team_id()?;
        let team = self.team_key.as_ref().map(|key| format!(" team {key}")).unwrap_or_default();
        Ok(format!("Linear{team}, as {name}"))
    }
}
