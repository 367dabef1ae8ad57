//! Every tracker and forge on one loopback port, over one shared state. Lists come two items to a
//! page, and a GraphQL reply holds only the fields that its query names.

mod bitbucket;
mod github;
pub mod gitlab;
mod jira;
mod linear;
mod server;

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
pub use server::{Answer, Call, Server};

use crate::support::{DESCRIPTION, Ran, Sandbox};

pub const TOKEN: &str = "token-of-the-test";
const PAGE_SIZE: usize = 2;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Service {
    GitHub,
    Linear,
    GitLab,
    Jira,
    Bitbucket,
}

pub const TRACKERS: [Service; 4] =
    [Service::GitHub, Service::Linear, Service::GitLab, Service::Jira];
pub const FORGES: [Service; 3] = [Service::GitHub, Service::GitLab, Service::Bitbucket];

trait Fields {
    fn text(&self, field: &str) -> &str;
}

impl Fields for Value {
    fn text(&self, field: &str) -> &str {
        self[field].as_str().unwrap_or_else(|| panic!("no {field} in {self}"))
    }
}

/// A scripted answer to the next request for an operation.
#[derive(Default)]
pub struct Fault {
    pub operation: &'static str,
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
    /// The request takes effect all the same.
    pub arrives: bool,
    /// The connection ends in the middle of the body.
    pub is_cut: bool,
}

/// Issue 7 with all that hangs on it, and the repository's pull requests.
#[derive(Default)]
pub struct World {
    pub text: String,
    pub edited_at: Option<String>,
    /// Each with the time at which it was applied.
    pub labels: Vec<(String, String)>,
    pub known_labels: Vec<String>,
    /// Issue 9 carries the halt-all label.
    pub halts_all: bool,
    pub comments: Vec<Value>,
    /// The children; each is blocked by those before it.
    pub children: Vec<u64>,
    /// As GitHub would give them. The other forges translate these, and the checks.
    pub pulls: Vec<Value>,
    /// The comments on every pull request.
    pub remarks: Vec<Value>,
    /// Who may push.
    pub writers: Vec<&'static str>,
    pub closing: Vec<Value>,
    /// The checks at each look. The last list stays.
    pub checks: Vec<Vec<Value>>,
    pub required: Vec<&'static str>,
    /// The token's role, by GitLab's numbers.
    pub role: u64,
    /// The scope of the GitLab token.
    pub token_scope: &'static str,
    /// The permission that the Jira token lacks.
    pub lacks: &'static str,
    /// Fields that replace those of GitLab's pipeline.
    pub pipeline: Value,
    /// Fields that replace those of Jira's issue.
    pub jira_fields: Value,
    pub faults: Vec<Fault>,
    /// Each operation with the header that carried its token.
    pub requests: Vec<(String, String)>,
    clock: u64,
}

pub struct Fake {
    pub sandbox: Sandbox,
    /// Issue 7, as the service spells it.
    pub issue: &'static str,
    pub url: String,
    world: Arc<Mutex<World>>,
    _server: Server,
}

impl Fake {
    /// A project whose user has chosen `tracker`, with its pull requests on GitHub.
    pub fn of(tracker: Service) -> Self {
        Self::with_forge(tracker, Service::GitHub)
    }

    pub fn with_forge(tracker: Service, forge: Service) -> Self {
        let text = DESCRIPTION.into();
        let world = World { text, role: 40, token_scope: "api", ..World::default() };
        let world = Arc::new(Mutex::new(world));
        let shared = world.clone();
        let server = Server::start(move |call| shared.lock().unwrap().serve(call));
        let url = server.url.clone();
        let (issue, config) = match tracker {
            Service::GitHub => ("7", "kind = 'github'".into()),
            Service::GitLab => ("7", "kind = 'gitlab'\nrepository = 'acme/books/library'".into()),
            Service::Linear => {
                ("LIB-7", format!("kind = 'linear'\nteam = 'LIB'\napi_url = '{url}/linear'"))
            }
            _ => ("LIB-7", format!("kind = 'jira'\nteam = 'LIB'\napi_url = '{url}/jira'")),
        };
        let forge_config = match forge {
            Service::Bitbucket => format!("kind = 'bitbucket'\napi_url = '{url}/bitbucket'"),
            Service::GitLab => "kind = 'gitlab'".into(),
            _ if tracker == Service::GitLab => "kind = 'github'".into(),
            _ => String::new(),
        };
        let sandbox = Sandbox::on_main();
        let config = format!("[tracker]\n{config}\n[forge]\n{forge_config}\n");
        sandbox.write("../.config/firegate/config.toml", config);
        sandbox.write("../prompt.md", "Goal: renew loans.\n");
        match forge {
            Service::GitLab => {
                sandbox.sh("git remote add code https://code.test/acme/books/library")
            }
            Service::Bitbucket => sandbox.sh("git remote add code git@bitbucket.org:acme/library"),
            _ => sandbox.sh("true"),
        };
        Self { sandbox, issue, url, world, _server: server }
    }

    pub fn trackers() -> [Self; 4] {
        TRACKERS.map(Self::of)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// The variables that point the services at this server.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let fixed = [
            ("ISSUE", self.issue),
            ("GH_TOKEN", TOKEN),
            ("LINEAR_API_KEY", TOKEN),
            ("GITLAB_TOKEN", TOKEN),
            ("JIRA_API_TOKEN", TOKEN),
            ("JIRA_EMAIL", "dev@example.com"),
            ("BITBUCKET_TOKEN", TOKEN),
            ("GH_REPO", "acme/library"),
        ];
        let mut variables = Vec::from(fixed.map(|(name, value)| (name, value.to_owned())));
        variables.push(("GITHUB_GRAPHQL_URL", format!("{}/github", self.url)));
        variables.push(("GITLAB_HOST", format!("{}/gitlab", self.url)));
        variables
    }

    /// Runs a script in which `$ISSUE` is the issue. It must not print the token.
    pub fn run(&self, script: &str) -> Ran {
        Ran::of(self.sandbox.command("bash").envs(self.environment()).args(["-euc", script]), b"")
            .never_says(TOKEN)
    }
}

/// A name for a REST call, the same as the GraphQL services have where tests need one.
fn operation_of(path: &[&str], call: &Call) -> String {
    let name = match (call.method.as_str(), path) {
        _ if call.body["operationName"].is_string() => call.body.text("operationName"),
        ("GET", [.., "issue" | "issues", _]) => "Issue",
        ("GET", [.., "merge_requests" | "pullrequests", _]) => "Pull",
        ("GET", [.., "merge_requests" | "pullrequests"]) => "OpenPulls",
        ("GET", [.., "merge_requests", _, "notes"] | [.., "comments"]) => "Remarks",
        ("GET", [.., "notes" | "comment"]) => "Comments",
        ("POST", [.., "notes" | "comment"]) => "Comment",
        ("GET", [.., "jobs" | "statuses"]) => "Checks",
        ("PUT", _) => "Relabel",
        _ => path[path.len() - 1],
    };
    name.to_owned()
}

fn select(value: &mut Value, words: &[&str]) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| words.contains(&name.as_str()));
            fields.values_mut().for_each(|value| select(value, words));
        }
        Value::Array(items) => items.iter_mut().for_each(|value| select(value, words)),
        _ => {}
    }
}

fn page(items: impl IntoIterator<Item = Value>, variables: &Value) -> Value {
    let items = Vec::from_iter(items);
    let start = variables["after"].as_str().map_or(0, |after| after.parse().unwrap());
    let end = items.len().min(start + PAGE_SIZE);
    json!({
        "nodes": items[start..end],
        "pageInfo": {"hasNextPage": end < items.len(), "endCursor": end.to_string()}
    })
}

impl World {
    fn serve(&mut self, call: &Call) -> Answer {
        let path: Vec<_> = call.path.split('/').skip(1).collect();
        let operation = operation_of(&path, call);
        let credential = call.headers.get("authorization").or(call.headers.get("job-token"));
        self.requests.push((operation.clone(), credential.unwrap().clone()));
        let position = self.faults.iter().position(|fault| fault.operation == operation);
        match position.map(|at| self.faults.remove(at)) {
            Some(Fault { status, headers, body, arrives, is_cut, .. }) => {
                if arrives {
                    self.answer(&path, call);
                }
                Answer { status, headers, body, is_cut }
            }
            None => self.answer(&path, call),
        }
    }

    fn answer(&mut self, path: &[&str], call: &Call) -> Answer {
        let answer = match path {
            ["github"] => self.graphql(Self::github, call),
            ["linear"] => self.graphql(Self::linear, call),
            ["gitlab", "api", "graphql"] => self.graphql(Self::gitlab_graphql, call),
            ["github", "repos", "acme", "library", "collaborators", login, "permission"] => {
                self.github_permission(login)
            }
            ["gitlab", "api", "v4", rest @ ..] => self.gitlab(rest, call),
            ["jira", "rest", "api", "3", rest @ ..] => self.jira(rest, call),
            ["bitbucket", rest @ ..] => self.bitbucket(rest, call),
            _ => panic!("nothing is served at {}", call.path),
        };
        call.record(&answer);
        answer
    }

    fn graphql(&mut self, resolve: fn(&mut Self, &str, &Value) -> Value, call: &Call) -> Answer {
        let mut data = resolve(self, call.body.text("operationName"), &call.body["variables"]);
        let words = call.body.text("query").split(|c: char| !c.is_alphanumeric() && c != '_');
        select(&mut data, &words.collect::<Vec<_>>());
        Answer::ok(match data {
            Value::Null => json!({"data": null, "errors": [{"message": "Entity not found"}]}),
            data => json!({"data": data}),
        })
    }

    fn has_issue(&self, number: u64) -> bool {
        number == 7 || self.children.contains(&number)
    }

    fn pull(&self, number: &str) -> Option<&Value> {
        self.pulls.iter().find(|pull| pull["number"] == number.parse::<u64>().unwrap())
    }

    /// A comment on the pull request.
    pub fn remark(&mut self, login: &str, body: &str) -> &mut Value {
        let author = json!({"__typename": "User", "login": login});
        let remark = json!({"body": body, "author": author, "createdAt": self.now()});
        self.remarks.push_mut(remark)
    }

    pub fn now(&mut self) -> String {
        self.clock += 1;
        format!("2026-01-01T00:{:02}:{:02}Z", self.clock / 60, self.clock % 60)
    }

    pub fn apply(&mut self, label: &str) {
        let at = self.now();
        self.labels.push((label.into(), at));
    }

    pub fn edit(&mut self, more: &str) {
        self.text = format!("{}{more}", self.text);
        self.edited_at = Some(self.now());
    }

    pub fn say(&mut self, body: &str, key: Option<&Value>) {
        let at = self.now();
        let person = json!({"login": "dev", "name": "dev"});
        self.comments.push(json!({
            "id": key.unwrap_or(&json!(at)), "body": body,
            "url": format!("https://tracker.test/{at}"), "createdAt": at,
            "viewerDidAuthor": true, "author": person, "user": person,
        }));
    }

    pub fn label_names(&self) -> Vec<&str> {
        self.labels.iter().map(|(name, _)| name.as_str()).collect()
    }

    pub fn count(&self, operation: &str) -> usize {
        self.requests.iter().filter(|(name, _)| name == operation).count()
    }

    fn label_nodes(&self) -> impl Iterator<Item = Value> {
        // `group/name` stands for a label in one of Linear's groups.
        self.labels.iter().map(|(id, _)| match id.split_once('/') {
            Some((group, name)) => json!({"id": id, "name": name, "parent": {"name": group}}),
            None => json!({"id": id, "name": id}),
        })
    }

    fn blockers_of(&self, number: u64) -> impl Iterator<Item = u64> {
        let is_child = self.children.contains(&number);
        self.children.iter().copied().filter(move |other| is_child && *other < number)
    }

    fn text_of(&self, number: u64) -> String {
        if number == 7 { self.text.clone() } else { format!("## Scope\n- src/part{number}/\n") }
    }
}
