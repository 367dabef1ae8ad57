//! `pre-commit` and `commit-msg`, through real commits.

use super::*;

#[test]
fn drift_is_refused_through_every_kind_of_index() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox.sh(DRIFT);
    for commit in [
        "git commit -am Work",
        "cd src/fines; git commit -m Work rate.ts",
        "git add -A; git commit --amend -m Work",
    ] {
        sandbox
            .run(commit)
            .exits(1)
            .complains(RATE_EXCEEDED)
            .complains("LIB-7")
            .complains("s ago")
            .complains("scope-disarm");
    }
    sandbox.sh(&format!(
        "{WORK}
             git commit -qm Work src/loans/due.ts
             git diff --cached --name-only | grep -x {RATE}"
    ));
}

#[test]
fn only_what_the_commit_adds_is_judged() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox.sh(&format!(
        "{DRIFT}
         git commit -qnam Drift
         {WORK}
         git commit -qam Work
         touch later.txt
         git add -N later.txt
         git restore --source=main --staged {RATE}
         git commit -qm Undo"
    ));
}

#[test]
fn a_merge_of_the_base_passes_and_a_cherry_pick_of_drift_does_not() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox
        .teammate_lands(&format!("{DRIFT}; echo theirs >> src/loans/renew.ts; echo old > old.pem"));
    sandbox.run("git merge origin/main").exits(1);
    sandbox
        .run("git commit -am Merge")
        .exits(1)
        .complains("conflict-marker:src/loans/renew.ts")
        .never_says(RATE);
    sandbox.sh("echo resolved > src/loans/renew.ts; git commit -qam Merge; git rev-parse HEAD^2");
    sandbox.sh("git switch -qc side
         echo x >> docs/fines.md
         git commit -qnam Side
         git switch -q -
         git cherry-pick -n side");
    sandbox.run("git commit -m Picked").exits(1).complains("scope-exceeded:docs/fines.md");
}

#[test]
fn a_persons_earlier_changes_must_be_left_out() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.sh("echo mine | tee -a docs/fines.md docs/loans.md; echo idea > idea.txt");
    sandbox.arm();
    let ran = sandbox.run("git add -A; git commit -m All").exits(1).complains("Leave it out");
    assert_eq!(undos_in(&ran.stderr), ["firegate undo docs/fines.md idea.txt"]);
    sandbox.sh(&format!("{}; git commit -qm Work", undos_in(&ran.stderr)[0]));
}

#[test]
fn with_no_fire_only_secrets_are_refused() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.sh(&format!("{DRIFT}; echo x >> CLAUDE.md; git commit -qam Mine"));
    let ran = sandbox
        .run("git add -f .env; git commit -m Oops")
        .exits(1)
        .complains(".env")
        .never_says("scope-disarm");
    sandbox.sh(&format!("{}; test -f .env", undos_in(&ran.stderr)[0]));
    sandbox
        .run(&format!("{TOKEN_LINE} >> {RATE}; git commit -am Oops"))
        .exits(1)
        .never_says(TOKEN_PART);
    sandbox.teammate_lands("echo old > old.pem");
    sandbox.sh("git restore .
         git merge -q --no-commit origin/main
         git commit -qm Merge
         git rm -q old.pem
         git commit -qm Gone");
}

#[test]
fn a_fire_binds_only_its_own_work_tree() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox.sh(&format!(
        "git worktree add -q -b other ~/other main
         cd ~/other
         {DRIFT}
         git commit -qam Mine"
    ));
    sandbox.sh("cd ~/other; firegate scope-arm LIB-8 --path src/fines/");
    sandbox.run(&format!("cd ~/other; {WORK}; git commit -am Work")).exits(1).complains("LIB-8");
}

#[test]
fn broken_config_refuses_the_commit() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox
        .run(&format!("echo '[[' > .firegate.toml; {WORK}; git commit -am Work"))
        .exits(1)
        .complains(".firegate.toml");
}

#[test]
fn the_issue_is_named_in_each_message_once() {
    let sandbox = Sandbox::armed().with_git_hooks();
    let message = |commit: &str| {
        sandbox.sh(&format!("{WORK}; {commit}; git log -1 --format=%B")).stdout.trim().to_owned()
    };
    assert_eq!(message("git commit -qam 'fix: renew'"), "fix: renew\n\nRefs: LIB-7");
    assert_eq!(message("git commit -qa --amend --no-edit"), "fix: renew\n\nRefs: LIB-7");
    assert_eq!(
        message("git commit -qam Renew -m 'refs: lib-7, LIB-9'"),
        "Renew\n\nrefs: lib-7, LIB-9"
    );
    assert_eq!(message("GIT_EDITOR='sed -i 1iTyped' git commit -qav"), "Typed\n\nRefs: LIB-7");
    sandbox.sh("firegate scope-disarm");
    assert_eq!(message("git commit -qam Mine"), "Mine");
    sandbox.sh("firegate scope-arm 42 --path src/loans/");
    assert_eq!(message("git commit -qam Work"), "Work\n\nRefs: #42");
}

#[test]
fn an_abandoned_message_still_aborts_the_commit() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox.sh(&format!("{WORK}; echo 'Say why' > ~/template"));
    for commit in [
        "commit -a",
        "commit -asv",
        "-c core.commentChar=';' commit -a",
        "-c commit.template=~/template commit -a",
    ] {
        sandbox.run(&format!("GIT_EDITOR=true git {commit}")).exits(1).complains("Aborting");
    }
}
