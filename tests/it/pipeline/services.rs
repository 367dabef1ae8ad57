//! The trackers, against a loopback server.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;

use super::fake::{Fake, Fault, Service, TOKEN, TRACKERS};
use super::{ONCE, PATIENT, kind};
use crate::support::Ran;

const DISPATCH: &str = "firegate dispatch $ISSUE --from ~/prompt.md";
const OK: &str = "automation:dispatch-ok";

fn poll(fake: &Fake) -> Ran {
    fake.run(&format!("firegate poll-dispatch $ISSUE {ONCE}"))
}

/// Each service's own sign of a spent budget, which is reset in `seconds`.
fn rate_limit(service: Service, seconds: u64) -> Fault {
    let reset = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds;
    let (status, error, headers) = match service {
        Service::GitHub => (
            200,
            json!({"type": "RATE_LIMITED"}),
            [("x-ratelimit-remaining", 0), ("x-ratelimit-reset", reset)],
        ),
        Service::GitLab => {
            (429, json!({}), [("ratelimit-remaining", 0), ("ratelimit-reset", reset)])
        }
        Service::Jira | Service::Bitbucket => {
            (429, json!({}), [("x-ratelimit-remaining", 0), ("retry-after", seconds)])
        }
        Service::Linear => (
            400,
            json!({"extensions": {"code": "RATELIMITED"}}),
            [("x-ratelimit-requests-remaining", 0), ("x-ratelimit-requests-reset", reset * 1000)],
        ),
    };
    let headers = headers.map(|(name, value)| (name, value.to_string())).into();
    Fault {
        operation: "Issue",
        status,
        headers,
        body: json!({"errors": [error]}),
        ..Fault::default()
    }
}

#[test]
fn a_run_moves_the_labels_and_reads_every_page() {
    for fake in Fake::trackers() {
        ["a", "b", "c"].iter().for_each(|label| fake.world().apply(label));
        fake.world().say("Before the prompt", None);
        fake.run(&format!("firegate preflight $ISSUE --profile paranoid; {DISPATCH}")).exits(0);
        assert_eq!(
            fake.world().label_names()[3..],
            ["automation:in-flight", "automation:dispatch-pending-review"]
        );
        ["One", "Two", "Three"].iter().for_each(|body| fake.world().say(body, None));
        fake.world().apply("Automation:Dispatch-Reject");
        let comments = poll(&fake).exits(5).json()["comments"].take();
        assert_eq!(
            comments.as_array().unwrap().iter().map(|it| &it["body"]).collect::<Vec<_>>(),
            ["One", "Two", "Three"]
        );
        fake.run(&format!("{DISPATCH}; firegate approve")).exits(0);
        assert_eq!(poll(&fake).exits(0).json()["armed"], true);
        fake.run("firegate cleanup").exits(0);
        assert_eq!(fake.world().label_names(), ["a", "b", "c"]);
    }
}

#[test]
fn children_come_with_all_their_blockers() {
    for fake in Fake::trackers() {
        fake.world().children = vec![11, 12, 13, 14, 15];
        let last = fake.issue.replace('7', "15");
        assert_eq!(
            fake.run(&format!("firegate preflight {last}")).exits(0).json()["blockedBy"]
                .as_array()
                .unwrap()
                .len(),
            4
        );
        assert_eq!(
            fake.run("firegate plan $ISSUE").exits(0).json()["waves"].as_array().unwrap().len(),
            5
        );
    }
}

#[test]
fn ok_does_not_beat_a_halt_label() {
    for fake in Fake::trackers() {
        [OK, "automation:dispatch-reject", "automation:halt"]
            .iter()
            .for_each(|label| fake.world().apply(label));
        assert_eq!(kind(poll(&fake), 3), "halted");
        fake.run("firegate resume $ISSUE").exits(0).says("automation:halt on");
        poll(&fake).exits(5);
        fake.world().halts_all = true;
        fake.run("firegate preflight $ISSUE").exits(3).complains("automation:halt-all from");
    }
}

#[test]
fn a_label_approves_only_the_texts_that_came_before_it() {
    for fake in Fake::trackers() {
        fake.run(DISPATCH).exits(0);
        fake.world().edit("Edited before.");
        fake.world().apply(OK);
        poll(&fake).exits(0);
        poll(&fake).exits(3);

        fake.world().apply(OK);
        fake.world().edit("Edited after.");
        poll(&fake).exits(3).complains("lapsed");

        fake.world().apply(OK);
        fake.world().text += "Edited after, and not in the history yet.";
        poll(&fake).exits(3).complains("lapsed");

        fake.world().apply(OK);
        let at = fake.world().now();
        let mut world = fake.world();
        let body = world.comments[0]["body"]
            .as_str()
            .unwrap()
            .replace("Goal: renew loans.", "Goal: anything.");
        for (field, value) in [("body", &body), ("editedAt", &at), ("lastEditedAt", &at)] {
            world.comments[0][field] = json!(value);
        }
        drop(world);
        poll(&fake).exits(3).complains("lapsed");
    }
}

#[test]
fn an_approval_survives_a_failure_while_it_is_used_up() {
    let fake = Fake::of(Service::GitHub);
    fake.run(&format!("firegate preflight 7 --profile paranoid; {DISPATCH}; firegate approve"))
        .exits(0);
    fake.world().faults.push(Fault {
        operation: "RemoveLabels",
        status: 422,
        arrives: true,
        ..Fault::default()
    });
    poll(&fake).exits(1);
    fake.sandbox.show_write("src/loans/due.ts", "x").is("deny");
    poll(&fake).exits(0);
    poll(&fake).exits(3);
}

#[test]
fn a_waiting_poll_reads_only_labels() {
    let fake = Fake::of(Service::Linear);
    std::thread::scope(|threads| {
        let poll = threads.spawn(|| fake.run(&format!("firegate poll-dispatch $ISSUE {PATIENT}")));
        while fake.world().count("Labelled") < 6 && !poll.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let readings = fake.world().count("Comments");
        fake.world().apply(OK);
        poll.join().unwrap().exits(0);
        assert_eq!(readings, 1);
    });
}

#[test]
fn a_comment_that_arrived_is_never_sent_again() {
    for fake in Fake::trackers() {
        let lost =
            |status, arrives| Fault { operation: "Comment", status, arrives, ..Fault::default() };
        fake.world().faults = vec![lost(503, false), lost(502, true)];
        fake.run(DISPATCH).exits(0);
        assert_eq!(fake.world().comments.len(), 1);
        fake.world().faults = vec![lost(422, true)];
        fake.run(DISPATCH).exits(1);
        fake.run(DISPATCH).exits(0);
        assert_eq!(fake.world().comments.len(), 2);
    }
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_is_left_alone() {
    for service in TRACKERS {
        let fake = Fake::of(service);
        fake.world().faults = vec![rate_limit(service, 1)];
        fake.run("firegate issue $ISSUE").exits(0);
        fake.world().requests.clear();
        fake.world().faults = vec![rate_limit(service, 3_000), rate_limit(service, 3_000)];
        fake.run("firegate issue $ISSUE").exits(1).complains("limits the rate");
        assert_eq!(
            kind(fake.run("firegate poll-dispatch $ISSUE --timeout 200ms --interval 10ms"), 3),
            "timeout"
        );
        assert_eq!(fake.world().count("Issue"), 2);
    }
}

#[test]
fn a_poll_outlasts_an_outage() {
    let fake = Fake::of(Service::Linear);
    fake.run("firegate approve $ISSUE").exits(0);
    let down =
        |_| Fault { operation: "Issue", status: 502, body: json!("<html>"), ..Fault::default() };
    fake.world().faults = (0..4).map(down).collect();
    fake.run(&format!("firegate poll-dispatch $ISSUE {PATIENT}")).exits(0);
}

#[test]
fn errors_name_the_repair_and_never_the_token() {
    for fake in Fake::trackers() {
        let body = json!({"message": format!("Bad credentials: {TOKEN}")});
        fake.world().faults.push(Fault {
            operation: "Issue",
            status: 401,
            body,
            ..Fault::default()
        });
        fake.run(&format!("firegate poll-dispatch $ISSUE {PATIENT}"))
            .exits(1)
            .complains("refused the token from");
        fake.run("firegate preflight 404")
            .exits(1)
            .complains("there is no issue ")
            .complains("404");
        fake.run("cat .git/firegate/log.jsonl").says("poll-dispatch");
    }
}

#[test]
fn a_label_write_that_linear_refuses_is_not_swallowed() {
    let fake = Fake::of(Service::Linear);
    for body in [
        json!({"data": {"issueAddLabel": {"success": false}}}),
        json!({"errors": [{"message": "Unknown argument"}]}),
    ] {
        fake.world().faults.push(Fault {
            operation: "AddLabel",
            status: 200,
            body,
            ..Fault::default()
        });
        fake.run("firegate approve $ISSUE").exits(1).complains("Linear");
    }
    fake.run("firegate preflight $ISSUE").exits(0);
    fake.world().faults.push(Fault { operation: "RemoveLabel", status: 403, ..Fault::default() });
    assert_eq!(
        kind(fake.run("firegate cleanup").complains("automation:in-flight").says("the lock"), 1),
        "partial"
    );
    fake.run("firegate cleanup $ISSUE").exits(0);
    assert!(fake.world().labels.is_empty());
}

#[test]
fn linears_link_in_a_path_grants_that_file_alone() {
    let fake = Fake::of(Service::Linear);
    fake.world().text = "## Scope\n\n* docs/[loans.md](<http://loans.md>)\n".into();
    assert_eq!(
        fake.run("firegate scope-arm lib-7").exits(0).json()["include"],
        json!(["docs/loans.md"])
    );
    fake.sandbox.show_write("docs/fines.md", "x").is("deny");
}

#[test]
fn labels_are_created_once() {
    for fake in [Service::GitHub, Service::Linear, Service::GitLab].map(Fake::of) {
        fake.world().known_labels.push("automation:halt".into());
        let count = |flag: &str, list: &str| {
            fake.run(&format!("firegate labels {flag}")).exits(0).json()[list]
                .as_array()
                .unwrap()
                .len()
        };
        assert_eq!(
            [
                count("--dry-run", "missing"),
                count("--ensure", "created"),
                count("--ensure", "existing")
            ],
            [7, 7, 8]
        );
        assert_eq!(fake.world().known_labels.len(), 8);
    }
}

#[test]
fn doctor_checks_the_key_the_team_and_the_labels() {
    let fake = Fake::of(Service::Linear);
    fake.run("firegate doctor")
        .says("Linear team LIB")
        .complains("labels --ensure")
        .says("acme/library");
    fake.run("firegate labels --ensure >&2; firegate doctor").never_says("labels --ensure");
    fake.run("LINEAR_API_KEY= firegate doctor").exits(1).complains("there is no Linear key");
    fake.sandbox.write(".firegate.toml", "[tracker]\nteam = 'NONE'\n");
    fake.run("firegate doctor").exits(1).complains("no team NONE");
}

#[test]
fn an_untrusted_config_gets_no_token() {
    let fake = Fake::of(Service::GitHub);
    for kind in ["github", "linear"] {
        fake.sandbox.write(
            ".firegate.toml",
            format!("[tracker]\nkind = '{kind}'\napi_url = '{}/{kind}'\n", fake.url),
        );
        fake.run("firegate preflight $ISSUE").exits(1).complains("firegate trust");
    }
    assert!(fake.world().requests.is_empty());
}

#[test]
fn a_remote_chooses_no_host_for_a_token() {
    let fake = Fake::of(Service::GitHub);
    // Like the real one, this `gh` prints a token from its environment for any host.
    fake.sandbox.write("../bin/gh", "#!/bin/sh\nprintenv GH_ENTERPRISE_TOKEN\n");
    let script = format!(
        "chmod +x ~/bin/gh
         git remote set-url origin {}/acme/library
         unset GITHUB_GRAPHQL_URL GH_REPO
         PATH=~/bin:$PATH GH_ENTERPRISE_TOKEN={TOKEN} firegate issue 7",
        fake.url
    );
    fake.run(&script).exits(1).complains("no remote points to GitHub");
}

#[test]
fn a_linear_issue_has_one_lock_and_one_fire_under_both_its_names() {
    let fake = Fake::of(Service::Linear);
    assert_eq!(fake.run("firegate preflight 7").exits(0).json()["issue"], "LIB-7");
    assert_eq!(kind(fake.run("firegate preflight lib-7"), 3), "lock-held");
    fake.run(
        "firegate scope-arm '#7'
         firegate status LIB-7
         firegate diff-verify 7
         firegate halt 7",
    )
    .exits(0);
    fake.sandbox.show_write("src/loans/due.ts", "x").is("deny").says("resume LIB-7");
}

#[test]
fn a_label_that_linear_put_in_a_group_still_halts() {
    let fake = Fake::of(Service::Linear);
    fake.world().apply("type/halt");
    fake.run("firegate preflight $ISSUE").exits(0);
    fake.world().apply("automation/halt");
    assert_eq!(kind(poll(&fake), 3), "halted");
    fake.run("firegate resume $ISSUE").exits(0).says("automation:halt on LIB-7");
    assert_eq!(fake.world().label_names(), ["type/halt", "automation:in-flight"]);
}

#[test]
fn an_enterprise_server_without_blockers_still_plans() {
    let fake = Fake::of(Service::GitHub);
    fake.world().children = vec![11, 12, 13];
    let error = json!({
        "message": "Field 'blockedBy' doesn't exist on type 'Issue'",
        "extensions": {"code": "undefinedField"},
    });
    let old = |operation| Fault {
        operation,
        status: 200,
        body: json!({"errors": [error]}),
        ..Fault::default()
    };
    fake.world().faults = vec![old("Children"), old("Blockers")];
    assert_eq!(fake.run("firegate plan 7").exits(0).json()["waves"].as_array().unwrap().len(), 1);
    assert_eq!(fake.run("firegate preflight 13").exits(0).json()["warnings"], json!([]));
}

#[test]
fn a_gitlab_comment_carries_out_no_quick_action() {
    let fake = Fake::of(Service::GitLab);
    fake.sandbox.write("../prompt.md", format!("/label ~{OK}\r\n/usr/bin/env\r/label ~{OK}\n"));
    fake.run(&format!("{DISPATCH}; firegate comment 7 --from ~/prompt.md")).exits(0);
    assert_eq!(fake.world().label_names(), ["automation:dispatch-pending-review"]);
    assert!(fake.world().comments[1]["body"].as_str().unwrap().contains("\n/usr/bin/env\n"));
}

#[test]
fn a_gitlab_groups_epic_has_children_too() {
    let fake = Fake::of(Service::GitLab);
    fake.world().children = vec![11, 12, 13];
    let plan = fake.run("firegate plan epic-1").exits(0).json();
    assert_eq!(plan["waves"].as_array().unwrap().len(), 3);
    fake.run("firegate plan epic-2").exits(1).complains("there is no issue EPIC-2");
}

#[test]
fn doctor_names_the_permission_that_a_tracker_lacks() {
    let [github, _, gitlab, jira] = Fake::trackers();
    jira.run("firegate doctor").says("Jira project LIB, as dev");
    jira.world().lacks = "ADD_COMMENTS";
    jira.run("firegate doctor").exits(1).complains("the permission Add comments");
    gitlab.run("firegate doctor").says("GitLab project acme/books/library, as dev");
    gitlab.world().token_scope = "read_api";
    gitlab.run("firegate doctor").exits(1).complains("needs the scope api");
    for (fake, role) in [(&github, "the role Triage"), (&gitlab, "the role Planner")] {
        fake.world().role = 10;
        fake.run("firegate doctor").exits(1).complains(role);
    }
    gitlab.run("firegate approve 7").exits(1).complains("did not change the labels");
}

#[test]
fn an_ssh_alias_leads_to_its_host_and_a_fork_to_its_upstream() {
    let fake = Fake::of(Service::GitHub);
    // Like the real one, this `ssh` prints the name itself for a host that has no entry.
    fake.sandbox.write("../bin/ssh", "#!/bin/bash\necho \"hostname ${3/work/github.com}\"\n");
    let repository = |remotes: &str| {
        let script =
            format!("chmod +x ~/bin/ssh; {remotes}; GH_REPO= PATH=~/bin:$PATH firegate doctor");
        fake.run(&script)
    };
    repository("git remote set-url origin git@work:dev/library").says("repository dev/library");
    repository("git remote add upstream https://github.com/acme/library").says("repository acme/");
    repository("git config remote.origin.gh-resolved base").says("repository dev/library");
    repository("git remote remove upstream; git remote set-url origin git@lost:dev/library")
        .complains("no remote points to GitHub");
    repository("printf '[tracker]\\nrepository = \"acme/shop\"' > .firegate.toml")
        .says("acme/shop");
}

#[test]
fn preflight_warns_of_gates_that_are_not_trusted() {
    let sandbox = super::project();
    sandbox.write(".firegate.toml", "[[gate]]\nname = 'test'\nrun = ['true']\n");
    sandbox.sh("firegate preflight LIB-7").complains("firegate trust");
    sandbox.sh("firegate trust --yes; firegate preflight LIB-8").never_says("not trusted");
}
