//! Linear's GraphQL API.

use serde_json::{Value, json};

use super::{World, page};

impl World {
    pub(super) fn linear(&mut self, operation: &str, variables: &Value) -> Value {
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
            _ if !self.has_issue(number) => return Value::Null,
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
