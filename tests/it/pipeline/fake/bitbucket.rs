//! Bitbucket Cloud's REST API, version 2.0.

use serde_json::{Value, json};

use super::{Answer, Call, Fields, PAGE_SIZE, World};

/// Every account goes by the same nickname, which Bitbucket allows.
fn user(login: &str) -> Value {
    json!({
        "type": "user", "uuid": format!("{{{login}}}"), "account_id": login, "nickname": "owner",
        "display_name": login,
    })
}

fn paged(items: impl Iterator<Item = Value>, call: &Call) -> Answer {
    let items = Vec::from_iter(items);
    let number = call.number("page").unwrap_or(1);
    let values = items.iter().skip((number - 1) * PAGE_SIZE).take(PAGE_SIZE).cloned();
    let mut page = json!({"values": Value::from_iter(values), "pagelen": PAGE_SIZE});
    if number * PAGE_SIZE < items.len() {
        let next = format!("http://{}{}?page={}", call.headers["host"], call.path, number + 1);
        page["next"] = next.into();
    }
    Answer::ok(page)
}

fn error(status: u16, message: &str) -> Answer {
    Answer::of(status, json!({"type": "error", "error": {"message": message}}))
}

fn pull_request(pull: &Value) -> Value {
    json!({
        "type": "pullrequest", "id": pull["number"], "title": pull["title"],
        "summary": {"raw": pull["body"]}, "draft": pull["isDraft"],
        "state": pull.text("state").replace("CLOSED", "DECLINED"),
        "links": {"html": {"href": pull["url"]}},
        "source": {
            "branch": {"name": pull["headRefName"]},
            "commit": {"hash": pull.text("headRefOid")[..12]},
            "repository": {"type": "repository", "full_name": "acme/library"},
        },
        "created_on": pull.text("createdAt").replace('Z', ".132459+00:00"),
        "author": user(pull["author"].text("login")), "closed_by": user("owner"),
    })
}

fn status(check: &Value) -> Value {
    let state = match check["conclusion"].as_str() {
        Some("SUCCESS") => "SUCCESSFUL",
        Some("FAILURE") => "FAILED",
        _ => "INPROGRESS",
    };
    json!({"type": "build", "key": "key", "name": check["name"], "state": state})
}

impl World {
    pub(super) fn bitbucket(&mut self, path: &[&str], call: &Call) -> Answer {
        match path {
            ["user"] => Answer::ok(user("dev")),
            ["workspaces", "acme", "permissions", "repositories", "library"] if self.role < 50 => {
                error(403, "Only administrators may see this.")
            }
            ["workspaces", "acme", "permissions", "repositories", "library"] => {
                let grant = |login: &&str| {
                    json!({
                        "type": "repository_permission", "permission": "write", "user": user(login)
                    })
                };
                paged(self.writers.iter().map(grant), call)
            }
            ["repositories", "acme", "library", rest @ ..] => self.bitbucket_repository(rest, call),
            _ => error(404, "Resource not found"),
        }
    }

    fn bitbucket_repository(&self, rest: &[&str], call: &Call) -> Answer {
        match rest {
            [] => Answer::ok(json!({"type": "repository", "full_name": "acme/library"})),
            ["pullrequests"] => paged(self.pulls.iter().map(pull_request), call),
            ["pullrequests", number] => match self.pull(number) {
                Some(pull) => Answer::ok(pull_request(pull)),
                None => error(404, "Resource not found"),
            },
            ["pullrequests", number, "conflicts"] => {
                let place = format!("/bitbucket/repositories/acme/library/file-conflicts/{number}");
                Answer::of(302, Value::Null).with("Location", place)
            }
            ["file-conflicts", number] => {
                let pull = self.pull(number).filter(|pull| pull["mergeable"] == "CONFLICTING");
                paged(pull.iter().map(|_| json!({"type": "conflict", "path": "a"})), call)
            }
            ["pullrequests", _, "comments"] => {
                let comment = |(remark, id): (&Value, u64)| {
                    json!({
                        "type": "pullrequest_comment", "id": id, "content": {"raw": remark["body"]},
                        "user": user(remark["author"].text("login")),
                        "deleted": false, "pending": remark["pending"] == true,
                    })
                };
                paged(self.remarks.iter().zip(1..).map(comment), call)
            }
            ["commit", _, "statuses"] => {
                paged(self.checks.first().into_iter().flatten().map(status), call)
            }
            _ => panic!("Bitbucket was asked for {call:?}"),
        }
    }
}
