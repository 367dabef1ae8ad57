//! A fire whose branch was merged and left disarms itself.

use super::*;

fn is_armed(sandbox: &Sandbox) -> bool {
    sandbox.show_write(RATE, "x").verdict == "deny"
}

#[test]
fn any_way_of_merging_ends_the_fire_once_the_branch_is_left() {
    let squash = format!("git merge -q --squash {BRANCH}; git commit -qm Squash");
    for merge in [
        format!("git merge -q --no-ff --no-edit {BRANCH}"),
        format!("{squash}; echo later >> src/loans/renew.ts; git commit -qam Later"),
        format!("sed -i '1i // first' src/loans/renew.ts; git commit -qam First; {squash}"),
    ] {
        let sandbox = Sandbox::armed();
        sandbox.sh("git switch -q main");
        assert!(is_armed(&sandbox));
        sandbox.sh(&merge);
        assert!(!is_armed(&sandbox), "{merge}");
    }
}

#[test]
fn the_issue_stays_done_when_the_log_is_gone() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!("git switch -q main; git merge -q {BRANCH}; git branch -qD {BRANCH}"));
    assert!(!is_armed(&sandbox));
    sandbox.sh(r#"rm .git/firegate/log.jsonl
           firegate list --all --format json | grep -q '"state": *"done"'"#);
}

#[test]
fn a_local_merge_counts_where_the_base_is_the_remotes_branch() {
    let sandbox = Sandbox::armed();
    sandbox.sh("firegate scope-disarm
             firegate scope-arm LIB-7 --path src/loans/ --base origin/main");
    assert!(is_armed(&sandbox));
    sandbox.sh(&format!("git switch -q main; git merge -q {BRANCH}; git branch -qD {BRANCH}"));
    assert!(!is_armed(&sandbox));
}

#[test]
fn deleting_a_branch_that_has_not_landed_ends_nothing() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!("git switch -q main; git branch -qD {BRANCH}"));
    assert!(is_armed(&sandbox));
    let sandbox = Sandbox::on_main();
    sandbox.sh("git switch -qc empty");
    sandbox.arm();
    sandbox.sh("git switch -q main; git branch -qd empty");
    assert!(is_armed(&sandbox));
}

#[test]
fn a_branch_made_after_arming_is_noted_at_its_first_commit() {
    let sandbox = Sandbox::on_main().with_git_hooks();
    sandbox.arm();
    sandbox.sh(&format!(
        "git switch -qc later
         {WORK}
         git commit -qam Work
         git switch -q main
         git merge -q later
         git branch -qd later
         {DRIFT}
         git commit -qam 'A person is free again'"
    ));
}
