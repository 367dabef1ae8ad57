//! GitHub and Linear on a loopback port. Lists come two items to a page, and a reply holds only the
//! fields that its query names.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::support::{DESCRIPTION, Ran, Sandbox};

pub const TOKEN: &str = "token-of-the-test";
const PAGE_SIZE: usize = 2;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Service {
    GitHub,
    Linear,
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
    pub pulls: Vec<Value>,
    pub closing: Vec<Value>,
    /// The checks at each look. The last list stays.
    pub checks: Vec<Vec<Value>>,
    pub required: Vec<&'static str>,
    pub faults: Vec<Fault>,
    /// Each operation with its `Authorization` header.
    pub requests: Vec<(String, String)>,
    clock: u64,
}

pub struct Fake {
    pub sandbox: Sandbox,
    /// Issue 7, as the service spells it.
    pub issue: &'static str,
    pub url: String,
    world: Arc<Mutex<World>>,
    server: Arc<Server>,
}

impl Fake {
    /// A project whose user has chosen `service` as the tracker.
    pub fn of(service: Service) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let world = Arc::new(Mutex::new(World { text: DESCRIPTION.into(), ..World::default() }));
        let listener = server.clone();
        let shared = world.clone();
        thread::spawn(move || {
            listener.incoming_requests().for_each(|request| serve(&shared, request))
        });
        let sandbox = Sandbox::on_main();
        let (issue, config) = match service {
            Service::GitHub => ("7", "kind = 'github'".into()),
            Service::Linear => {
                ("LIB-7", format!("kind = 'linear'\nteam = 'LIB'\napi_url = '{url}/linear'"))
            }
        };
        sandbox.write("../.config/firegate/config.toml", format!("[tracker]\n{config}\n"));
        sandbox.write("../prompt.md", "Goal: renew loans.\n");
        Self { sandbox, issue, url, world, server }
    }

    pub fn both() -> [Self; 2] {
        [Service::GitHub, Service::Linear].map(Self::of)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// The variables that point both services at this server.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let fixed = [
            ("ISSUE", self.issue),
            ("GH_TOKEN", TOKEN),
            ("LINEAR_API_KEY", TOKEN),
            ("GH_REPO", "acme/library"),
        ];
        let mut variables = Vec::from(fixed.map(|(name, value)| (name, value.to_owned())));
        variables.push(("GITHUB_GRAPHQL_URL", format!("{}/github", self.url)));
        variables
    }

    /// Runs a script in which `$ISSUE` is the issue. It must not print the token.
    pub fn run(&self, script: &str) -> Ran {
        Ran::of(self.sandbox.command("bash").envs(self.environment()).args(["-euc", script]), b"")
            .never_says(TOKEN)
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(world: &Mutex<World>, mut request: tiny_http::Request) {
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
    let operation = body["operationName"].as_str().unwrap();
    let mut world = world.lock().unwrap();
    let authorization =
        request.headers().iter().find(|header| header.field.equiv("Authorization")).unwrap();
    world.requests.push((operation.into(), authorization.value.to_string()));
    let fault = world
        .faults
        .iter()
        .position(|fault| fault.operation == operation)
        .map(|at| world.faults.remove(at));
    let mut reply = Value::Null;
    if fault.as_ref().is_none_or(|fault| fault.arrives) {
        let answer = if request.url() == "/linear" { World::linear } else { World::github };
        let mut data = answer(&mut world, operation, &body["variables"]);
        let words: Vec<_> = body["query"]
            .as_str()
            .unwrap()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        select(&mut data, &words);
        reply = if data.is_null() {
            json!({"data": null, "errors": [{"message": "Entity not found"}]})
        } else {
            json!({"data": data})
        };
    }
    let fault = fault.unwrap_or(Fault { status: 200, body: reply, ..Fault::default() });
    let mut response = Response::from_string(fault.body.to_string()).with_status_code(fault.status);
    for (name, value) in fault.headers {
        response.add_header(Header::from_bytes(name, value).unwrap());
    }
    let _ = request.respond(response);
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
        self.labels.iter().map(|(name, _)| json!({"id": name, "name": name}))
    }

    fn blockers_of(&self, number: u64) -> impl Iterator<Item = u64> {
        let is_child = self.children.contains(&number);
        self.children.iter().copied().filter(move |other| is_child && *other < number)
    }

    fn text_of(&self, number: u64) -> String {
        if number == 7 { self.text.clone() } else { format!("## Scope\n- src/part{number}/\n") }
    }

    fn github(&mut self, operation: &str, variables: &Value) -> Value {
        let number = variables["number"].as_u64().unwrap_or(7);
        let label = variables["label"].as_str().unwrap_or_default();
        let node = |number: u64| {
            json!({"id": "node", "number": number, "title": "Renewals",
                "body": self.text_of(number), "state": "OPEN",
                "url": "https://tracker.test/7", "lastEditedAt": self.edited_at,
                "repository": {"nameWithOwner": "acme/library"}})
        };
        let ids = || variables["labels"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
        let repository = match operation {
            "Issue" | "Labels" if number != 7 && !self.children.contains(&number) => {
                return Value::Null;
            }
            "Whoami" => {
                return json!({"viewer": {"login": "dev"}, "repository": {"id": "repository"}});
            }
            "Issue" => json!({"issue": node(number)}),
            "Children" => {
                let child = |number: &u64| {
                    let mut child = node(*number);
                    child["blockedBy"] = page(self.blockers_of(*number).map(node), &Value::Null);
                    child
                };
                json!({"issue": {"subIssues": page(self.children.iter().map(child), variables)}})
            }
            "Blockers" => {
                json!({"issue": {"blockedBy": page(self.blockers_of(number).map(node), variables)}})
            }
            "Labels" => json!({"issue": {"labels": page(self.label_nodes(), variables)}}),
            "Labellings" => {
                let events = self.labels.iter().map(
                    |(name, at)| json!({"createdAt": at, "label": {"id": name, "name": name}}),
                );
                json!({"issue": {"timelineItems": page(events, variables)}})
            }
            "Labelled" if self.halts_all && label.ends_with("all") => {
                json!({"label": {"issues": page([node(9)], variables)}})
            }
            "Labelled" => json!({"label": null}),
            "Label" => {
                json!({
                    "label": self.known_labels.iter().find(|name| *name == label).map(
                        |id| json!({"id": id})
                    )
                })
            }
            "Comments" => json!({"issue": {"comments": page(self.comments.clone(), variables)}}),
            "CreateLabel" => {
                self.known_labels.push(label.into());
                return json!({"createLabel": {"label": {"id": label}}});
            }
            "AddLabels" | "RemoveLabels" => {
                self.labels.retain(|(name, _)| !ids().any(|id| id == name));
                ids().filter(|_| operation == "AddLabels").for_each(|id| self.apply(id));
                return json!({"addLabelsToLabelable": {}, "removeLabelsFromLabelable": {}});
            }
            "Comment" => {
                self.say(variables["body"].as_str().unwrap(), None);
                return json!({"addComment": {"commentEdge": {"node": self.comments.last()}}});
            }
            "OpenPulls" => json!({"pullRequests": page(self.pulls.clone(), variables)}),
            "Proposal" => {
                json!({"pullRequest": self.pulls.iter().find(|pull| pull["number"] == number)})
            }
            "ClosingPulls" => {
                json!({
                    "issue": {
                        "closedByPullRequestsReferences": page(self.closing.clone(), variables)
                    }
                })
            }
            "Pull" => {
                json!({"pullRequest": self.pulls.iter().find(|pull| pull["number"] == number)})
            }
            "Checks" => {
                let contexts = self.checks.first().map(|checks| page(checks.clone(), variables));
                if self.checks.len() > 1
                    && contexts.as_ref().unwrap()["pageInfo"]["hasNextPage"] == false
                {
                    self.checks.remove(0);
                }
                json!({
                    "object": {
                        "statusCheckRollup": contexts.map(|contexts| json!({"contexts": contexts}))
                    }
                })
            }
            "Protection" => json!({"pullRequest": {"baseRef": {"refUpdateRule": null}}}),
            "Rules" => {
                let rules = self.required.iter().map(
                    |name| json!({"parameters": {"requiredStatusChecks": [{"context": name}]}}),
                );
                json!({"pullRequest": {"baseRef": {"rules": page(rules, variables)}}})
            }
            _ => panic!("GitHub was asked for {operation}"),
        };
        json!({"repository": repository})
    }

    fn linear(&mut self, operation: &str, variables: &Value) -> Value {
        let number = variables["id"]
            .as_str()
            .and_then(|id| id.rsplit('-').next()?.parse().ok())
            .unwrap_or(7);
        let label = variables["label"].as_str().unwrap_or_default();
        let node = |number: u64| {
            json!({"id": format!("uuid-{number}"), "identifier": format!("LIB-{number}"),
                "title": "Renewals",
                "description": self.text_of(number), "url": "https://tracker.test/7",
                "state": {"type": "started"}, "team": {"id": "lib"}})
        };
        let relations = |number| {
            let blocking = self
                .blockers_of(number)
                .map(|blocker| json!({"type": "blocks", "issue": node(blocker)}));
            blocking.chain([json!({"type": "related", "issue": node(99)})])
        };
        let issue = match operation {
            _ if number != 7 && !self.children.contains(&number) => return Value::Null,
            "Whoami" => return json!({"viewer": {"name": "dev"}}),
            "Team" => {
                return json!({
                    "teams": {
                        "nodes": if variables["key"] == "LIB" {
                            json!([{"id": "lib"}])
                        } else { json!([]) }
                    }
                });
            }
            "Ancestors" => return json!({"team": {"ancestors": []}}),
            "Issue" => node(number),
            "Children" => {
                let child = |number: &u64| {
                    let mut child = node(*number);
                    child["inverseRelations"] = page(relations(*number), &Value::Null);
                    child
                };
                json!({"children": page(self.children.iter().rev().map(child), variables)})
            }
            "Blockers" => json!({"inverseRelations": page(relations(number), variables)}),
            "Labels" => json!({"labels": page(self.label_nodes(), variables)}),
            "History" => {
                let edit = self.edited_at.iter().map(
                    |at| json!({"createdAt": at, "updatedAt": at, "updatedDescription": true}),
                );
                let added = self.labels.iter().map(
                    |(id, at)| json!({"createdAt": at, "updatedAt": at, "addedLabelIds": [id]}),
                );
                json!({"history": page(added.chain(edit), variables)})
            }
            "Comments" => json!({"comments": page(self.comments.iter().rev().cloned(), variables)}),
            "Labelled" => {
                let is_halt_all =
                    self.halts_all && variables["filter"].to_string().contains("halt-all");
                return json!({"issues": page(is_halt_all.then(|| node(9)), variables)});
            }
            "LabelsNamed" => {
                let foreign =
                    json!({"id": "another team's", "isGroup": false, "team": {"id": "other"}});
                let own = self.known_labels.iter().filter(|name| *name == label);
                let own = own.map(|id| json!({"id": id, "isGroup": false, "team": {"id": "lib"}}));
                return json!({"issueLabels": page([foreign].into_iter().chain(own), variables)});
            }
            "CreateLabel" => {
                self.known_labels.push(label.into());
                return json!({"issueLabelCreate": {"success": true, "issueLabel": {"id": label}}});
            }
            "AddLabel" => {
                self.apply(label);
                return json!({
                    "issueAddLabel": {
                        "success": self.known_labels.iter().any(|known| known == label)
                    }
                });
            }
            "RemoveLabel" => {
                let position = self.labels.iter().position(|(name, _)| name == label);
                return json!({
                    "issueRemoveLabel": {
                        "success": position.map(|at| self.labels.remove(at)).is_some()
                    }
                });
            }
            "Comment" => {
                self.say(variables["body"].as_str().unwrap(), Some(&variables["key"]));
                return json!({"commentCreate": {"success": true, "comment": self.comments.last()}});
            }
            _ => panic!("Linear was asked for {operation}"),
        };
        json!({"issue": issue})
    }
}
