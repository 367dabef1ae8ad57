//! Jobs whose issues or pull requests come from a service.

use serde_json::{Value, json};

use super::{DRIFT, IN_SCOPE, LABEL, Pull, land, project};
use crate::pipeline::fake::{Fake, Service, TOKEN};

impl Pull {
    fn with_tracker(config: &str, change: &str) -> Self {
        let sandbox = project();
        sandbox.write(".firegate.toml", format!("[tracker]\n{config}\n"));
        land(&sandbox, "");
        Self::open(sandbox, change)
    }

    fn served_by(&mut self, github: &Fake) -> &mut Self {
        self.variables +=
            &format!(" GITHUB_GRAPHQL_URL={}/github GITHUB_TOKEN={TOKEN}", github.url);
        self
    }
}

#[test]
fn a_github_issue_gives_the_scope_and_its_late_edit_is_pointed_out() {
    let (github, mut pull) =
        (Fake::of(Service::GitHub), Pull::with_tracker("kind = 'github'", DRIFT));
    github.world().edited_at = Some("2026-02-01T00:00:00Z".into());
    pull.served_by(&github)
        .set("/head/ref", "2026-tidy")
        .set("/body", "Closes #7\n## Scope\n- src/");
    assert_eq!(
        pull.verify().exits(6).never_says("was edited").json()["source"]["name"],
        "https://tracker.test/7"
    );
    pull.set("/created_at", "2026-01-01T00:00:00Z")
        .verify()
        .exits(6)
        .complains("7 was edited after the pull request opened");
    pull.set("/body", "Closes other/library#7").verify().exits(3);
}

#[test]
fn a_linear_issue_gives_the_scope() {
    let linear = Fake::of(Service::Linear);
    linear.world().text = "## Scope\n- src/fines/\n".into();
    let pull =
        Pull::with_tracker(&format!("kind = 'linear'\napi_url = '{}/linear'", linear.url), DRIFT);
    pull.run(&format!("LINEAR_API_KEY={TOKEN} firegate diff-verify")).exits(0).never_says(TOKEN);
    pull.verify().exits(1).complains("LINEAR_API_KEY");
}

#[test]
fn only_the_default_branch_says_where_a_token_goes() {
    let usual = Fake::of(Service::GitHub);
    let configured = Fake::of(Service::GitHub);
    let config =
        format!("kind = 'github'\napi_url = '{}/github'\napi_key_env = 'KEY'", configured.url);
    let mut pull = Pull::with_tracker(&config, IN_SCOPE);
    pull.served_by(&usual).set("/head/ref", "7-renew").set("/base/ref", "side");
    pull.run("KEY=other firegate diff-verify").exits(0).complains("`tracker.api_url` is ignored");
    assert!(configured.world().requests.is_empty());
    assert!(usual.world().requests.iter().all(|(_, authorization)| authorization.ends_with(TOKEN)));

    pull.set("/base/ref", "main")
        .run("KEY=other firegate diff-verify")
        .exits(0)
        .never_says("is ignored");
    assert_eq!(configured.world().requests[0].1, "token other");
}

#[test]
fn a_merge_queue_asks_for_the_pull_requests_labels_and_author() {
    let github = Fake::of(Service::GitHub);
    let mut pull = Pull::of(DRIFT);
    github.world().pulls.push(json!({
        "number": 5, "body": "", "headRefName": "tidy", "createdAt": "2099-01-01T00:00:00Z"
    }));
    pull.in_queue("LIB-8 (#5)").served_by(&github);
    let with = |field: &str, value: Value| {
        github.world().pulls[0][field] = value;
        pull.verify()
    };
    with("title", json!("Tidy")).exits(3);
    with("title", json!("LIB-7: renew")).exits(6);
    with("author", json!({"__typename": "Bot", "login": "dependabot"})).exits(0);
    with("author", json!({"__typename": "User", "login": "dependabot"})).exits(6);
    with("labels", json!({"nodes": [{"name": LABEL}]})).exits(0);
}
