//! `doctor`.

use super::init::{ALL_HOSTS, files, script};
use crate::support::Sandbox;

/// Each failed check as `name: detail -> fix`.
fn failures(sandbox: &Sandbox, before: &str) -> String {
    let ran = sandbox.run(&format!("{before} firegate doctor --json"));
    let report = ran.json();
    let failed =
        report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "fail");
    let text = |check: &serde_json::Value, key: &str| check[key].as_str().unwrap().to_owned();
    let lines: String = failed
        .map(|check| {
            format!(
                "{}: {} -> {}\n",
                text(check, "name"),
                text(check, "detail"),
                text(check, "fix")
            )
        })
        .collect();
    ran.exits(i32::from(!lines.is_empty()));
    lines
}

#[test]
fn it_leaves_no_trace_and_runs_no_hook_of_the_users() {
    let sandbox = Sandbox::armed();
    script(&sandbox, ".git/hooks/pre-commit", "touch ~/ran");
    sandbox.sh("firegate init --yes --host claude,cursor,opencode");
    let before = (files(&sandbox), sandbox.read(".git/firegate/log.jsonl"));
    sandbox
        .sh("firegate doctor --format text")
        .says("Protection is live")
        .says("refused the probe")
        .says("LIB-7");
    assert_eq!((files(&sandbox), sandbox.read(".git/firegate/log.jsonl")), before);
    assert_eq!(sandbox.sh("ls -A $TMPDIR").stdout, "");
}

#[test]
fn each_fault_is_named_with_its_fix() {
    let edit = |from: &str, to: &str| {
        format!(
            "s=$(cat .claude/settings.local.json)
             echo \"${{s/{from}/{to}}}\" > .claude/settings.local.json"
        )
    };
    for (fault, expected, is_mended_by_init) in [
        ("rm .git/hooks/pre-push".into(), "pre-push: git looks for", true),
        ("chmod -x .git/hooks/pre-commit".into(), "is not executable -> run `firegate init`", true),
        ("echo true > .git/hooks/commit-msg".into(), "does not run firegate", true),
        ("git config core.hooksPath /dev/null".into(), "/dev/null/pre-commit", true),
        ("rm .claude/settings.local.json".into(), "claude: Claude Code has no hook", true),
        (edit("|Bash|", "|"), "was changed or is out of date", true),
        ("echo '}' >> .opencode/plugins/firegate.js".into(), "firegate.js was changed", true),
        ("echo > .git/firegate/installed.json".into(), "installed.json is corrupt", true),
        ("echo , >> .claude/settings.local.json".into(), "does not parse", false),
        (
            "echo '{\"disableAllHooks\": true}' > .claude/settings.json".into(),
            "remove `disableAllHooks`",
            false,
        ),
        (
            "echo '{\"permissions\": {\"allow\": \"Bash\"}}' > .claude/settings.json".into(),
            "`permissions.allow`",
            false,
        ),
        ("echo 'protcted = 1' >> .firegate.toml".into(), "config: ", false),
        (
            "echo '{' > .git/firegate/fires/main/fire.json".into(),
            "-> a person runs `firegate scope-disarm`",
            false,
        ),
        (
            "echo '{\"version\": 99, \"data\": 1}' > .git/firegate/other.json".into(),
            "newer firegate",
            false,
        ),
    ] as [(String, _, _); 14]
    {
        let sandbox = Sandbox::armed();
        sandbox.sh(&format!("firegate init --yes --host claude,opencode; {fault}"));
        let found = failures(&sandbox, "");
        assert!(found.contains(expected), "after `{fault}`: {found}");
        if is_mended_by_init {
            assert_eq!(
                failures(&sandbox, "firegate init --yes --host claude,opencode > /dev/null;"),
                "",
                "after `{fault}`"
            );
        }
    }
}

#[test]
fn what_a_dead_run_left_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write(".firegate/issues/LIB-7.md", crate::support::DESCRIPTION);
    sandbox.sh("firegate init --yes --host claude
         firegate preflight LIB-7 --profile paranoid
         firegate halt --all");
    let report = sandbox.sh("firegate doctor --format text");
    report.says("holds LIB-7").says("firegate approve LIB-7").says("firegate resume --all");
}

#[test]
fn a_repository_that_was_never_set_up_fails() {
    let found = failures(&Sandbox::new(), "");
    assert!(found.contains("pre-commit: ") && found.contains("no agent host"), "{found}");
}

#[test]
fn the_binary_is_looked_for_as_each_hook_would() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir ~/bin
         ln -s \"$(command -v firegate)\" \"$(command -v git)\" \"$(command -v sh)\" ~/bin
         PATH=~/bin firegate init --yes --host claude
         rm ~/bin/firegate");
    let doctor = || sandbox.run("real=$(command -v firegate); PATH=~/bin $real doctor").exits(1);
    doctor().complains("pre-push cannot run firegate").complains("has a hook that cannot run");
    script(&sandbox, "../bin/firegate", "true");
    doctor().complains("let the probe through");
}

#[test]
fn a_host_that_does_not_trust_the_project_fails() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("firegate init --yes {ALL_HOSTS}"));
    let names = |found: String| {
        found.lines().map(|line| line.split(':').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(failures(&sandbox, "")), ["codex trust", "gemini trust", "copilot trust"]);

    sandbox.write(
        "../.gemini/trustedFolders.json",
        sandbox.fill(r#"{"{home}": "DO_NOT_TRUST", "{repo}/src": "TRUST_PARENT"}"#),
    );
    sandbox.write(
        "../.copilot/config.json",
        sandbox.fill("// Managed.\n{\"trustedFolders\": [\"{home}\"]}"),
    );
    let project = sandbox.fill("[projects.'{repo}']\ntrust_level = 'trusted'\n");
    sandbox.write("../.codex/config.toml", &project);
    assert!(
        failures(&sandbox, "")
            .starts_with("codex trust: Codex CLI does not trust each firegate hook")
    );
    let trusted = project + &super::rig::codex_hook_trust(&sandbox);
    sandbox.write("../.codex/config.toml", &trusted);
    assert_eq!(failures(&sandbox, ""), "");
    sandbox.write("../.codex/config.toml", trusted.replacen("sha256:", "sha256:0", 1));
    assert_eq!(names(failures(&sandbox, "")), ["codex trust"]);
}
