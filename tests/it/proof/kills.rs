//! A kill before and after each call of git that changes something.

use super::{advance_main, fire, gate, kind, state};
use crate::support::Sandbox;

/// Stands in for git, and kills firegate at step `$STEP`. A call is two steps: its start and its
/// end.
const WRAPPER: &str = r#"#!/bin/bash
PATH=${PATH#*:}
[[ $PPID == "$VICTIM" &&
  ! " $* " =~ \ (status|rev-list|merge-tree|commit-tree|write-tree|pack-objects)\  ]] ||
    exec git "$@"
step() {
  echo >> ~/steps
  if (( $(wc -l < ~/steps) == STEP )); then kill -KILL "$VICTIM"; exit 1; fi
}
step; git "$@"; status=$?; step; exit $status
"#;

/// Kills `firegate ARGUMENTS` at each of its steps in turn, each time in the same state, and has
/// `check` look.
fn kill_at_each_step(sandbox: &Sandbox, arguments: &str, check: impl Fn()) {
    sandbox.write("../bin/git", WRAPPER);
    sandbox.sh(r#"chmod +x ~/bin/git; cd ~/..; tar cf saved.tar home origin.git"#);
    for step in 1.. {
        let ran = sandbox
            .run(&format!("PATH=~/bin:$PATH STEP={step} VICTIM=$$ exec firegate {arguments}"));
        if ran.code != -1 {
            ran.exits(0);
            return assert!(step > 5, "only {step} steps were seen");
        }
        check();
        sandbox.sh("cd ~/..; rm -rf home origin.git; tar xf saved.tar");
    }
}

fn behind_main() -> Sandbox {
    let sandbox = fire(&gate("test", "grep 30 src/fines/rate.ts"));
    advance_main(
        &sandbox,
        "echo 30 > src/fines/rate.ts; echo new > src/fines/new.ts; rm docs/fines.md",
    );
    sandbox
}

/// The branch is checked out and clean, with the fire's one commit and the base's.
fn assert_finished(sandbox: &Sandbox, target: &str) {
    let ran = sandbox.sh(&format!(
        "git branch --show-current
         git status --porcelain
         test $(git rev-parse work) = $(git rev-parse {target})
         git log --no-merges --format=%s | sort
         grep -h -e twice -e 30 src/loans/renew.ts src/fines/rate.ts"
    ));
    assert_eq!(ran.stdout, "work\nConfigure\nMove on\nRenew twice\nStart\n// twice\n30\n");
}

#[test]
fn a_killed_rebase_and_merge_is_put_right_by_the_next_run() {
    let sandbox = behind_main();
    sandbox.sh("git worktree add -q ~/main main");
    kill_at_each_step(&sandbox, "finish --merge", || {
        assert_eq!(kind(&sandbox.sh("firegate finish --merge")), "merged");
        assert_finished(&sandbox, "main");
        assert_eq!(sandbox.sh("git -C ~/main status --porcelain").stdout, "");
    });
}

#[test]
fn a_killed_merge_and_push_is_put_right_by_the_next_run() {
    let sandbox = behind_main();
    sandbox.sh("git push -q origin work");
    kill_at_each_step(&sandbox, "finish", || {
        assert_eq!(kind(&sandbox.sh("firegate finish")), "pushed");
        assert_finished(&sandbox, "work@{upstream}");
    });
}

#[test]
fn what_is_done_after_a_kill_is_kept() {
    let sandbox = fire(&gate("test", "rm ~/kill 2>/dev/null || exit 0; kill -KILL $PPID"));
    advance_main(&sandbox, "echo 30 > src/fines/rate.ts");
    sandbox.run("touch ~/kill; firegate finish").exits(-1);
    sandbox.sh("echo edited >> src/loans/due.ts; firegate context").says("cut short");
    sandbox.run("firegate finish").exits(1).complains("uncommitted");
    assert_eq!(sandbox.sh("git status -sb").stdout, "## work\n M src/loans/due.ts\n");

    sandbox.run("git commit -qam Edit; touch ~/kill; firegate finish").exits(-1);
    sandbox.sh(
        "echo again >> src/loans/due.ts; git commit -qam 'On a detached head'; firegate finish",
    );
    let log = sandbox.sh("git log -4 --format=%s origin/work").stdout;
    assert_eq!(log, "On a detached head\nEdit\nRenew twice\nMove on\n");
}

#[test]
fn a_killed_rollback_loses_neither_side() {
    let sandbox = fire("");
    sandbox.sh("echo old | tee src/loans/old.ts src/loans/due.ts; firegate checkpoint");
    let old = state(&sandbox);
    sandbox.sh("rm src/loans/old.ts
         echo new | tee src/loans/new.ts src/loans/due.ts
         echo '*.tmp' >> .gitignore");
    let new = state(&sandbox);
    kill_at_each_step(&sandbox, "rollback --yes", || {
        sandbox.sh("firegate rollback --yes");
        assert_eq!(state(&sandbox), old);
        sandbox.sh("firegate rollback before-rollback-2 --yes");
        assert_eq!(state(&sandbox), new);
    });
}
