//! Jira Cloud's REST API, version 3.

use serde_json::{Value, json};

use super::{Answer, Call, Fields, PAGE_SIZE, World};

/// As Jira writes a time.
fn time(at: &str) -> String {
    at.replace('Z', ".000+0000")
}

/// The rich text of a description that has only headings, bullets and plain lines.
fn rich_text(markdown: &str) -> Value {
    let paragraph = |line: &str| {
        let text = match line.strip_prefix('`') {
            Some(code) => {
                json!({"type": "text", "text": code.replace('`', ""), "marks": [{"type": "code"}]})
            }
            None => json!({"type": "text", "text": line}),
        };
        json!({"type": "paragraph", "content": [text]})
    };
    let block = |line: &str| match line.split_once(' ') {
        Some(("##", title)) => {
            json!({
                "type": "heading", "attrs": {"level": 2}, "content": paragraph(title)["content"]
            })
        }
        Some(("-", item)) => json!({
            "type": "bulletList", "content": [{"type": "listItem", "content": [paragraph(item)]}]
        }),
        _ => paragraph(line),
    };
    let blocks = markdown.lines().filter(|line| !line.is_empty()).map(block);
    json!({"type": "doc", "version": 1, "content": Value::from_iter(blocks)})
}

fn counted(field: &str, items: impl Iterator<Item = Value>, call: &Call) -> Answer {
    let items = Vec::from_iter(items);
    let start = call.number("startAt").unwrap_or(0);
    let page: Value = items.iter().skip(start).take(PAGE_SIZE).cloned().collect();
    Answer::ok(json!({field: page, "startAt": start, "maxResults": 100, "total": items.len()}))
}

fn comment(id: usize, comment: &Value) -> Value {
    let is_rich = comment["richText"].is_object() && comment.get("editedAt").is_none();
    json!({
        "id": id.to_string(), "created": time(comment.text("createdAt")),
        "updated": time(comment["editedAt"].as_str().unwrap_or(comment.text("createdAt"))),
        "body": if is_rich { comment["richText"].clone() } else { rich_text(comment.text("body")) },
        "author": {"accountId": comment["author"]["login"], "displayName": "dev"},
    })
}

impl World {
    fn jira_issue(&self, number: u64) -> Value {
        let status = json!({"name": "To Do", "statusCategory": {"key": "new"}});
        let link = |side: &str, other: u64| {
            json!({
                "type": {"name": "Blocks", "inward": "is blocked by", "outward": "blocks"},
                side: {"key": format!("LIB-{other}"), "fields": {"status": status}},
            })
        };
        let blockers = self.blockers_of(number).map(|other| link("inwardIssue", other));
        let labels = if number == 9 { vec!["automation:halt-all"] } else { self.label_names() };
        let mut fields = json!({
            "summary": "Renewals", "description": rich_text(&self.text_of(number)),
            "status": status, "resolution": null, "labels": labels,
            "issuelinks": Value::from_iter(blockers.chain([link("outwardIssue", 99)])),
        });
        for (field, value) in self.jira_fields.as_object().into_iter().flatten() {
            fields[field] = value.clone();
        }
        json!({"id": format!("100{number}"), "key": format!("LIB-{number}"), "fields": fields})
    }

    fn search(&self, call: &Call) -> Answer {
        let found = match call.query["jql"].as_str() {
            r#"parent = "LIB-7" ORDER BY key ASC"# => self.children.clone(),
            r#"labels = "automation:halt-all" AND project = "LIB""# if self.halts_all => vec![9],
            _ => Vec::new(),
        };
        let start = call.number("nextPageToken").unwrap_or(0);
        let issues =
            found.iter().skip(start).take(PAGE_SIZE).map(|number| self.jira_issue(*number));
        let is_last = start + PAGE_SIZE >= found.len();
        let mut page = json!({"issues": Value::from_iter(issues), "isLast": is_last});
        if !is_last {
            page["nextPageToken"] = (start + PAGE_SIZE).to_string().into();
        }
        Answer::ok(page)
    }

    pub(super) fn jira(&mut self, path: &[&str], call: &Call) -> Answer {
        match path {
            ["myself"] => Answer::ok(json!({"accountId": "dev", "displayName": "dev"})),
            ["mypermissions"] => {
                let held = call.query["permissions"]
                    .split(',')
                    .map(|key| (key, json!({"key": key, "havePermission": key != self.lacks})));
                Answer::ok(json!({"permissions": Value::from_iter(held)}))
            }
            ["search", "jql"] => self.search(call),
            ["comment", "list"] => {
                let expanded = call.body["ids"].as_array().unwrap().iter().map(|id| {
                    let properties =
                        &self.comments[id.as_u64().unwrap() as usize - 1]["properties"];
                    json!({
                        "id": id.to_string(), "properties": properties.as_array().unwrap_or(&vec![])
                    })
                });
                Answer::ok(json!({"values": Value::from_iter(expanded), "isLast": true}))
            }
            ["issue", key, rest @ ..] => {
                self.jira_issues(key.strip_prefix("LIB-").unwrap().parse().unwrap(), rest, call)
            }
            _ => panic!("Jira was asked for {call:?}"),
        }
    }

    fn jira_issues(&mut self, number: u64, rest: &[&str], call: &Call) -> Answer {
        match (call.method.as_str(), rest) {
            _ if !self.has_issue(number) => {
                Answer::of(404, json!({"errorMessages": ["Issue does not exist."], "errors": {}}))
            }
            ("GET", []) => Answer::ok(self.jira_issue(number)),
            ("PUT", []) => {
                for change in call.body["update"]["labels"].as_array().unwrap() {
                    self.labels.retain(|(name, _)| change["remove"] != *name);
                    let new = change["add"].as_str().filter(|it| !self.label_names().contains(it));
                    new.into_iter().for_each(|name| self.apply(name));
                }
                Answer::of(204, Value::Null)
            }
            ("GET", ["changelog"]) => {
                let names = self.label_names();
                let labellings = self.labels.iter().enumerate().map(|(count, (_, at))| {
                    let item = json!({
                        "field": "labels", "fieldId": "labels",
                        "fromString": names[..count].join(" "),
                        "toString": names[..=count].join(" "),
                    });
                    json!({"created": time(at), "items": [item]})
                });
                let edit = self.edited_at.iter().map(|at| {
                    let item = json!({"field": "description", "fieldId": "description"});
                    json!({"created": time(at), "items": [item]})
                });
                counted("values", labellings.chain(edit), call)
            }
            ("GET", ["comment"]) => counted(
                "comments",
                self.comments.iter().zip(1..).map(|(it, id)| comment(id, it)),
                call,
            ),
            ("POST", ["comment"]) => {
                self.say("Goal: renew loans.", None);
                let count = self.comments.len();
                self.comments[count - 1]["richText"] = call.body["body"].clone();
                self.comments[count - 1]["properties"] = call.body["properties"].clone();
                Answer::of(201, comment(count, &self.comments[count - 1]))
            }
            _ => panic!("Jira was asked for {call:?}"),
        }
    }
}
