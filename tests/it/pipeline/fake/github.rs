//! GitHub's GraphQL API, and its one REST route that firegate uses.

use serde_json::{Value, json};

use super::{Answer, World, page};

impl World {
    pub(super) fn github(&mut self, operation: &str, variables: &Value) -> Value {
        let number = variables["number"].as_u64().unwrap_or(7);
        let label = variables["label"].as_str().unwrap_or_default();
        let node = |number: u64| {
            json!({"id": "node", "number": number, "title": "Renewals",
                "body": self.text_of(number), "state": "OPEN",
                "url": "https://github.com/acme/library/issues/7", "lastEditedAt": self.edited_at,
                "repository": {"nameWithOwner": "acme/library"}})
        };
        let ids = || variables["labels"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
        let repository = match operation {
            "Issue" | "Labels" if !self.has_issue(number) => {
                return Value::Null;
            }
            "Whoami" | "IssueAccess" => {
                let role = if self.role < 15 { "READ" } else { "WRITE" };
                let repository = json!({
                    "id": "repository", "hasIssuesEnabled": true, "viewerPermission": role,
                    "issues": {"nodes": []},
                });
                return json!({"viewer": {"login": "dev"}, "repository": repository});
            }
            "Issue" => json!({"issue": node(number)}),
            "Children" | "ChildrenAlone" => {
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
            "Remarks" => {
                json!({"pullRequest": {"comments": page(self.remarks.clone(), variables)}})
            }
            "Heads" => json!({
                "pullRequests": {"nodes": []},
                "defaultBranchRef": {"target": {"oid": "1".repeat(40)}},
            }),
            "ClosingPulls" => {
                json!({
                    "issue": {
                        "closedByPullRequestsReferences": page(self.closing.clone(), variables)
                    }
                })
            }
            "Pull" => match self.pull(&number.to_string()) {
                Some(pull) => json!({"pullRequest": pull}),
                None => return Value::Null,
            },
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

    pub(super) fn github_permission(&self, login: &str) -> Answer {
        let permission = if self.writers.contains(&login) { "write" } else { "read" };
        Answer::ok(json!({"permission": permission, "role_name": permission, "user": null}))
    }
}
