//! Jira Cloud as a tracker.

mod from_markdown;
mod to_markdown;

use std::cell::OnceCell;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use uuid::Uuid;

use super::hosting::Access;
use super::interface::{Blocker, Child, Comment, Issue, IssueState, Tracker};
use super::service::{NoToken, Time, is_among, or_no_such_issue};
use crate::http::{Client, Reply, Request, Token, host_of, send_once};
use crate::model::{IssueId, Timestamp};
use crate::os::variable;

const TOKEN_VARIABLE: &str = "JIRA_API_TOKEN";
/// Tokens with scopes work only through this host, where no page is shown.
const GATEWAY: &str = "api.atlassian.com";
const FIELDS: &str = "summary,description,status,resolution,labels,issuelinks";
/// The property of a comment that holds its key.
const KEY_PROPERTY: &str = "firegate";
const MAX_COMMENT_LENGTH: usize = 32_767;
/// The statuses and resolutions, in letters alone, that close an issue without its work.
const NOT_DONE: [&str; 8] = [
    "wontdo",
    "wontfix",
    "duplicate",
    "cannotreproduce",
    "declined",
    "rejected",
    "cancelled",
    "canceled",
];

const READ: &str = "the permission Browse projects, and the scope read:jira-work";
const READ_USER: &str = "the scope read:jira-user";
const EDIT: &str = "the permission Edit issues, and the scope write:jira-work";
const COMMENT: &str = "the permission Add comments, and the scope write:jira-work";

pub struct Jira {
    http: Client,
    root: String,
    /// The `ACME` of `ACME-42`.
    project: Option<String>,
    site: OnceCell<String>,
}

#[derive(Deserialize)]
struct IssueNode {
    key: IssueId,
    fields: Fields,
}

/// A project may hide any of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    summary: String,
    description: Value,
    status: Value,
    resolution: Value,
    labels: Vec<String>,
    issuelinks: Vec<Link>,
}

/// With `inward_issue`, it reads "this issue (the type's inward words) that one".
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Link {
    r#type: Value,
    inward_issue: Option<IssueNode>,
}

#[derive(Deserialize)]
struct Changes {
    created: Time,
    items: Vec<Value>,
}

#[derive(Deserialize)]
struct CommentNode {
    id: String,
    #[serde(default)]
    author: Value,
    body: Value,
    created: Time,
    updated: Time,
}

impl Fields {
    fn state(&self) -> IssueState {
        let is_not_done = |field: &&Value| {
            let name = field["name"].as_str().unwrap_or_default().to_lowercase();
            NOT_DONE.contains(&name.replace(|c: char| !c.is_alphabetic(), "").as_str())
        };
        if self.status["statusCategory"]["key"] != "done" {
            IssueState::Open
        } else if [&self.status, &self.resolution].iter().any(is_not_done) {
            IssueState::Cancelled
        } else {
            IssueState::Done
        }
    }

    fn blockers(&self) -> Vec<Blocker> {
        let blocks = |link: &&Link| {
            link.r#type["name"] == "Blocks" || link.r#type["inward"] == "is blocked by"
        };
        let issues = self.issuelinks.iter().filter(blocks).flat_map(|link| &link.inward_issue);
        issues.map(|issue| Blocker { id: issue.key.clone(), state: issue.fields.state() }).collect()
    }
}

/// `text` as a string in a JQL query.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

impl Jira {
    /// A person's API token goes with their address in `JIRA_EMAIL`; any other token goes alone.
    pub fn open(access: Access, project: Option<String>) -> anyhow::Result<Self> {
        let url = access.api_url.map(str::to_owned).or_else(|| variable("JIRA_URL")).context(
            "the Jira site is not known: set `[tracker] api_url` or JIRA_URL to \
             https://NAME.atlassian.net",
        )?;
        let token = Token::from_variable(access.api_key_env.unwrap_or(TOKEN_VARIABLE));
        let token = token.ok_or_else(|| {
            let name = access.variable_or(TOKEN_VARIABLE);
            NoToken(format!("there is no Jira token: set {name} and JIRA_EMAIL"))
        })?;
        let root = url.trim_end_matches('/').trim_end_matches("/rest/api/3").to_owned();
        let http = Client::new("Jira", &root, Some(token.of_user(variable("JIRA_EMAIL"))))?;
        let project = project.map(|key| key.to_uppercase());
        Ok(Self { http, root, project, site: OnceCell::new() })
    }

    fn url(&self, rest: &str) -> String {
        format!("{}/rest/api/3{rest}", self.root)
    }

    /// Jira would take a bare number for an internal id, which is some other issue's.
    fn issue_url(&self, id: &IssueId) -> anyhow::Result<String> {
        ensure!(
            id.team().is_some(),
            "{id} is no Jira issue: name it as ACME-42, or set `[tracker] team` to its project's \
             key"
        );
        Ok(self.url(&format!("/issue/{id}")))
    }

    fn node(&self, id: &IssueId) -> anyhow::Result<IssueNode> {
        let request = Request::get(self.issue_url(id)?).query("fields", FIELDS).needs(READ);
        or_no_such_issue(id, self.http.ask(&request))
    }

    /// Where a person reads the issue.
    fn page_of(&self, id: &IssueId) -> anyhow::Result<String> {
        if self.site.get().is_none() && host_of(&self.root).as_deref() == Some(GATEWAY) {
            let server: Value = self.http.ask(&Request::get(self.url("/serverInfo")))?;
            self.site.get_or_init(|| server["baseUrl"].as_str().unwrap_or(&self.root).to_owned());
        }
        Ok(format!("{}/browse/{id}", self.site.get().unwrap_or(&self.root)))
    }

    fn issue_of(&self, IssueNode { key, fields }: IssueNode) -> anyhow::Result<Issue> {
        Ok(Issue {
            origin: self.page_of(&key)?,
            id: key,
            state: fields.state(),
            text: to_markdown::convert(&fields.description),
            title: fields.summary,
        })
    }

    fn search(&self, jql: &str, fields: &str) -> anyhow::Result<Vec<IssueNode>> {
        let first = Request::get(self.url("/search/jql")).query("jql", jql).query("fields", fields);
        let first = first.query("maxResults", 100).needs(READ);
        self.http.list(&first, "/issues", |page| {
            Some(first.clone().query("nextPageToken", page.body["nextPageToken"].as_str()?))
        })
    }

    /// One of an issue's lists, whose pages are counted by item. Jira may send fewer than asked
    /// for.
    fn list_of<T: DeserializeOwned>(
        &self,
        id: &IssueId,
        list: &str,
        field: &str,
    ) -> anyhow::Result<Vec<T>> {
        let first = Request::get(format!("{}/{list}", self.issue_url(id)?)).needs(READ);
        let next = |page: &Reply| {
            let count = page.body[field].as_array()?.len() as u64;
            let end = page.body["startAt"].as_u64()? + count;
            let has_more = count > 0 && end < page.body["total"].as_u64()?;
            has_more.then(|| first.clone().query("startAt", end))
        };
        or_no_such_issue(id, self.http.list(&first, &format!("/{field}"), next))
    }

    /// When a change to the issue last fitted `is_meant`.
    fn last_change(
        &self,
        id: &IssueId,
        is_meant: impl Fn(&Value) -> bool,
    ) -> anyhow::Result<Option<Timestamp>> {
        let log: Vec<Changes> = self.list_of(id, "changelog", "values")?;
        Ok(log.iter().filter(|it| it.items.iter().any(&is_meant)).map(|it| it.created.0).max())
    }

    fn relabel(&self, id: &IssueId, changes: Vec<Value>) -> anyhow::Result<()> {
        let body = json!({"update": {"labels": changes}});
        let request = Request::put(self.issue_url(id)?, body).needs(EDIT);
        // Jira answers 400 where the permission is lacking, with words about screens.
        let edited = or_no_such_issue(id, self.http.ask::<IgnoredAny>(&request));
        edited.map(drop).with_context(|| format!("cannot label {id}, which takes {EDIT}"))
    }

    fn myself(&self) -> anyhow::Result<Value> {
        self.http.ask(&Request::get(self.url("/myself")).needs(READ_USER))
    }

    /// The issue's comments, oldest first, each with its id. Only our own can have a key.
    fn comments_with_ids(&self, id: &IssueId) -> anyhow::Result<Vec<(String, Comment)>> {
        let mut nodes: Vec<CommentNode> = self.list_of(id, "comment", "comments")?;
        nodes.sort_by_key(|node| node.created.0);
        let me = if nodes.is_empty() { Value::Null } else { self.myself()? };
        let ours = nodes.iter().filter(|node| node.author["accountId"] == me["accountId"]);
        let ours: Vec<u64> = ours.filter_map(|node| node.id.parse().ok()).collect();
        let mut expanded: Vec<Value> = Vec::new();
        for ids in ours.chunks(1_000) {
            let request = Request::post(self.url("/comment/list"), json!({"ids": ids}));
            let request = request.query("expand", "properties").needs(READ);
            expanded.extend(self.http.list::<Value>(&request, "/values", |_| None)?);
        }
        let key_of = |id: &str| {
            let properties = expanded.iter().find(|it| it["id"] == id)?["properties"].as_array()?;
            let property = properties.iter().find(|property| property["key"] == KEY_PROPERTY)?;
            Some(property["value"]["key"].as_str()?.to_owned())
        };
        let comment = |node: &CommentNode| Comment {
            key: key_of(&node.id),
            author: node.author["displayName"].as_str().map(str::to_owned),
            created_at: node.created.0,
            edited_at: (node.updated != node.created).then_some(node.updated.0),
            body: to_markdown::convert(&node.body).trim_end().to_owned(),
        };
        Ok(nodes.iter().map(|node| (node.id.clone(), comment(node))).collect())
    }
}

impl Tracker for Jira {
    fn issue(&self, id: &IssueId) -> anyhow::Result<Issue> {
        self.issue_of(self.node(id)?)
    }

    /// `parent` covers an epic's issues and an issue's sub-tasks.
    fn children(&self, epic: &IssueId) -> anyhow::Result<Vec<Child>> {
        let jql = format!("parent = {} ORDER BY key ASC", quoted(self.node(epic)?.key.as_str()));
        let child = |node: IssueNode| {
            Ok(Child { blockers: node.fields.blockers(), issue: self.issue_of(node)? })
        };
        self.search(&jql, FIELDS)?.into_iter().map(child).collect()
    }

    fn blockers(&self, id: &IssueId) -> anyhow::Result<Vec<Blocker>> {
        Ok(self.node(id)?.fields.blockers())
    }

    fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        self.last_change(id, |item| {
            item["fieldId"] == "description" || item["fieldId"] == "summary"
        })
    }

    fn labels(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        Ok(self.node(id)?.fields.labels)
    }

    /// A change lists all the labels before and after it, with spaces between them.
    fn labelled_at(&self, id: &IssueId, label: &str) -> anyhow::Result<Option<Timestamp>> {
        let has = |labels: &Value| {
            labels.as_str().unwrap_or_default().split(' ').any(|name| is_among(name, &[label]))
        };
        self.last_change(id, |item| {
            item["fieldId"] == "labels" && has(&item["toString"]) && !has(&item["fromString"])
        })
    }

    fn labelled(&self, label: &str) -> anyhow::Result<Vec<IssueId>> {
        let project = self.project.as_ref().map(|key| format!(" AND project = {}", quoted(key)));
        let jql = format!("labels = {}{}", quoted(label), project.unwrap_or_default());
        // The search lags, so a label that was just taken off may still be found by it.
        let mut nodes = self.search(&jql, "labels")?;
        nodes.retain(|node| node.fields.labels.iter().any(|name| is_among(name, &[label])));
        Ok(nodes.into_iter().map(|node| node.key).collect())
    }

    fn add_label(&self, id: &IssueId, label: &str) -> anyhow::Result<()> {
        self.label_exists(label)?;
        self.relabel(id, vec![json!({"add": label})])
    }

    fn remove_labels(&self, id: &IssueId, labels: &[&str]) -> anyhow::Result<Vec<String>> {
        let mut carried = self.labels(id)?;
        carried.retain(|name| is_among(name, labels));
        if !carried.is_empty() {
            self.relabel(id, carried.iter().map(|name| json!({"remove": name})).collect())?;
        }
        Ok(carried)
    }

    /// Any word can be typed as a label, with no set-up.
    fn label_exists(&self, label: &str) -> anyhow::Result<bool> {
        ensure!(
            !label.contains(char::is_whitespace),
            "a Jira label holds no space: rename {label:?} in `[labels]`"
        );
        Ok(true)
    }

    fn create_label(&self, _: &str) -> anyhow::Result<()> {
        Ok(())
    }

    fn comments(&self, id: &IssueId) -> anyhow::Result<Vec<Comment>> {
        Ok(self.comments_with_ids(id)?.into_iter().map(|(_, comment)| comment).collect())
    }

    fn comment(&self, id: &IssueId, key: Uuid, body: &str) -> anyhow::Result<String> {
        ensure!(
            body.chars().count() <= MAX_COMMENT_LENGTH,
            "Jira takes {MAX_COMMENT_LENGTH} characters a comment: shorten it"
        );
        let key = key.to_string();
        let comment = json!({
            "body": from_markdown::convert(body),
            "properties": [{"key": KEY_PROPERTY, "value": {"key": key}}],
        });
        let post =
            Request::post(format!("{}/comment", self.issue_url(id)?), comment).needs(COMMENT);
        let find = || {
            let mut comments = self.comments_with_ids(id)?.into_iter();
            Ok(comments.find(|(_, comment)| comment.key.as_ref() == Some(&key)).map(|(id, _)| id))
        };
        let posted = send_once(find, || Ok(self.http.ask_once::<CommentNode>(&post)?.id))?;
        Ok(format!("{}?focusedCommentId={posted}", self.page_of(id)?))
    }

    fn check_access(&self) -> anyhow::Result<String> {
        let needed = [("BROWSE_PROJECTS", READ), ("EDIT_ISSUES", EDIT), ("ADD_COMMENTS", COMMENT)];
        let me = self.myself()?;
        let name = me["displayName"].as_str().unwrap_or("the token's owner");
        let mut request = Request::get(self.url("/mypermissions"))
            .query("permissions", needed.map(|(key, _)| key).join(","))
            .needs(READ);
        if let Some(key) = &self.project {
            request = request.query("projectKey", key);
        }
        let held: Value = self.http.ask(&request)?;
        for (key, words) in needed {
            ensure!(
                held["permissions"][key]["havePermission"] == true,
                "in Jira, {name} needs {words}"
            );
        }
        let project = self.project.as_ref().map(|key| format!(" project {key}"));
        Ok(format!("Jira{}, as {name}", project.unwrap_or_default()))
    }
}
