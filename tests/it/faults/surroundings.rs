//! A machine that lacks something, or holds something odd.

use std::fs::File;
use std::io;

use super::{assert_gate_holds, busy, failures, remember};
use crate::support::BINARY;

#[test]
fn a_refusal_that_nobody_can_read_is_still_a_refusal() {
    let sandbox = busy();
    sandbox.write("fines/rate", "2\n");
    for (arguments, code) in [(["hook", "claude"], 2), (["diff-verify", "--worktree"], 6)] {
        let (_, closed) = io::pipe().unwrap();
        let mut command = sandbox.command(BINARY);
        command
            .args(arguments)
            .stdin(File::open(sandbox.home.join("outside.json")).unwrap())
            .stdout(closed);
        assert_eq!(command.output().unwrap().status.code(), Some(code), "{arguments:?}");
    }
    sandbox.run("firegate diff-verify --worktree >&- 2>&-").exits(6);
    sandbox.run("git commit -qam Drift >&- 2>&-").exits(1);
    if cfg!(target_os = "linux") {
        sandbox.run("firegate hook claude <~/outside.json >/dev/full 2>&1").exits(2);
        sandbox.run("firegate status >/dev/full").exits(1).complains("cannot write to stdout");
    }
}

#[test]
fn a_link_loop_in_place_of_state_or_config_is_named() {
    let sandbox = busy();
    let restore = remember(&sandbox);
    for path in [
        ".git/firegate",
        ".git/firegate/fires/main/fire.json",
        ".git/config",
        ".firegate.toml",
        "../.config",
    ] {
        sandbox.sh(&format!("rm -rf {path}; ln -s $(basename {path}) {path}"));
        assert_gate_holds(&sandbox, path);
        let found = failures(&sandbox, "");
        assert!(
            found.iter().any(|failure| failure.contains(path.trim_start_matches("../"))),
            "{path}: {found:?}"
        );
        assert!(
            found.iter().all(|failure| !failure.contains("-> Too many")),
            "the cause is no repair: {found:?}"
        );
        restore();
    }
}

#[test]
fn doctor_sees_a_broken_index() {
    let sandbox = busy();
    sandbox.sh(": > .git/index");
    assert_gate_holds(&sandbox, "an empty index");
    sandbox.run("firegate diff-verify --worktree").exits(1);
    assert!(failures(&sandbox, "")[0].contains("index"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_is_not_named_in_utf8_is_judged_saved_and_can_be_granted() {
    let sandbox = busy();
    sandbox.sh(r"echo kept | tee loans/a$'\xff' fines/a$'\xff'");
    // A word of the shell's cannot hold the name, so the glob is unknown and never approved.
    sandbox.show_bash("echo > fines/a*").is("pass");
    sandbox.sh("echo > fines/a*");
    let after = sandbox.payload(
        "PostToolUse",
        "",
        "Bash",
        serde_json::json!({"command": "echo > fines/a*"}),
    );
    let told = sandbox.hook("claude", &after).says("scope-exceeded:fines/a").never_says("loans/a");
    let advice = r"firegate scope-widen --path $'fines/a\xff' --reason WHY";
    told.says(&advice.replace('\\', r"\\"));
    sandbox.sh(&format!("{advice}; firegate diff-verify --worktree"));
    sandbox
        .sh(r"firegate checkpoint; rm loans/a*; firegate rollback --yes; grep kept loans/a$'\xff'");
}

#[test]
#[cfg(target_os = "linux")]
fn a_work_tree_that_is_not_named_in_utf8_is_refused() {
    let sandbox = busy();
    let enter = r"cd ~/a$'\xff';";
    sandbox.sh(r"cp -a ~/library ~/a$'\xff'");
    sandbox.run(&format!("{enter} firegate scope-arm LIB-7")).exits(1).complains("rename it");
    assert!(failures(&sandbox, enter)[0].ends_with("rename it"));
    sandbox
        .run(&format!("{enter} echo 2 > fines/rate; git commit -qam Drift"))
        .exits(1)
        .complains("persons-work:fines/rate");
}

#[test]
fn without_git_calls_are_judged_and_nothing_unchecked_passes() {
    let sandbox = busy();
    sandbox.sh(
        "mkdir ~/bin; ln -s $(command -v firegate) $(command -v sh) ~/bin; echo 2 > fines/rate",
    );
    let run = |script: &str| sandbox.run(&format!("PATH=~/bin; {script}"));
    run("firegate hook claude <~/outside.json").says("\"deny\"");
    run("firegate hook claude <~/inside.json").says("\"allow\"");
    for arguments in ["diff-verify --worktree", "verify", "rollback thrice --yes"] {
        run(&format!("firegate {arguments}")).exits(1).complains("cannot find git");
    }
    sandbox.sh("git add fines");
    run("firegate hook pre-commit").exits(6);
    assert_eq!(
        failures(&sandbox, "PATH=~/bin;"),
        ["cannot find git -> install it, or add it to PATH"]
    );
}

#[test]
fn without_a_home_variable_the_users_config_is_still_found() {
    let sandbox = busy();
    let run = |script: &str| sandbox.sh(&format!("home=$HOME; unset HOME; {script}"));
    run("firegate hook claude <$home/outside.json").says("\"deny\"");
    run("firegate hook claude <$home/inside.json").says("\"allow\"");
    run("firegate status; firegate checkpoint; firegate doctor");
    // Bash takes `~` from the account. Nothing is written there.
    let config = "firegate explain --path ~/.config/firegate/config.toml";
    assert_eq!(
        run(config).json()["effects"][0]["rule"],
        sandbox.sh(config).json()["effects"][0]["rule"]
    );
}
