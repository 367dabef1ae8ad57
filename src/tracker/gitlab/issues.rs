//! GitLab's issues as a tracker.

use std::time::Duration;

use anyhow::{anyhow, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{GitLab, Note, WRITE};
use crate::http::{Request, encode, send_once};
use crate::model::text::tidy;
use crate::model::{IssueId, Timestamp};
use crate::tracker::interface::{Blocker, Child, Comment, Issue, IssueState, Tracker};
use crate::tracker::service::{
    LABEL_COLOR, Time, is_among, number_of, numbered_id, or_no_such_issue, split_key, with_key,
};

const MAX_COMMENT_LENGTH: usize = 999_000;
/// The lowest role that may change labels.
const PLANNER: u64 = 15;
const WIDGETS: &str = "/project/workItems/nodes/0/widgets/*";

#[derive(Deserialize)]
struct IssueNode {
    iid: u64,
    title: String,
    description: Option<String>,
    state: String,
    web_url: String,
    #[serde(default)]
    labels: Vec<String>,
    references: References,
    moved_to_id: Option<u64>,
    #[serde(default, rename = "_links")]
    links: Value,
    /// Set in a list of links: what this issue is to the one that was asked about.
    link_type: Option<String>,
}

#[derive(Deserialize)]
struct References {
    /// `group/name#7`.
    full: String,
}

/// A child, as GraphQL has it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorkItem {
    iid: String,
    title: String,
    description: Option<String>,
    state: String,
    web_url: String,
    project: Value,
}

#[derive(Deserialize)]
struct LabelEvent {
    action: String,
    created_at: Time,
    /// Null once the label has been deleted.
    label: Value,
}

impl IssueNode {
    fn project(&self) -> &str {
        self.references.full.rsplit_once('#').map_or("", |(project, _)| project)
    }

    /// The variables of an operation on it.
    fn variables(&self) -> Value {
        json!({"project": self.project(), "number": self.iid.to_string()})
    }

    fn into_issue(self, home: &str) -> anyhow::Result<Issue> {
        let is_elsewhere =
            self.moved_to_id.is_some() || self.links["closed_as_duplicate_of"].is_string();
        let state = match self.state.to_lowercase().as_str() {
            "closed" if is_elsewhere => IssueState::Cancelled,
            "closed" => IssueState::Done,
            _ => IssueState::Open,
        };
        let id = numbered_id(&self.iid.to_string(), self.project(), home)?;
        let text = tidy(&self.description.unwrap_or_default());
        Ok(Issue { id, title: self.title, text, state, origin: self.web_url })
    }
}

impl TryFrom<WorkItem> for IssueNode {
    type Error = anyhow::Error;

    fn try_from(item: WorkItem) -> anyhow::Result<Self> {
        let project = item.project["fullPath"].as_str().unwrap_or_default();
        Ok(Self {
            references: References { full: format!("{project}#{}", item.iid) },
            iid: item.iid.parse()?,
            title: item.title,
            description: item.description,
            state: item.state,
            web_url: item.web_url,
            labels: Vec::new(),
            moved_to_id: None,
            links: Value::Null,
            link_type: None,
        })
    }
}

/// GitLab carries out a comment's line such as `/label ~automation:dispatch-ok`, with the rights of
/// the token. So each line of that shape is moved off the margin, where it is only text.
fn without_quick_actions(body: &str) -> String {
    let is_action = |line: &str| {
        let word = line.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
        word.is_some_and(|word| word.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    let body = tidy(body);
    let lines = body.trim_start().lines().enumerate().map(|(number, line)| match number {
        _ if !is_action(line) => line.to_owned(),
        // A space at the very start could be trimmed away.
        0 => format!("\\{line}"),
        _ => format!(" {line}"),
    });
    lines.collect::<Vec<_>>().join("\n")
}

impl GitLab {
    fn issue_url(&self, id: &IssueId) -> anyhow::Result<String> {
        Ok(self.url(&format!("/issues/{}", number_of(id, "GitLab")?)))
    }

    fn node(&self, id: &IssueId) -> anyhow::Result<IssueNode> {
        or_no_such_issue(id, self.get(self.issue_url(id)?))
    }

    fn blockers_of(&self, node: &IssueNode, home: &str) -> anyhow::Result<Vec<Blocker>> {
        let links: Vec<IssueNode> =
            self.get(self.url_in(node.project(), &format!("/issues/{}/links", node.iid)))?;
        let blocking =
            links.into_iter().filter(|it| it.link_type.as_deref() == Some("is_blocked_by"));
        let issues = blocking.map(|node| node.into_issue(home));
        issues.map(|issue| issue.map(|Issue { id, state, .. }| Blocker { id, state })).collect()
    }

    /// The labels of that name in any letter case, those of the project's groups included.
    fn labels_named(&self, label: &str) -> anyhow::Result<Vec<String>> {
        let found: Vec<Value> =
            self.list(Request::get(self.url("/labels")).query("search", label))?;
        let names = found.iter().filter_map(|label| label["name"].as_str());
        Ok(names.filter(|name| is_among(name, &[label])).map(str::to_owned).collect())
    }

    fn ensure_label(&self, label: &str) -> anyhow::Result<String> {
        let body = json!({"name": label, "color": format!("#{LABEL_COLOR}")});
        let create = Request::post(self.url("/labels"), body).needs(WRITE);
        send_once(
            || Ok(self.labels_named(label)?.pop()),
            || self.client.http.ask_once::<IgnoredAny>(&create).map(|_| label.to_owned()),
        )
    }

    /// For a guest, GitLab leaves the labels as they are and still answers 200.
    fn relabel(&self, id: &IssueId, names: &[&str], add: bool) -> anyhow::Result<()> {
        let body = json!({if add { "add_labels" } else { "remove_labels" }: names.join(",")});
        let request = Request::put(self.issue_url(id)?, body).needs(WRITE);
        let node: IssueNode = or_no_such_issue(id, self.client.http.ask(&request))?;
        let is_on = node.labels.iter().any(|label| is_among(label, names));
        ensure!(is_on == add, "GitLab did not change the labels of {id}: the token needs {WRITE}");
        Ok(())
    }

    fn comment_of(&self, note: Note) -> anyhow::Result<Comment> {
        let is_ours = note.author.username == self.myself()?.login;
        let (body, key) = split_key(&note.body, is_ours);
        Ok(Comment {
            key: key.map(str::to_owned),
            body: tidy(body),
            author: Some(note.author.username),
            created_at: note.created_at.0,
            edited_at: (note.updated_at != note.created_at).then_some(note.updated_at.0),
        })
    }
}

impl Tracker for GitLab {
    fn issue(&self, id: &IssueId) -> anyhow::Result<Issue> {
        let node = self.node(id)?;
        // A renamed project answers under its new name.
        let home = node.project().to_owned();
        node.into_issue(&home)
    }

    /// `EPIC-5` is epic 5 of the project's group. The children of an issue are its tasks.
    fn children(&self, epic: &IssueId) -> anyhow::Result<Vec<Child>> {
        let mut home = self.project.clone();
        let nodes: Vec<IssueNode> = match epic.number().filter(|_| epic.team() == Some("EPIC")) {
            Some(number) => {
                let group = encode(self.project.rsplit_once('/').unwrap_or_default().0);
                let url = format!("{}/api/v4/groups/{group}/epics/{number}/issues", self.root);
                or_no_such_issue(epic, self.list(Request::get(url)))?
            }
            None => {
                let parent = self.node(epic)?;
                home = parent.project().to_owned();
                let items: Vec<WorkItem> = self.client.list(
                    "Children",
                    parent.variables(),
                    &format!("{WIDGETS}/children"),
                )?;
                items.into_iter().map(IssueNode::try_from).collect::<Result<_, _>>()?
            }
        };
        let child = |node: IssueNode| {
            Ok(Child { blockers: self.blockers_of(&node, &home)?, issue: node.into_issue(&home)? })
        };
        nodes.into_iter().map(child).collect()
    }

    fn blockers(&self, id: &IssueId) -> anyhow::Result<Vec<Blocker>> {
        let node = self.node(id)?;
        self.blockers_of(&node, node.project())
    }

    /// GraphQL drops the fraction of a second that label events keep. The end of that second is
    /// returned, so that no edit seems older than an approval which it followed.
    fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        let pointer = format!("{WIDGETS}/lastEditedAt");
        let time: Option<Time> =
            self.client.ask("Edited", &self.node(id)?.variables(), &pointer)?;
        Ok(time.map(|Time(at)| Timestamp(at.0 + Duration::from_millis(999))))
    }

    fn labels(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        Ok(self.node(id)?.labels)
    }

    fn labelled_at(&self, id: &IssueId, label: &str) -> anyhow::Result<Option<Timestamp>> {
        let url = format!("{}/resource_label_events", self.issue_url(id)?);
        let events: Vec<LabelEvent> = or_no_such_issue(id, self.list(Request::get(url)))?;
        let applies = |event: &&LabelEvent| {
            let name = event.label["name"].as_str().unwrap_or_default();
            event.action == "add" && is_among(name, &[label])
        };
        Ok(events.iter().filter(applies).map(|event| event.created_at.0).max())
    }

    fn labelled(&self, label: &str) -> anyhow::Result<Vec<IssueId>> {
        let mut ids = Vec::new();
        for name in self.labels_named(label)? {
            let request = Request::get(self.url("/issues")).query("labels", name);
            for node in self.list::<IssueNode>(request)? {
                ids.push(node.iid.to_string().parse().map_err(|error: String| anyhow!(error))?);
            }
        }
        Ok(ids)
    }

    fn add_label(&self, id: &IssueId, label: &str) -> anyhow::Result<()> {
        self.relabel(id, &[&self.ensure_label(label)?], true)
    }

    fn remove_labels(&self, id: &IssueId, labels: &[&str]) -> anyhow::Result<Vec<String>> {
        let mut carried = self.labels(id)?;
        carried.retain(|name| is_among(name, labels));
        if !carried.is_empty() {
            self.relabel(id, &carried.iter().map(String::as_str).collect::<Vec<_>>(), false)?;
        }
        Ok(carried)
    }

    fn label_exists(&self, label: &str) -> anyhow::Result<bool> {
        Ok(!self.labels_named(label)?.is_empty())
    }

    fn create_label(&self, label: &str) -> anyhow::Result<()> {
        self.ensure_label(label).map(drop)
    }

    fn comments(&self, id: &IssueId) -> anyhow::Result<Vec<Comment>> {
        let notes = or_no_such_issue(id, self.notes(&self.issue_url(id)?))?;
        notes.into_iter().map(|note| self.comment_of(note)).collect()
    }

    fn comment(&self, id: &IssueId, key: Uuid, body: &str) -> anyhow::Result<String> {
        ensure!(
            body.chars().count() <= MAX_COMMENT_LENGTH,
            "GitLab takes {MAX_COMMENT_LENGTH} characters a comment: shorten it"
        );
        let page = self.node(id)?.web_url;
        let url = self.issue_url(id)?;
        let body = json!({"body": with_key(&without_quick_actions(body), key)});
        let post = Request::post(format!("{url}/notes"), body).needs(WRITE);
        let find = || {
            let me = self.myself()?;
            let key = key.to_string();
            let is_it = |note: &Note| {
                split_key(&note.body, note.author.username == me.login).1 == Some(&key)
            };
            Ok(self.notes(&url)?.into_iter().find(is_it))
        };
        let note = send_once(find, || self.client.http.ask_once(&post))?;
        Ok(format!("{page}#note_{}", note.id))
    }

    fn closing_pull_requests(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        let url = format!("{}/closed_by", self.issue_url(id)?);
        let requests: Vec<Value> = self.get(url)?;
        Ok(requests.iter().filter_map(|it| Some(it["web_url"].as_str()?.to_owned())).collect())
    }

    fn check_access(&self) -> anyhow::Result<String> {
        self.get::<IgnoredAny>(self.url("/issues?per_page=1"))?;
        let me = self.myself()?;
        ensure!(
            self.access_level(me)? >= PLANNER,
            "{} may not change labels in {}: the token needs {WRITE}",
            me.login,
            self.project
        );
        // Only access tokens can tell their scopes. A login by OAuth has them all.
        let token = self.get::<Value>(format!("{}/api/v4/personal_access_tokens/self", self.root));
        let scopes = token.ok().and_then(|token| token["scopes"].as_array().cloned());
        let is_read_only = scopes
            .is_some_and(|all| all.contains(&"read_api".into()) && !all.contains(&"api".into()));
        ensure!(!is_read_only, "the GitLab token can only read: it needs the scope api");
        self.description()
    }
}
