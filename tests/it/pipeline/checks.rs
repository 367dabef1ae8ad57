//! Pull requests and their checks, against a loopback server.

use serde_json::{Value, json};

use super::fake::{FORGES, Fake, Fault, Service};
use super::{ONCE, PATIENT, kind};
use crate::support::{BRANCH, Ran};

pub fn pull(number: u64, branch: &str, is_ours: bool) -> Value {
    json!({
        "number": number, "title": "Work", "url": format!("https://tracker.test/pull/{number}"),
        "state": "OPEN",
        "isDraft": false, "headRefName": branch, "headRefOid": "1".repeat(40),
        "body": "", "createdAt": "2099-01-01T00:00:00Z", "mergeable": "MERGEABLE",
        "author": {"__typename": "User", "login": if is_ours { "dev" } else { "somebody" }},
    })
}

/// A job of the workflow run that began at `minute`. With no conclusion it is queued.
pub fn job(name: &str, conclusion: Option<&str>, minute: u8) -> Value {
    let at = format!("2026-01-01T00:{minute:02}:00Z");
    json!({
        "__typename": "CheckRun", "name": name, "conclusion": conclusion,
        "status": if conclusion.is_some() { "COMPLETED" } else { "QUEUED" },
        "startedAt": conclusion.map(|_| &at),
        "checkSuite": {
            "createdAt": at, "app": {"slug": "actions"},
            "workflowRun": {"event": "push", "workflow": {"id": "ci"}}
        },
    })
}

pub fn passed(name: &str) -> Value {
    job(name, Some("SUCCESS"), 5)
}

/// Linear's LIB-7 with pull request 3.
pub fn with_pull() -> Fake {
    with_pull_on(Service::GitHub)
}

pub fn with_pull_on(forge: Service) -> Fake {
    let fake = Fake::with_forge(Service::Linear, forge);
    fake.world().pulls.push(pull(3, BRANCH, true));
    fake
}

fn look(fake: &Fake, checks: &[Value]) -> Ran {
    fake.world().checks = vec![checks.into()];
    fake.run(&format!("firegate poll-ci 3 --issue $ISSUE {ONCE}"))
}

#[test]
fn a_failed_legacy_status_is_red_on_any_page() {
    let status = json!({
        "__typename": "StatusContext", "context": "legacy", "state": "FAILURE",
        "createdAt": "2026-01-01T00:00:00Z"
    });
    let report = look(&with_pull(), &[passed("a"), passed("b"), passed("c"), passed("d"), status])
        .exits(4)
        .json();
    assert_eq!(report["failed"], json!([{"name": "legacy", "result": "FAILURE", "url": null}]));
}

#[test]
fn only_the_latest_run_of_a_check_counts() {
    let fake = with_pull();
    let mut never_started = job("test", Some("CANCELLED"), 1);
    never_started["startedAt"] = Value::Null;
    for earlier in [
        job("test", Some("CANCELLED"), 1),
        job("test (matrix)", Some("CANCELLED"), 1),
        never_started,
    ] {
        look(&fake, &[passed("test"), earlier]).exits(0);
    }
    look(&fake, &[passed("test"), job("test", Some("CANCELLED"), 9)]).exits(4);
    assert_eq!(
        kind(look(&fake, &[job("test", None, 1), job("test", Some("FAILURE"), 2)]), 3),
        "timeout"
    );
    let mut other_workflow = job("test", Some("FAILURE"), 1);
    other_workflow["checkSuite"]["workflowRun"]["workflow"]["id"] = "nightly".into();
    look(&fake, &[passed("test"), other_workflow]).exits(4);
}

#[test]
fn green_needs_every_check_to_have_reported() {
    let fake = with_pull();
    look(&fake, &[]).exits(3).complains("a first check");
    look(&fake, &[job("test", Some("SKIPPED"), 1)]).exits(0).complains("every check was skipped");
    fake.world().required = vec!["lint", "lint", "slow"];
    look(&fake, &[passed("lint")]).exits(3).complains("slow");
    fake.world().required.clear();
    let quick = passed("lint");
    fake.world().checks = vec![
        vec![quick.clone()],
        vec![quick.clone(), job("slow", None, 5)],
        vec![quick, job("slow", Some("TIMED_OUT"), 5)],
    ];
    fake.run(&format!("firegate poll-ci '#3' --issue $ISSUE {PATIENT}"))
        .exits(4)
        .complains("slow (TIMED_OUT)");
    fake.world().pulls[0]["mergeable"] = "CONFLICTING".into();
    assert_eq!(kind(look(&fake, &[]), 4), "conflict");
}

#[test]
fn green_ends_the_fire_only_for_its_own_last_commit() {
    for fake in FORGES.map(with_pull_on) {
        let commit = "echo // >> src/loans/due.ts; git commit -qam Work; git rev-parse HEAD";
        let show =
            |head: Ran| fake.world().pulls[0]["headRefOid"] = head.exits(0).stdout.trim().into();
        let has_ended = || look(&fake, &[passed("test")]).exits(0).json()["fireEnded"] == true;
        show(fake.run(&format!(
            "git switch -qc {BRANCH}
         firegate scope-arm $ISSUE >&2
         {commit}
         git push -qu origin HEAD"
        )));
        let last = fake.run(commit);
        assert!(!has_ended());
        fake.run("git push -q").exits(0);
        look(&fake, &[passed("test")]).exits(3).complains("the last push");
        show(last);
        fake.world().pulls[0]["headRefName"] = "another".into();
        assert!(!has_ended());
        fake.world().pulls[0]["headRefName"] = BRANCH.into();
        assert!(has_ended());
        assert_eq!(fake.run("firegate cleanup").exits(0).json()["disarmed"], true);
    }
}

#[test]
fn the_merge_gate_waits_for_a_person() {
    for fake in FORGES.map(with_pull_on) {
        let gate = |timing| {
            fake.run(&format!(
                "firegate merge-gate https://github.com/acme/library/pull/3 --issue $ISSUE {timing}"
            ))
        };
        assert_eq!(kind(gate(ONCE), 3), "timeout");
        fake.world().pulls[0]["state"] = "CLOSED".into();
        assert_eq!(kind(gate(PATIENT), 3), "closed");
        fake.world().pulls[0]["state"] = "MERGED".into();
        assert_eq!(kind(gate(PATIENT), 0), "merged");
    }
}

#[test]
fn preflight_adopts_only_the_issues_own_pull_request() {
    for fake in FORGES.map(|forge| Fake::with_forge(Service::Jira, forge)) {
        let state = |checks: Vec<Value>| {
            fake.world().checks = vec![checks];
            let report =
                fake.run("firegate cleanup $ISSUE >&2; firegate preflight $ISSUE").exits(0).json();
            format!("{} {}", report["state"].as_str().unwrap(), report["prNumber"])
        };
        fake.world().pulls = vec![pull(1, "feat/lib-72-fines", true), pull(2, "feat/glib-7", true)];
        fake.world().pulls[0]["title"] = "LIB-72: follow LIB-7 up".into();
        assert_eq!(state(vec![]), "fresh null");
        fake.world().pulls.push(pull(3, "lib-7", false));
        assert_eq!(state(vec![]), "abort-not-ours 3");
        fake.world().pulls[2] = pull(3, BRANCH, true);
        assert_eq!(state(vec![job("test", None, 1)]), "abort-ci-running 3");
        assert_eq!(state(vec![job("test", Some("FAILURE"), 1)]), "continue-pr 3");
        assert_eq!(state(vec![passed("test")]), "merge-ready 3");
        fake.world().pulls[2]["mergeable"] = "CONFLICTING".into();
        assert_eq!(state(vec![passed("test")]), "continue-pr 3");
    }
}

#[test]
fn a_closing_keyword_ties_a_pull_request_to_the_forges_own_issue() {
    for fake in [Service::GitHub, Service::GitLab].map(|both| Fake::with_forge(both, both)) {
        fake.world().pulls = vec![pull(1, "deps/pad-1.7.0", true), pull(2, "renewals", true)];
        fake.world().closing = vec![pull(2, "renewals", true)];
        assert_eq!(fake.run("firegate preflight '#7'").exits(0).json()["branchName"], "renewals");
    }
}

#[test]
fn every_forge_reports_a_failure_on_its_last_page() {
    for fake in FORGES.map(with_pull_on) {
        let mut checks = ["a", "b", "c", "d"].map(passed).to_vec();
        assert_eq!(look(&fake, &checks).exits(0).json()["passed"], json!(["a", "b", "c", "d"]));
        checks.push(job("e", None, 5));
        assert_eq!(kind(look(&fake, &checks), 3), "timeout");
        checks[4] = job("e", Some("FAILURE"), 5);
        assert_eq!(look(&fake, &checks).exits(4).json()["failed"][0]["name"], "e");
        look(&fake, &[]).exits(3).complains("a first check");
        fake.world().pulls[0]["mergeable"] = "CONFLICTING".into();
        assert_eq!(kind(look(&fake, &[]), 4), "conflict");
    }
}

#[test]
fn a_gitlab_pipeline_counts_as_a_whole_and_only_for_the_head() {
    let fake = with_pull_on(Service::GitLab);
    let mut flaky = job("flaky", Some("FAILURE"), 5);
    flaky["mayFail"] = true.into();
    assert_eq!(look(&fake, &[passed("a"), flaky]).exits(0).json()["skipped"], json!(["flaky"]));
    look(&fake, &[passed("a"), job("release", Some("MANUAL"), 5)]).exits(3).complains("release");

    let with = |pipeline: Value| {
        fake.world().pipeline = pipeline;
        look(&fake, &[passed("a")])
    };
    with(json!({"status": "failed"})).exits(4).complains("pipeline 70 (failed)");
    with(json!({"status": "running"})).exits(3).complains("pipeline 70");
    with(json!({"sha": "2".repeat(40)})).exits(3).complains("a first check");
    let merged_result = json!({"sha": "2".repeat(40), "ref": "refs/merge-requests/3/merge"});
    with(merged_result.clone()).exits(0);
    fake.world().pulls[0]["headRefOid"] = "3".repeat(40).into();
    with(merged_result).exits(3).complains("a first check");
}

#[test]
fn a_narrow_github_token_is_told_what_it_lacks() {
    let fake = with_pull();
    let refuse = |path: Value, node: Value| {
        let error = json!({"type": "FORBIDDEN", "message": "Not accessible", "path": path});
        let contexts = json!({"nodes": [node], "pageInfo": {"hasNextPage": false}});
        let data = json!({"repository": {"object": {"statusCheckRollup": {"contexts": contexts}}}});
        let body = json!({"data": data, "errors": [error, error, error]});
        let fault =
            |_| Fault { operation: "Checks", status: 200, body: body.clone(), ..Fault::default() };
        fake.world().faults = (0..3).map(fault).collect();
    };
    let mut run = job("test", Some("FAILURE"), 5);
    run["checkSuite"]["workflowRun"] = Value::Null;
    refuse(json!(["nodes", 0, "checkSuite", "workflowRun"]), run);
    look(&fake, &[]).exits(4).complains("test (FAILURE)");

    refuse(json!(["contexts", "nodes", 0]), Value::Null);
    look(&fake, &[]).exits(1).complains("(Not accessible): it needs the permissions Checks");
    let preflight = fake.run("firegate preflight $ISSUE").exits(0).complains("Checks").json();
    assert_eq!((&preflight["state"], &preflight["ci"]), (&json!("continue-pr"), &Value::Null));
    fake.run("firegate doctor").exits(1).complains("a fine-grained personal token cannot");
}
