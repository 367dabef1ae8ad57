//! Pull requests and their checks, against a loopback server.

use serde_json::{Value, json};

use super::fake::{Fake, Service};
use super::{ONCE, PATIENT, kind};
use crate::support::{BRANCH, Ran};

pub fn pull(number: u64, branch: &str, is_ours: bool) -> Value {
    json!({
        "number": number, "title": "Work", "url": format!("https://tracker.test/pull/{number}"),
        "state": "OPEN",
        "isDraft": false, "headRefName": branch, "headRefOid": "1".repeat(40),
        "viewerDidAuthor": is_ours,
        "author": {"login": "somebody"}, "mergeable": "MERGEABLE",
    })
}

/// A job of the workflow run that began at `minute`. With no conclusion it is queued.
fn job(name: &str, conclusion: Option<&str>, minute: u8) -> Value {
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
    let fake = Fake::of(Service::Linear);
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
    let fake = with_pull();
    let commit = "echo // >> src/loans/due.ts; git commit -qam Work; git rev-parse HEAD";
    let show = |head: Ran| fake.world().pulls[0]["headRefOid"] = head.exits(0).stdout.trim().into();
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

#[test]
fn the_merge_gate_waits_for_a_person() {
    let fake = with_pull();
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

#[test]
fn preflight_adopts_only_the_issues_own_pull_request() {
    let fake = Fake::of(Service::Linear);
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
}

#[test]
fn a_closing_keyword_ties_a_pull_request_to_a_github_issue() {
    let fake = Fake::of(Service::GitHub);
    fake.world().pulls = vec![pull(1, "deps/pad-1.7.0", true), pull(2, "renewals", true)];
    fake.world().closing = vec![pull(2, "renewals", true)];
    assert_eq!(fake.run("firegate preflight '#7'").exits(0).json()["branchName"], "renewals");
}
