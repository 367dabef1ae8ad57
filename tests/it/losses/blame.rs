use serde_json::{Value, json};

use crate::support::Sandbox;

/// Armed, with a script that runs its arguments unseen.
fn armed() -> Sandbox {
    let sandbox = Sandbox::armed();
    sandbox.write("../unseen", "#!/bin/bash\neval \"$1\"\n");
    sandbox.sh("chmod +x ~/unseen");
    sandbox.agent_runs("~/unseen true");
    sandbox
}

fn stop(sandbox: &Sandbox, session: &str) -> String {
    let mut payload = sandbox.payload("Stop", "", "", Value::Null);
    payload["session_id"] = session.into();
    sandbox.hook("claude", &payload).exits(0).json()["reason"].as_str().unwrap_or_default().into()
}

#[test]
fn what_changes_between_calls_is_a_persons() {
    let sandbox = armed();
    sandbox.person_runs("echo mine >> src/fines/rate.ts; echo mine > idea.txt; rm docs/fines.md");
    let told = sandbox.agent_runs("~/unseen 'echo x >> Makefile'").says("scope-exceeded:Makefile");
    told.never_says("rate.ts").never_says("idea.txt").never_says("fines.md");
    // A later change to its directory does not make the removal the agent's.
    sandbox
        .agent_runs("~/unseen 'cp docs/loans.md docs/x; mv docs/x docs/loans.md'")
        .never_says("fines.md");
    let reason = stop(&sandbox, "test");
    assert!(reason.contains("To undo: firegate undo Makefile\n"), "{reason}");
    for command in
        ["git restore src/fines/rate.ts", "git checkout -- src", "rm idea.txt", "git add -A"]
    {
        sandbox.show_bash(command).is("deny").says("persons-work");
    }
    sandbox
        .sh("firegate undo; firegate diff-verify --worktree")
        .says("a person's changes are left out");
    assert_eq!(
        sandbox.sh("git status --porcelain").stdout,
        " D docs/fines.md\n M src/fines/rate.ts\n?? idea.txt\n"
    );
}

#[test]
fn a_persons_touch_on_collateral_does_not_keep_it_out_of_the_commit() {
    let sandbox = armed();
    sandbox.person_runs("echo mine >> README.md");
    sandbox.show_bash("git add -A").is("allow");
}

#[test]
fn each_session_hears_of_its_own_drift() {
    let sandbox = armed();
    sandbox.agent_runs_as("one", "~/unseen 'echo x >> Makefile'").says("scope-exceeded:Makefile");
    sandbox.person_runs("true");
    sandbox
        .agent_runs_as("two", "~/unseen 'mv src/fines src/fees'")
        .says("src/fees/rate.ts")
        .never_says("Makefile");
    assert!(
        !stop(&sandbox, "one").contains("fees")
            && stop(&sandbox, "two").contains("src/fines/rate.ts")
    );
}

#[test]
fn a_call_that_was_turned_down_covers_nothing_that_the_person_does_next() {
    let sandbox = armed();
    sandbox.show_bash("~/unseen true").is("pass");
    sandbox.person_runs("echo mine >> src/fines/rate.ts");
    sandbox.hook("claude", &sandbox.payload("UserPromptSubmit", "", "", Value::Null)).exits(0);
    sandbox.agent_runs("~/unseen true").never_says("rate.ts");
    // The prompt saved the edit, so not even a script can lose it.
    sandbox.agent_runs("~/unseen ': > src/fines/rate.ts'").says("rate.ts");
    sandbox.sh("git show FIREGATE_HEAD:src/fines/rate.ts").says("mine");
}

#[test]
fn a_file_that_was_ignored_at_arming_is_not_the_fires() {
    let sandbox = Sandbox::new();
    sandbox.person_runs("echo rows.csv >> .git/info/exclude; echo 1 > rows.csv");
    sandbox.arm();
    sandbox.sh(": > .git/info/exclude; firegate undo; test -f rows.csv");
    sandbox.show_bash("rm rows.csv").is("deny");
}

#[test]
fn a_colleagues_commit_gets_no_undo() {
    let sandbox = armed();
    sandbox.sh(r#"git push -q
           git clone -qb feat/lib-7-renewals "$ORIGIN" ~/theirs
           cd ~/theirs
           echo theirs >> Makefile
           git -c user.email=other@example.com commit -qam Theirs
           git push -q"#);
    sandbox.agent_runs("git pull -q").never_says("undo");
    sandbox
        .run("firegate diff-verify")
        .exits(6)
        .complains("a colleague's commit")
        .never_says("undo");
    sandbox.run("firegate undo").exits(6).complains("Left Makefile");
}

#[test]
fn files_that_come_and_go_do_not_break_the_check() {
    let sandbox = Sandbox::armed();
    sandbox.sh("while [ ! -e ~/stop ]; do
             echo x | tee src/loans/t{1..30} > /dev/null
             rm src/loans/t*
         done &
         trap 'touch ~/stop; wait' EXIT
         for round in {1..40}; do firegate diff-verify --worktree; done");
}

#[test]
fn authors_are_known_however_many_calls_came_later() {
    let sandbox = armed();
    sandbox.agent_runs("~/unseen 'echo x >> Makefile'");
    sandbox.person_runs("echo mine >> src/fines/rate.ts");
    for calls in [100, 1_000] {
        // Each line is a later call that reached one other file.
        sandbox.sh(&format!(
            "sleep 2.1
             now=$(date +%s)000000000
             line=\"$now $now test +$PWD/docs/loans.md\"
             yes \"$line\" | head -n {calls} >> .git/firegate/calls.log"
        ));
        let reason = stop(&sandbox, "test");
        assert!(reason.contains("To undo: firegate undo Makefile\n"), "{reason}");
        sandbox.show_bash("git restore src/fines/rate.ts").is("deny").says("persons-work");
    }
}

#[test]
fn a_persons_edit_stays_theirs_when_a_hook_manager_sets_it_aside() {
    let sandbox = Sandbox::new();
    let hook = "#!/bin/sh\ngit diff > ~/aside; git checkout -q -- .; git apply ~/aside\n";
    sandbox.write(".git/hooks/pre-commit", hook);
    sandbox.write(".git/info/exclude", ".pre-commit-config.yaml\n");
    sandbox.sh("chmod +x .git/hooks/pre-commit; touch .pre-commit-config.yaml");
    sandbox.arm();
    for command in ["git commit -qm Work", "git pull -q --rebase --autostash origin main"] {
        sandbox.agent_runs("echo more >> src/loans/due.ts; git add src/loans/due.ts");
        sandbox.person_runs("echo mine >> src/fines/rate.ts");
        let before = sandbox.sh("stat -c %z src/fines/rate.ts").stdout;
        sandbox.agent_runs(command).never_says("rate.ts");
        assert_ne!(sandbox.sh("stat -c %z src/fines/rate.ts").stdout, before, "{command}");
        assert_eq!(stop(&sandbox, "test"), "");
        sandbox.show_bash("git restore src/fines/rate.ts").is("deny").says("persons-work");
    }
    // In calls of their own, with a new commit to the same file in between.
    let stash = sandbox.payload("PreToolUse", "", "Bash", json!({"command": "git stash"}));
    sandbox.hook("claude", &stash).says("ask");
    sandbox.sh("git stash -q");
    sandbox.write("../top.sh", "sed -i '1i // top' src/fines/rate.ts; git commit -qnam Top\n");
    sandbox.sh("sh ~/top.sh; git push -q origin HEAD:main");
    sandbox.agent_runs("git stash pop").never_says("rate.ts");
    assert!(sandbox.read("src/fines/rate.ts").ends_with("mine\nmine\n"));
    sandbox.show_bash("git restore src/fines/rate.ts").is("deny").says("persons-work");

    sandbox.write("../more.sh", "echo theirs >> src/fines/rate.ts\n");
    sandbox.agent_runs("sh ~/more.sh").says("scope-exceeded:src/fines/rate.ts");
}

#[test]
fn another_branchs_commits_are_not_the_agents_to_undo() {
    let sandbox = Sandbox::new();
    sandbox.sh("git switch -qc other; echo theirs >> docs/fines.md
         GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qam Theirs; git switch -q -");
    sandbox.arm();
    sandbox.agent_runs("git switch other").never_says("undo");
    let tip = sandbox.sh("git rev-parse HEAD").stdout;
    sandbox.run("firegate undo docs/fines.md").exits(6);
    assert_eq!(sandbox.sh("git rev-parse HEAD").stdout, tip);
    sandbox.run("firegate diff-verify").exits(6).says("switch back to feat/lib-7-renewals");
    // What the agent commits there is its own.
    sandbox.write("../drift.sh", "echo x >> Makefile; git commit -qam Drift\n");
    sandbox.agent_runs("sh ~/drift.sh").says("firegate undo Makefile");
}

#[test]
fn a_conflict_is_told_at_the_stop_and_not_while_it_is_being_resolved() {
    let sandbox = armed();
    sandbox.agent_runs("echo ours > src/loans/due.ts; git commit -qam Ours");
    sandbox.sh("git switch -q main; echo theirs > src/loans/due.ts; git commit -qam Theirs
         git push -q; git switch -q -");
    sandbox.agent_runs("git merge origin/main").never_says("conflict-marker");
    assert!(stop(&sandbox, "test").contains("conflict-marker:src/loans/due.ts"));
}

#[test]
fn undo_stops_at_a_persons_edit_that_was_seen_before_the_drift() {
    let sandbox = armed();
    let prompt = sandbox.payload("UserPromptSubmit", "", "", Value::Null);
    let drift_and_undo = || {
        sandbox.hook("claude", &prompt).exits(0);
        sandbox.agent_runs("~/unseen 'echo theirs >> docs/fines.md'").says("undo docs/fines.md");
        sandbox.agent_runs("firegate undo").never_says("scope-exceeded");
        sandbox.read("docs/fines.md")
    };
    sandbox.person_runs("echo mine >> docs/fines.md");
    assert_eq!(drift_and_undo(), "# Fines\nmine\n");
    assert_eq!(stop(&sandbox, "test"), "");
    // What the person has dropped does not come back.
    sandbox.person_runs("git restore docs/fines.md");
    assert_eq!(drift_and_undo(), "# Fines\n");
}
