//! `preflight` and halts, on the files tracker.

use std::process::Stdio;

use super::{ONCE, PATIENT, kind, project};
use crate::support::BINARY;

#[test]
fn a_lock_is_held_from_preflight_to_cleanup() {
    let sandbox = project();
    let report = sandbox.sh("firegate preflight lib-7").json();
    assert_eq!([&report["state"], &report["branchName"]], ["fresh", "feat/lib-7-renewals"]);
    assert_eq!([&report["prTitle"], &report["baseBranch"]], ["LIB-7: Renewals", "main"]);
    assert_eq!(kind(sandbox.run("firegate preflight LIB-7"), 3), "lock-held");
    assert_eq!(
        kind(sandbox.run("git worktree add -q ../other; cd ../other; firegate preflight LIB-7"), 3),
        "lock-held"
    );
    sandbox.sh("firegate preflight LIB-8; firegate cleanup LIB-7; firegate preflight LIB-7");
    let outcomes = sandbox.read(".git/firegate/log.jsonl");
    assert!(
        ["fresh", "lock-held", "cleaned"].iter().all(|outcome| outcomes.contains(outcome)),
        "{outcomes}"
    );
}

#[test]
fn one_of_many_racing_runs_gets_the_lock() {
    let sandbox = project();
    let start = |_| {
        sandbox
            .command(BINARY)
            .args(["preflight", "LIB-7"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    let runs: Vec<_> = (0..8).map(start).collect();
    let mut codes: Vec<_> =
        runs.into_iter().map(|run| run.unwrap().wait().unwrap().code().unwrap()).collect();
    codes.sort();
    assert_eq!(codes, [0, 3, 3, 3, 3, 3, 3, 3]);
}

#[test]
fn a_lock_goes_stale_unless_its_run_shows_life() {
    let sandbox = project();
    let age = r#"sed -i.bak -E 's/"20[0-9]{2}-/"2001-/g' .git/firegate/issues/LIB-7/*.json \
          .git/firegate/log.jsonl"#;
    sandbox.sh(&format!("firegate preflight LIB-7; firegate scope-arm LIB-7; {age}"));
    sandbox.run(&format!("firegate poll-dispatch {ONCE}")).exits(3);
    sandbox.run("firegate preflight LIB-7").exits(3);
    sandbox.sh(age);
    sandbox.show_write("src/loans/due.ts", "x").is("allow");
    sandbox.run("firegate preflight LIB-7").exits(3);
    sandbox.sh(age);
    assert_eq!(sandbox.sh("firegate preflight LIB-7").json()["reclaimedLock"], true);
}

#[test]
fn a_deleted_work_tree_holds_no_lock() {
    project().sh("git worktree add -q ../other
         (cd ../other; firegate preflight LIB-7)
         rm -r ../other
         firegate preflight LIB-7");
}

#[test]
fn git_alone_tells_whose_branch_it_is() {
    let sandbox = project();
    let state = || {
        let report = sandbox.sh("firegate cleanup LIB-7 >&2; firegate preflight LIB-7").json();
        format!("{} {}", report["state"].as_str().unwrap(), report["branchName"].as_str().unwrap())
    };
    sandbox.sh("git branch feat/lib-71-other");
    assert_eq!(state(), "fresh feat/lib-7-renewals");
    sandbox.sh("git switch -qc lib-7
         git commit -q --allow-empty -m Work --author 'Other <other@example.com>'
         git push -q origin lib-7
         git switch -q main
         git branch -qD lib-7");
    assert_eq!(state(), "abort-not-ours lib-7");
    sandbox.sh("git branch lib-7 origin/lib-7");
    assert_eq!(state(), "resume-branch lib-7");
}

#[test]
fn an_unknown_issue_takes_no_lock() {
    let sandbox = project();
    sandbox.run("firegate preflight LIB-9").exits(1).complains(".firegate/issues/LIB-9.md");
    sandbox.write(
        ".firegate/issues/lib-9.MD",
        "\u{feff}---\r\ntitle: Holds\r\nblocked_by: LIB-7, LIB-8\r\n---\r\nText\r\n",
    );
    sandbox.write(".firegate/issues/LIB-8.md", "---\nstate: Done\n---\n");
    let report = sandbox.sh("firegate preflight LIB-9").json();
    assert_eq!([&report["title"], &report["description"]], ["Holds", "Text\n"]);
    assert_eq!(report["blockedBy"], serde_json::json!(["LIB-7"]));
}

#[test]
fn a_halt_stops_gates_and_writes_until_it_is_lifted() {
    let sandbox = project();
    sandbox.sh("firegate scope-arm LIB-7");
    for (halt, resume) in [
        ("firegate halt", "LIB-7"),
        ("firegate halt --all", "--all"),
        ("echo why > .firegate-halt", ""),
    ] {
        sandbox.sh(halt);
        assert_eq!(kind(sandbox.run("firegate preflight LIB-7"), 3), "halted");
        assert_eq!(kind(sandbox.run("firegate poll-ci 1"), 3), "halted");
        sandbox.show_write("src/loans/due.ts", "x").is("deny").says("halted");
        sandbox
            .sh(&format!("firegate resume {resume}; firegate preflight LIB-7; firegate cleanup"));
        sandbox.show_write("src/loans/due.ts", "x").is("allow");
    }
    sandbox
        .sh("firegate halt LIB-7
             firegate preflight LIB-8
             firegate halt --all
             firegate resume LIB-7")
        .complains("resume --all");
}

#[test]
fn a_halt_of_an_unknown_issue_says_so() {
    let sandbox = project();
    sandbox.sh("firegate halt LIB-7").never_says("no issue");
    sandbox.sh("firegate halt 7").complains("no issue 7");
}

#[test]
fn a_halt_wakes_a_sleeping_poll() {
    let sandbox = project();
    let waits =
        "until grep -qs approval .git/firegate/issues/LIB-7/progress.json; do sleep 0.02; done";
    let script = format!(
        "firegate poll-dispatch LIB-7 --interval 1h & {waits}; firegate halt --all >&2; wait $!"
    );
    assert_eq!(kind(sandbox.run(&script), 3), "halted");
    assert_eq!(kind(sandbox.run(&format!("firegate poll-dispatch LIB-7 {PATIENT}")), 3), "halted");
}

#[test]
fn resume_keeps_a_halt_file_that_may_be_somebodys_work() {
    let sandbox = project();
    sandbox.write(".firegate.toml", "[pipeline]\nhalt_file = 'README.md'\n");
    sandbox.sh("firegate resume --all").complains("README.md");
    assert_eq!(sandbox.read("README.md"), "# Library\n");
}

#[test]
fn an_ended_fire_is_remembered_when_another_takes_its_place() {
    let sandbox = project();
    sandbox.sh("firegate scope-arm LIB-8 --read-only
        firegate done --evidence https://example.com/notes");
    sandbox.sh("firegate scope-arm LIB-7");
    assert!(sandbox.read(".git/firegate/issues/LIB-8/fire.json").contains(r#""ended":"done""#));
}
