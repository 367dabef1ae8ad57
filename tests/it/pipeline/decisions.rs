//! The dispatch gate and the profiles, on the files tracker.

use super::{ONCE, PATIENT, kind, project};
use crate::support::{Ran, Sandbox};

const DISPATCH: &str = "firegate dispatch LIB-7 --from ~/prompt.md";

fn poll(sandbox: &Sandbox) -> Ran {
    sandbox.run(&format!("firegate poll-dispatch LIB-7 {ONCE}"))
}

#[test]
fn halt_beats_reject_and_reject_beats_ok() {
    let sandbox = project();
    sandbox
        .sh(&format!(
            "{DISPATCH}; firegate reject LIB-7 --reason 'Too wide'; firegate approve LIB-7"
        ))
        .complains("--overrule");
    sandbox.sh("firegate halt LIB-7");
    assert_eq!(kind(poll(&sandbox), 3), "halted");
    sandbox.sh("firegate resume LIB-7");
    assert_eq!(poll(&sandbox).exits(5).json()["comments"][0]["body"], "Too wide");
    sandbox.sh("firegate approve LIB-7 --overrule");
    assert_eq!(kind(poll(&sandbox), 0), "approved");
}

#[test]
fn a_new_dispatch_clears_the_decision() {
    let sandbox = project();
    for decision in ["reject LIB-7 -m First", "approve LIB-7"] {
        sandbox.sh(&format!("{DISPATCH}; firegate {decision}; {DISPATCH}"));
        assert_eq!(kind(poll(&sandbox), 3), "timeout");
    }
    sandbox.sh("firegate reject LIB-7 -m Second");
    poll(&sandbox).exits(5).complains("Second").never_says("First");
}

#[test]
fn an_approval_is_used_up_and_lapses_when_the_issue_changes() {
    let sandbox = project();
    let edit = "echo '- src/fines/' >> .firegate/issues/LIB-7.md";
    sandbox.sh(&format!("{DISPATCH}; {edit}; firegate approve LIB-7"));
    poll(&sandbox).exits(0);
    poll(&sandbox).exits(3);
    sandbox.sh(&format!("firegate approve LIB-7; {edit}"));
    poll(&sandbox).exits(3).complains("lapsed");
    poll(&sandbox).exits(3);
}

#[test]
fn a_killed_poll_loses_nothing() {
    let sandbox = project();
    let waits =
        "until grep -qs approval .git/firegate/issues/LIB-7/progress.json; do sleep 0.02; done";
    sandbox.sh(&format!(
        "{DISPATCH}
         firegate poll-dispatch LIB-7 {PATIENT} & {waits}
         kill -9 $!
         wait $! || true"
    ));
    sandbox
        .sh(&format!("firegate poll-dispatch LIB-7 {PATIENT} & firegate approve LIB-7; wait $!"));
}

#[test]
fn a_paranoid_run_is_closed_until_the_approval_arms_it() {
    for profile in ["paranoid", "balanced+paranoid-step-3"] {
        let sandbox = project();
        sandbox.sh(&format!("firegate preflight LIB-7 --profile {profile}; {DISPATCH}"));
        sandbox.show_write("src/loans/due.ts", "x").is("deny");
        assert_eq!(kind(sandbox.run("firegate preflight LIB-8"), 3), "lock-held");
        sandbox.sh("firegate approve; git worktree add -q ../other");
        sandbox
            .run(&format!("cd ../other; firegate poll-dispatch LIB-7 {ONCE}"))
            .exits(1)
            .complains("run this there");
        assert_eq!(poll(&sandbox).exits(0).json()["armed"], true);
        sandbox.show_write("src/loans/due.ts", "x").is("allow");
        sandbox.show_write("src/fines/rate.ts", "x").is("deny").says("scope-exceeded");
        sandbox.sh(DISPATCH);
        sandbox.show_write("src/loans/due.ts", "x").is("deny");
    }
}

#[test]
fn an_issue_with_no_scope_opens_unarmed_and_cleanup_opens_too() {
    let sandbox = project();
    sandbox.write(".firegate.toml", "[pipeline]\nprofile = 'paranoid'\n");
    for opens in [&format!("firegate approve; firegate poll-dispatch {ONCE}"), "firegate cleanup"] {
        sandbox.sh("firegate cleanup LIB-8; firegate preflight LIB-8");
        sandbox.show_write("src/fines/rate.ts", "x").is("deny");
        sandbox.sh(opens);
        sandbox.show_write("src/fines/rate.ts", "x").is("pass");
    }
}

#[test]
fn bad_arguments_are_refused() {
    let sandbox = project();
    sandbox.run("firegate dispatch LIB-7 --from /dev/null").exits(1).complains("empty");
    sandbox.run("firegate dispatch LIB-7 --from /dev/zero").exits(2).complains("1 MiB");
    for arguments in [
        "poll-dispatch LIB-7 --interval 0",
        "poll-dispatch LIB-7 --timeout soon",
        "approve",
        "poll-ci x",
    ] {
        sandbox.run(&format!("firegate {arguments}")).exits(2);
    }
    sandbox
        .run("firegate poll-ci 7 --issue LIB-7")
        .exits(1)
        .complains("no remote points to GitHub");
}

#[test]
fn a_comment_is_posted_once_and_cannot_steer_a_terminal() {
    let sandbox = project();
    sandbox.write("../note.md", "Found\x1b[2J it");
    sandbox.sh("firegate comment LIB-7 --from ~/note.md
             firegate comment LIB-7 --from - < ~/note.md");
    assert_eq!(sandbox.sh("firegate issue LIB-7").json()["comments"].as_array().unwrap().len(), 1);
    sandbox.sh("firegate issue LIB-7 --format text").says("| Found\\u{1b}[2J it");
}
