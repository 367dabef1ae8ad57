//! A teammate has the committed hooks, and no firegate.

use serde_json::{Value, json};

use super::rig::{self, Host, ToolCall};
use crate::support::{Ran, Sandbox};

/// The hook in `file` names a program that nobody has.
fn without_the_binary(options: &str, file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("firegate init --yes {options}"));
    sandbox.sh("firegate doctor --format text || true").says("refused the probe");
    sandbox.write(file, sandbox.read(file).replace("firegate hook", "firegate-absent hook"));
    sandbox
}

fn pre_tool(sandbox: &Sandbox, file: &str, tool: &str, input: Value) -> Ran {
    let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let payload = sandbox.payload("PreToolUse", "", tool, input).to_string();
    Ran::of(sandbox.command("sh").args(["-c", command]), payload.as_bytes())
}

#[test]
fn only_a_missing_binary_lets_reads_through_and_only_in_the_teams_file() {
    let file = ".claude/settings.json";
    let sandbox = without_the_binary("--host claude --shared", file);
    assert_eq!(pre_tool(&sandbox, file, "Read", json!({})).exits(0).stdout, "");
    for tool in ["Write", "Bash", "mcp__files__Read"] {
        pre_tool(&sandbox, file, tool, json!({"tool_name": "Read"}))
            .exits(2)
            .complains("installs it");
    }
    sandbox.write(file, sandbox.read(file).replace("firegate-absent hook", "false"));
    pre_tool(&sandbox, file, "Read", json!({})).exits(2).complains("did not answer");

    let file = ".claude/settings.local.json";
    let sandbox = without_the_binary("--host claude", file);
    pre_tool(&sandbox, file, "Read", json!({})).exits(2).complains("did not answer");
}

#[test]
#[ignore = "needs the real clients"]
fn a_teammate_can_read_and_is_told_how_to_install() {
    rig::isolated(|| {
        for (host, file, tool, key) in [
            (Host::Claude, ".claude/settings.json", "Read", "file_path"),
            (Host::Gemini, ".gemini/settings.json", "read_file", "file_path"),
            (Host::Copilot, ".github/hooks/firegate.json", "view", "path"),
        ] {
            let sandbox = without_the_binary(&format!("--host {} --shared", host.name()), file);
            let new = sandbox.repo.join("src/loans/limit.ts");
            let script = vec![
                ToolCall { tool, input: json!({key: sandbox.repo.join("src/loans/due.ts")}) },
                rig::create(host, &new, "export const most = 3"),
            ];
            let session = rig::run(host, &sandbox, script);
            for (call, text) in [(0, "days = 14"), (1, "A person installs it")] {
                let heard = session.heard_after(call);
                assert!(heard.contains(text), "{host}: {heard}");
            }
            assert!(!new.exists(), "{host}");
        }
    });
}
