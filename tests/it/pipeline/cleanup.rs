//! Closing a run.

use super::{kind, project};

const COMMIT: &str = "echo // >> src/loans/due.ts; git commit -qam Work";

#[test]
fn only_a_fire_that_has_ended_is_disarmed() {
    let sandbox = project();
    sandbox.sh(&format!(
        "git switch -qc lib-7
         firegate preflight LIB-7
         firegate scope-arm LIB-7
         {COMMIT}
         firegate halt"
    ));
    let report = sandbox.sh("firegate cleanup LIB-7 --failed").json();
    assert_eq!([&report["stillArmed"], &report["failed"]], [true, true]);
    assert_eq!(sandbox.sh("firegate issue").json()["labels"], serde_json::json!([]));
    assert_eq!(sandbox.sh("git branch -f main; firegate cleanup LIB-7").json()["disarmed"], true);
    assert_eq!(sandbox.sh("firegate cleanup LIB-7").json()["released"], serde_json::json!([]));
    assert_eq!(kind(sandbox.run("firegate cleanup"), 0), "cleaned");
    sandbox.sh("firegate resume; firegate preflight LIB-7; firegate cleanup");
    assert!(sandbox.read(".git/firegate/issues/LIB-7/progress.json").contains(r#""stage":"done""#));
}

#[test]
fn cleanup_halt_and_resume_outlive_a_broken_config_and_corrupt_records() {
    let sandbox = project();
    sandbox.sh("firegate preflight LIB-7 --profile paranoid
             firegate halt LIB-7
             firegate halt --all
             for record in $(find .git/firegate -name '*.json'); do echo '{' > $record; done");
    sandbox.write(".firegate.toml", "[pipeline\n");
    sandbox.sh("firegate cleanup LIB-7").says("the lock").complains(".firegate.toml");
    sandbox.sh("firegate halt LIB-8
         firegate resume --all
         rm .firegate.toml
         firegate preflight LIB-7");
    sandbox.sh("firegate scope-arm LIB-7
         echo '{' > .git/firegate/fires/main/fire.json
         firegate halt LIB-7
         firegate resume LIB-7");
    sandbox.sh("firegate cleanup LIB-7").says("the lock").complains("scope-disarm");
}

#[test]
fn a_work_tree_is_removed_only_when_nothing_would_be_lost() {
    let sandbox = project();
    let remove = || sandbox.run("firegate cleanup LIB-7 --remove-worktree");
    sandbox.sh("git worktree add -q -b topic ../other
         cd ../other
         firegate preflight LIB-7
         firegate scope-arm LIB-7
         touch src/loans/new.ts");
    assert_eq!(kind(remove().complains("src/loans/new.ts").says("the lock"), 1), "partial");
    sandbox.sh(&format!("cd ../other; git add -A; {COMMIT}"));
    remove().exits(1).complains("unmerged");
    sandbox.sh("git merge -q --squash topic; git commit -qm Squashed; firegate cleanup LIB-7");
    remove().exits(0);
    sandbox.sh("test ! -e ../other; git rev-parse topic");
    remove().exits(0);
}
