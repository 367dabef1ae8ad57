//! Disks that take no write. Every mount lies in a namespace of the test's own.

use super::{assert_gate_holds, assert_work_is_kept, busy, failures};
use crate::support::{Ran, Sandbox};

/// Each shell function ends the script if the binary misbehaves.
const CHECKS: &str = r#"
stop() { echo "$*"; exit 1; }
verdicts() {
  [[ $(firegate hook claude <~/outside.json) == *'"deny"'*scope-exceeded* ]] ||
    stop 'the gate is open'
  [[ $(firegate hook claude <~/inside.json) == *'"allow"'* ]] || stop 'work in scope is blocked'
}
readers() {
  for words in status context list diff-verify 'diff-verify --worktree' 'issue LIB-7' log labels \
    'config show' \
    'explain --command ls' 'checkpoint --list' 'init --dry-run' 'uninstall --dry-run'; do
    said=$(firegate $words 2>&1) || stop "$words: $said"
  done
}
records() { find .git/firegate -name '*.json' -o -name '.firegate-*' | sort | xargs cksum; }
# writers CAUSE
writers() {
  before=$(records)
  for words in 'scope-widen --path fines/ --reason More' 'scope-arm LIB-7' checkpoint \
    'rollback thrice --yes' \
    'review --pass --reviewer style' 'halt --all'; do
    said=$(firegate $words 2>&1) && stop "$words claims success"
    [[ $? == 1 && $said =~ $1 ]] || stop "$words: $said"
  done
  [[ $(records) == "$before" ]] || stop 'a record has changed'
}
"#;

fn in_namespace(sandbox: &Sandbox, script: &str) {
    Ran::of(
        sandbox.command("unshare").args(["--mount", "bash", "-euc", &[CHECKS, script].concat()]),
        b"",
    )
    .exits(0);
}

#[test]
fn a_limit_on_file_size_kills_no_hook() {
    let sandbox = busy();
    sandbox.sh(&format!("{CHECKS} ulimit -f 0; verdicts; writers 'File too large'"));
    assert_work_is_kept(&sandbox);
    assert_eq!(failures(&sandbox, ""), [""; 0]);
    assert!(failures(&sandbox, "ulimit -f 0;")[0].contains("set TMPDIR"));
}

#[test]
fn a_failed_move_of_the_state_leaves_the_fire_armed() {
    let sandbox = busy();
    sandbox
        .run("touch .git/config.lock; firegate init --yes --state-dir ~/state")
        .exits(1)
        .complains("config");
    assert_gate_holds(&sandbox, "git's config is locked");
    sandbox.sh(
        "rm .git/config.lock; firegate init --yes --state-dir ~/state; test ! -e .git/firegate",
    );
    assert_gate_holds(&sandbox, "the state has moved");
}

#[test]
fn a_failed_arming_leaves_the_ended_fire_in_force() {
    let sandbox = busy();
    sandbox.run("firegate resume LIB-8; ulimit -f 0; firegate scope-arm LIB-8").exits(1);
    assert_gate_holds(&sandbox, "arming failed");
}

#[test]
#[ignore = "needs root, to mount"]
fn a_read_only_repository_can_be_read_and_is_guarded() {
    for dir in ["~", ".git/firegate"] {
        let script = format!(
            "mount --bind -o ro {dir} {dir}
             cd ~/library
             verdicts
             readers
             writers 'Read-only file system'
             [[ $(firegate doctor) == *'is read-only'* ]]"
        );
        in_namespace(&busy(), &script);
    }
}

#[test]
#[ignore = "needs root, to mount"]
fn a_full_disk_changes_no_verdict_and_no_record() {
    let script = "cp -a ~ $TMPDIR/home
        mount -t tmpfs -o size=4m tmpfs ~
        cp -a $TMPDIR/home/. ~
        cd ~/library
        cat /dev/zero >~/ballast && stop 'the disk does not fill'
        verdicts
        readers
        writers 'No space left'
        rm ~/ballast
        grep mine notes.txt
        git fsck
        firegate doctor
        firegate rollback thrice --yes
        grep 3 loans/limit";
    in_namespace(&busy(), script);
}
