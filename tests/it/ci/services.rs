//! Jobs whose issues or pull requests come from a service.

use serde_json::{Value, json};

use super::{DRIFT, IN_SCOPE, LABEL, Pull, commit_of, land, project};
use crate::pipeline::checks;
use crate::pipeline::fake::{Fake, Fault, Service, TOKEN};
use crate::support::BRANCH;

impl Pull {
    pub(super) fn with_tracker(config: &str, change: &str) -> Self {
        let sandbox = project();
        sandbox.write(".firegate.toml", format!("[tracker]\n{config}\n"));
        land(&sandbox, "");
        Self::open(sandbox, change)
    }

    /// Turns the job into a GitLab pipeline that has only its own token.
    pub(super) fn served_by_gitlab(&mut self, gitlab: &Fake) -> &mut Self {
        self.check_out("", BRANCH);
        self.on_gitlab(&format!(
            "CI_API_V4_URL={}/gitlab/api/v4 CI_JOB_TOKEN={TOKEN} \
             CI_MERGE_REQUEST_PROJECT_PATH=acme/books/library",
            gitlab.url
        ))
    }

    /// Turns the job into a Bitbucket pipeline, whose checkout has the target merged in.
    pub(super) fn served_by_bitbucket(&mut self, bitbucket: &Fake) -> &mut Self {
        let config =
            format!("[forge]\nkind = 'bitbucket'\napi_url = '{}/bitbucket'\n", bitbucket.url);
        self.sandbox.write("../.config/firegate/config.toml", config);
        self.sandbox.sh(&format!(
            r#"rm -rf ~/runner
               git clone -q --single-branch --branch {BRANCH} "file://$ORIGIN" ~/runner
               cd ~/runner
               git fetch -q origin main
               git merge -q --no-edit FETCH_HEAD"#
        ));
        self.variables = format!(
            "BITBUCKET_PR_ID=5 BITBUCKET_BRANCH={BRANCH} BITBUCKET_PR_DESTINATION_BRANCH=main \
             BITBUCKET_REPO_FULL_NAME=acme/library BITBUCKET_TOKEN={TOKEN} \
             BITBUCKET_COMMIT={:.12} BITBUCKET_PR_DESTINATION_COMMIT={:.12}",
            commit_of(&self.sandbox, BRANCH),
            commit_of(&self.sandbox, "main"),
        );
        self
    }

    pub(super) fn served_by(&mut self, github: &Fake) -> &mut Self {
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
        "https://github.com/acme/library/issues/7"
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
    github.world().pulls.push(checks::pull(5, "tidy", true));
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

#[test]
fn a_gitlab_job_learns_the_author_and_the_age_with_its_own_token() {
    let gitlab = Fake::of(Service::GitLab);
    gitlab.world().pulls.push(checks::pull(5, BRANCH, false));
    let sandbox = project();
    land(&sandbox, "printf '[ci]\\nexempt_authors = [\"renovate-bot\"]' > .firegate.toml");
    let mut pull = Pull::open(sandbox, DRIFT);
    pull.served_by_gitlab(&gitlab).verify().exits(6).never_says("was edited");
    assert_eq!(gitlab.world().requests[0].1, TOKEN);
    gitlab.world().pulls[0]["createdAt"] = "2001-01-01T01:00:00.000+01:00".into();
    pull.verify().exits(6).complains("LIB-7 was edited after the pull request opened");
    gitlab.world().pulls[0]["author"]["login"] = "renovate-bot".into();
    pull.verify().exits(0).complains("exempt_authors");

    gitlab.world().faults.push(Fault { operation: "Pull", status: 401, ..Fault::default() });
    pull.verify().exits(6).complains("author and age are not known, since GitLab refused");
}

#[test]
fn any_tracker_serves_a_job_on_any_forge() {
    let services = Fake::of(Service::Jira);
    services.world().text = "## Scope\n- src/fines/\n".into();
    services.world().pulls.push(checks::pull(5, "tidy", false));
    let jira = format!("kind = 'jira'\napi_url = '{}/jira'", services.url);
    let gitlab = "kind = 'gitlab'\nrepository = 'acme/books/library'";
    for (tracker, title) in [(&*jira, "LIB-7: fines"), (gitlab, "Fines (#7)")] {
        services.world().pulls[0]["title"] = title.into();
        let mut pull = Pull::with_tracker(tracker, DRIFT);
        let check = |pull: &Pull| {
            let tokens = format!("JIRA_API_TOKEN={TOKEN} GITLAB_TOKEN={TOKEN}");
            let script =
                format!("{tokens} GITLAB_HOST={}/gitlab firegate diff-verify", services.url);
            assert_eq!(pull.run(&script).exits(0).json()["kind"], "ok");
        };
        check(pull.set("/head/ref", "tidy").set("/title", title));
        check(pull.served_by_gitlab(&services));
        pull.served_by_bitbucket(&services)
            .run("git fetch -q origin main:refs/remotes/origin/main");
        pull.run("git remote set-head origin main").exits(0);
        check(&pull);
    }
}

#[test]
fn a_bitbucket_job_judges_the_authors_commits_alone() {
    let bitbucket = Fake::of(Service::Linear);
    bitbucket.world().pulls.push(checks::pull(5, "tidy", false));
    let mut pull = Pull::of(DRIFT);
    land(&pull.sandbox, "echo more >> docs/fines.md");
    pull.served_by_bitbucket(&bitbucket);
    let decoy = "git branch -f $BITBUCKET_PR_DESTINATION_COMMIT HEAD";
    let report = pull.run(&format!("{decoy}; BITBUCKET_TOKEN= firegate diff-verify"));
    let report = report.exits(6).complains("set BITBUCKET_TOKEN").json();
    assert_eq!(report["checked"], json!(["src/fines/rate.ts"]));

    pull.verify().exits(3).complains("--optional");
    bitbucket.world().pulls[0]["body"] = "Closes LIB-8".into();
    assert_eq!(pull.verify().exits(0).json()["issue"], "LIB-8");
    bitbucket.world().faults.push(Fault { operation: "Pull", status: 403, ..Fault::default() });
    pull.run("firegate diff-verify --optional").exits(1).complains("read:pullrequest:bitbucket");
}
