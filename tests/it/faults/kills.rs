//! A kill at each write, rename and removal that a command makes.

use super::{assert_gate_holds, assert_work_is_kept, busy, failures, remember};
use crate::support::Sandbox;

/// Kills `firegate ARGUMENTS` at each such system call in turn, each time in the same state, and
/// has `check` look.
fn kill_at_each_change(sandbox: &Sandbox, arguments: &str, check: impl Fn(&str)) {
    let restore = remember(sandbox);
    let mut kills = 0;
    for calls in ["write", "/^rename", "/^unlink"] {
        for nth in 1.. {
            let inject = format!("-e trace={calls} -e inject={calls}:signal=KILL:when={nth}");
            let ran =
                sandbox.run(&format!("exec strace -o /dev/null {inject} firegate {arguments}"));
            if ran.code != -1 {
                ran.exits(0);
                restore();
                break;
            }
            let moment = format!("`{arguments}` killed at {calls} {nth}");
            assert_gate_holds(sandbox, &moment);
            assert_work_is_kept(sandbox);
            check(&moment);
            kills += 1;
            restore();
        }
    }
    assert!(kills > 2, "`{arguments}` was killed only {kills} times");
}

#[test]
#[ignore = "needs strace"]
fn a_kill_leaves_sound_state_and_the_next_run_works() {
    let sandbox = busy();
    for arguments in [
        "scope-widen --path tools/ --reason More",
        "scope-arm LIB-9 --path tools/",
        "checkpoint",
        "halt LIB-7",
    ] {
        kill_at_each_change(&sandbox, arguments, |moment| {
            assert_eq!(failures(&sandbox, ""), [""; 0], "{moment}");
            sandbox.sh(&format!("firegate {arguments}"));
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn a_killed_move_of_the_state_leaves_the_fire_armed() {
    let sandbox = busy();
    kill_at_each_change(&sandbox, "init --yes --state-dir ~/state", |_| {
        drop(sandbox.sh("firegate status"))
    });
}

#[test]
#[ignore = "needs strace"]
fn a_killed_init_or_uninstall_loses_no_hook_or_setting_of_the_users() {
    let sandbox = busy();
    sandbox.sh("firegate uninstall --yes");
    let own = [
        (".git/hooks/pre-commit", "#!/bin/sh\necho mine\n"),
        (".claude/settings.local.json", "{\"model\": \"m\"}"),
    ];
    own.iter().for_each(|(path, content)| sandbox.write(path, content));
    let uninstall = |moment: &str| {
        sandbox.sh("firegate uninstall --yes");
        own.iter().for_each(|(path, content)| assert_eq!(sandbox.read(path), *content, "{moment}"));
    };
    kill_at_each_change(&sandbox, "init --yes --host claude", |moment| {
        sandbox.sh("firegate init --yes --host claude; firegate doctor");
        uninstall(moment);
    });
    sandbox.sh("firegate init --yes --host claude");
    kill_at_each_change(&sandbox, "uninstall --yes", uninstall);
}
