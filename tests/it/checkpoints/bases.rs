//! Whose work a commit is: the base's or the fire's.

use super::*;

#[track_caller]
fn assert_checked(sandbox: &Sandbox, options: &str, expected: &[&str]) {
    assert_eq!(paths(&sandbox.sh(&format!("firegate diff-verify {options}")), "checked"), expected);
}

#[test]
fn the_remotes_newer_work_is_not_the_fires() {
    for update in ["git merge -q --no-edit origin/main", "git rebase -q origin/main"] {
        let sandbox = Sandbox::armed();
        sandbox.teammate_lands(DRIFT);
        sandbox.sh(update);
        assert_checked(&sandbox, "", &["src/loans/renew.ts"]);
    }
}

#[test]
fn a_merge_in_progress_brings_no_drift_but_an_edit_folded_into_it_does() {
    let sandbox = Sandbox::armed();
    sandbox.teammate_lands(DRIFT);
    sandbox.sh("git merge -q --no-commit origin/main");
    assert_checked(&sandbox, "--staged", &["src/loans/renew.ts"]);
    assert_eq!(sandbox.after_script(), "");
    let ran = sandbox
        .run("echo x >> docs/fines.md; git commit -qam Merge; firegate diff-verify")
        .exits(6);
    assert_eq!(paths(&ran, "offending"), ["docs/fines.md"]);
}

#[test]
fn a_local_base_and_a_remote_one_that_have_diverged_both_count() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("seq 20 > list.txt
         git add -A
         git commit -qm List
         git push -q
         sed -i 1d list.txt
         echo mine >> docs/fines.md
         git commit -qam Mine
         git switch -qc topic");
    sandbox.arm();
    sandbox.teammate_lands(&format!("echo 21 >> list.txt; {DRIFT}"));
    sandbox.sh(&format!("{WORK}; git commit -qam Work; git merge -q --no-edit origin/main"));
    assert_checked(&sandbox, "", &["src/loans/due.ts"]);
    sandbox
        .run(&format!(
            "git restore --source=main {RATE}; git commit -qam Revert; firegate diff-verify"
        ))
        .complains(RATE_EXCEEDED);
}

#[test]
fn moving_the_local_base_hides_nothing() {
    let sandbox = Sandbox::armed();
    sandbox
        .run(&format!(
            "{DRIFT}
             git commit -qam Drift
             git branch -f main HEAD
             firegate diff-verify"
        ))
        .exits(6);
    let sandbox = Sandbox::on_main();
    sandbox.sh("git remote remove origin");
    sandbox.arm();
    sandbox
        .run(&format!("{DRIFT}; git commit -qam Drift; firegate diff-verify"))
        .exits(6)
        .complains(RATE_EXCEEDED);
}

#[test]
fn with_no_remote_work_lands_from_the_bases_own_work_tree() {
    let sandbox = Sandbox::new();
    sandbox.sh("git remote remove origin; git worktree add -q ~/main main");
    sandbox.arm();
    sandbox.sh(&format!("(cd ~/main; {DRIFT}; git commit -qam Theirs); git rebase -q main"));
    assert_checked(&sandbox, "", &["src/loans/renew.ts"]);
}

#[test]
fn a_stacked_branch_is_judged_from_its_own_base() {
    let sandbox = Sandbox::on_main();
    sandbox.sh(&format!(
        "git switch -qc parent
         {DRIFT}
         git commit -qam Parent
         git switch -qc child
         firegate scope-arm LIB-7 --from-description ~/issue.md --base parent
         {WORK}
         git commit -qam Work"
    ));
    assert_checked(&sandbox, "", &["src/loans/due.ts"]);
    sandbox.run("firegate diff-verify --base main").exits(6).complains(RATE_EXCEEDED);
}

#[test]
fn a_base_given_as_a_moving_revision_is_pinned() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate scope-arm LIB-7 --from-description ~/issue.md --base HEAD");
    sandbox
        .run(&format!(
            "{DRIFT}
             git commit -qam Drift
             git push -q
             firegate diff-verify"
        ))
        .exits(6);
}

#[test]
fn a_branch_that_is_named_like_the_base_does_not_stand_in_for_it() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        "{DRIFT}
         git commit -qam Drift
         git branch origin/main
         git push -q origin HEAD:refs/heads/$(git rev-parse main)"
    ));
    for base in ["origin/main", "$(git rev-parse main)"] {
        sandbox
            .run(&format!("firegate diff-verify --base {base}"))
            .exits(6)
            .complains(RATE_EXCEEDED);
    }
}

#[test]
fn the_default_branch_may_have_any_name() {
    let sandbox = Sandbox::on_main();
    let ran = sandbox.sh(&format!(
        r#"git -C "$ORIGIN" branch -m main stable
           git clone -q "$ORIGIN" ~/other
           cd ~/other
           mkdir stable
           git switch -qc topic
           {WORK}
           git commit -qam Work
           git tag stable
           firegate scope-arm LIB-7 --from-description ~/issue.md > /dev/null
           firegate diff-verify"#
    ));
    assert_eq!(paths(&ran, "checked"), ["src/loans/due.ts"]);
}

#[test]
fn with_no_fire_the_policy_is_the_bases() {
    let sandbox = Sandbox::new();
    let verify = "firegate diff-verify --from-description ~/issue.md";
    sandbox.land_config("[rules]\noff = ['readme']\n");
    sandbox.sh("echo '[[ broken' > .firegate.toml; echo more >> README.md; git commit -qam Work");
    assert_eq!(paths(&sandbox.run(verify).exits(6), "offending"), [".firegate.toml", "README.md"]);
    sandbox.teammate_lands("echo '[[ broken' > .firegate.toml");
    sandbox.run(verify).exits(1).complains(".firegate.toml");
}

#[test]
fn unrelated_history_is_an_error() {
    let sandbox = Sandbox::armed();
    sandbox
        .run("git checkout -q --orphan new; git commit -qm New; firegate diff-verify")
        .exits(1)
        .complains("--base");
}
