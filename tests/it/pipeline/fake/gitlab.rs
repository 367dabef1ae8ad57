//! GitLab's REST API, and the two GraphQL operations beside it.

use serde_json::{Value, json};

use super::{Answer, Call, Fields, PAGE_SIZE, World, page};

const PROJECT: &str = "acme/books/library";
const CREATED: &str = "2026-01-01T01:00:00.000+01:00";

fn user(login: &str) -> Value {
    json!({"id": id_of(login), "username": login, "name": login, "bot": login.ends_with("bot")})
}

/// A number that leads back to the name.
pub fn id_of(login: &str) -> u64 {
    LOGINS.iter().position(|known| *known == login).unwrap() as u64 + 1
}

const LOGINS: [&str; 6] = ["dev", "somebody", "owner", "stranger", "renovate-bot", "agent"];

fn paged(items: impl IntoIterator<Item = Value>, call: &Call) -> Answer {
    let items = Vec::from_iter(items);
    let number = call.number("page").unwrap_or(1);
    let has_more = number * PAGE_SIZE < items.len();
    let next = if has_more { (number + 1).to_string() } else { String::new() };
    Answer::ok(items.into_iter().skip((number - 1) * PAGE_SIZE).take(PAGE_SIZE).collect())
        .with("X-Next-Page", next)
        .with("Link", "<http://inner.invalid/api/v4/next>; rel=\"next\"")
}

fn not_found() -> Answer {
    Answer::of(404, json!({"message": "404 Not found"}))
}

fn note(id: usize, comment: &Value) -> Value {
    json!({
        "id": id, "body": comment["body"], "author": user(comment["author"].text("login")),
        "created_at": comment["createdAt"], "system": comment["system"] == true,
        "updated_at": comment.get("editedAt").unwrap_or(&comment["createdAt"]),
    })
}

fn job(check: &Value) -> Value {
    let status = match check["conclusion"].as_str() {
        Some("SUCCESS") => "success",
        Some("FAILURE") => "failed",
        Some("MANUAL") => "manual",
        _ => "pending",
    };
    json!({"name": check["name"], "status": status, "allow_failure": check["mayFail"] == true})
}

impl World {
    fn gitlab_issue(&self, number: u64) -> Value {
        json!({
            "iid": number, "title": "Renewals", "description": self.text_of(number),
            "state": "opened", "web_url": "https://tracker.test/7", "labels": self.label_names(),
            "references": {"full": format!("{PROJECT}#{number}")}, "moved_to_id": null,
        })
    }

    fn merge_request(&self, pull: &Value) -> Value {
        let state = pull.text("state").to_lowercase().replace("open", "opened");
        let jobs: Vec<_> = self.checks.first().into_iter().flatten().map(job).collect();
        let has =
            |status| jobs.iter().any(|it| it["status"] == status && it["allow_failure"] != true);
        let status = [("pending", "running"), ("manual", "manual"), ("failed", "failed")]
            .into_iter()
            .find(|(of_job, _)| has(*of_job))
            .map_or("success", |(_, of_pipeline)| of_pipeline);
        let mut pipeline = json!({
            "id": 70, "project_id": 1, "sha": pull["headRefOid"], "ref": pull["headRefName"],
            "status": status, "web_url": "https://tracker.test/pipelines/70",
        });
        for (field, value) in self.pipeline.as_object().into_iter().flatten() {
            pipeline[field] = value.clone();
        }
        let labels = pull["labels"]["nodes"].as_array().into_iter().flatten();
        json!({
            "iid": pull["number"], "title": pull["title"], "description": pull["body"],
            "state": state, "web_url": pull["url"], "draft": pull["isDraft"],
            "source_branch": pull["headRefName"], "sha": pull["headRefOid"],
            "labels": Value::from_iter(labels.map(|label| label["name"].clone())),
            "created_at": pull["createdAt"], "author": user(pull["author"].text("login")),
            "merge_user": user("owner"), "has_conflicts": pull["mergeable"] == "CONFLICTING",
            "head_pipeline": (!jobs.is_empty()).then_some(pipeline),
        })
    }

    /// As GitLab does, it carries out a `/label` at the margin of a note.
    fn add_note(&mut self, body: &str) -> Answer {
        body.trim().lines().filter_map(|line| line.strip_prefix("/label ~")).for_each(|label| {
            self.apply(label);
        });
        self.say(body, None);
        Answer::of(201, note(self.comments.len(), self.comments.last().unwrap()))
    }

    fn relabel(&mut self, number: u64, body: &Value) -> Answer {
        let named = |field| body[field].as_str().into_iter().flat_map(|names| names.split(','));
        if self.role >= 15 {
            self.labels.retain(|(name, _)| !named("remove_labels").any(|gone| gone == name));
            for name in named("add_labels") {
                if !self.label_names().contains(&name) {
                    self.apply(name);
                }
            }
        }
        Answer::ok(self.gitlab_issue(number))
    }

    pub(super) fn gitlab(&mut self, path: &[&str], call: &Call) -> Answer {
        match path {
            ["user"] => Answer::ok(user("dev")),
            ["users", id] => Answer::ok(user(LOGINS[id.parse::<usize>().unwrap() - 1])),
            ["personal_access_tokens", "self"] => Answer::ok(json!({"scopes": [self.token_scope]})),
            ["groups", "acme%2Fbooks", "epics", "1", "issues"] => {
                paged(self.children.iter().map(|child| self.gitlab_issue(*child)), call)
            }
            ["projects", "acme%2Fbooks%2Flibrary" | "1", "issues", number, rest @ ..] => {
                self.gitlab_issues(number.parse().unwrap(), rest, call)
            }
            ["projects", "acme%2Fbooks%2Flibrary" | "1", rest @ ..] => {
                self.gitlab_project(rest, call)
            }
            _ => not_found(),
        }
    }

    fn gitlab_issues(&mut self, number: u64, rest: &[&str], call: &Call) -> Answer {
        match (call.method.as_str(), rest) {
            _ if !self.has_issue(number) => not_found(),
            ("GET", []) => Answer::ok(self.gitlab_issue(number)),
            ("PUT", []) => self.relabel(number, &call.body),
            ("GET", ["links"]) => {
                let link = |(other, kind)| {
                    let mut issue = self.gitlab_issue(other);
                    issue["link_type"] = Value::from(kind);
                    issue
                };
                let blockers = self.blockers_of(number).map(|other| (other, "is_blocked_by"));
                Answer::ok(blockers.chain([(98, "blocks"), (99, "relates_to")]).map(link).collect())
            }
            ("GET", ["closed_by"]) => {
                paged(self.closing.iter().map(|pull| self.merge_request(pull)), call)
            }
            ("GET", ["resource_label_events"]) => {
                let event = |(name, at): &(String, String)| {
                    json!({
                        "action": "add", "created_at": at, "label": {"name": name}
                    })
                };
                let deleted = json!({"action": "add", "created_at": CREATED, "label": null});
                paged([deleted].into_iter().chain(self.labels.iter().map(event)), call)
            }
            ("GET", ["notes"]) => {
                assert_eq!(call.query["sort"], "asc");
                let by_gitlab = json!({
                    "body": "changed the description", "author": {"login": "dev"},
                    "createdAt": CREATED, "system": true,
                });
                let notes = self.comments.iter().chain([&by_gitlab]).zip(1..);
                paged(notes.map(|(comment, id)| note(id, comment)), call)
            }
            ("POST", ["notes"]) => self.add_note(call.body.text("body")),
            _ => panic!("GitLab was asked for {call:?}"),
        }
    }

    fn gitlab_project(&mut self, rest: &[&str], call: &Call) -> Answer {
        let is_job = call.headers.contains_key("job-token");
        match (call.method.as_str(), rest) {
            ("GET", ["merge_requests"]) => {
                paged(self.pulls.iter().map(|pull| self.merge_request(pull)), call)
            }
            ("GET", ["merge_requests", number]) => self
                .pull(number)
                .map_or_else(not_found, |pull| Answer::ok(self.merge_request(pull))),
            ("GET", ["merge_requests", _, "notes"]) => {
                paged(self.remarks.iter().zip(1..).map(|(remark, id)| note(id, remark)), call)
            }
            // A job's own token may read merge requests, and little else.
            _ if is_job => Answer::of(401, json!({"message": "401 Unauthorized"})),
            ("GET", ["issues"]) => {
                let is_asked = call.query.get("labels").is_some_and(|it| it.ends_with("halt-all"));
                paged((is_asked && self.halts_all).then(|| self.gitlab_issue(9)), call)
            }
            ("GET", ["labels"]) => {
                let halt_all = self.halts_all.then_some("automation:halt-all");
                let names = self.known_labels.iter().map(String::as_str).chain(halt_all);
                let found = names.filter(|name| name.contains(&call.query["search"]));
                paged(found.map(|name| json!({"name": name})), call)
            }
            ("POST", ["labels"]) => {
                self.known_labels.push(call.body.text("name").into());
                Answer::of(201, call.body.clone())
            }
            ("GET", ["members", "all", id]) => match LOGINS[id.parse::<usize>().unwrap() - 1] {
                "dev" => Answer::ok(json!({"access_level": self.role})),
                login if self.writers.contains(&login) => Answer::ok(json!({"access_level": 40})),
                _ => not_found(),
            },
            ("GET", ["pipelines"] | ["pipelines", "70", "bridges"]) => paged([], call),
            ("GET", ["pipelines", "70", "jobs"]) => paged(self.checks[0].iter().map(job), call),
            ("GET", ["repository", "commits", sha]) => {
                Answer::ok(json!({"id": sha, "parent_ids": ["0".repeat(40), "1".repeat(40)]}))
            }
            _ => panic!("GitLab was asked for {call:?}"),
        }
    }

    pub(super) fn gitlab_graphql(&mut self, operation: &str, variables: &Value) -> Value {
        let child = |number: &u64| {
            json!({
                "iid": number.to_string(), "title": "Renewals", "state": "OPEN",
                "description": self.text_of(*number), "webUrl": "https://tracker.test/7",
                "project": {"fullPath": PROJECT},
            })
        };
        let widget = match operation {
            "Children" => json!({"children": page(self.children.iter().map(child), variables)}),
            _ => json!({"lastEditedAt": self.edited_at}),
        };
        json!({"project": {"workItems": {"nodes": [{"widgets": [{}, widget, {}]}]}}})
    }
}
