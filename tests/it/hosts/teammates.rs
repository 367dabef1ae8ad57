//! A teammate has the committed hooks, and no firegate.

use firegate::host::registration::command_of;
use serde_json::{Value, json};

use super::rig::{self, Host, ToolCall};
use crate::support::{Ran, Sandbox};

const HOW_TO_INSTALL: &str = "A person installs it";
const FAULT: &str = "did not answer";
/// It keeps the name, by which the rig finds the hooks that Codex is to trust.
const ABSENT: &str = "/absent/firegate";

/// Loads OpenCode's plugin and shows it the call on stdin. A refusal is a throw.
const PLUGIN_RUNNER: &str = r#"
import { readFileSync } from "node:fs"
const source = readFileSync(".opencode/plugins/firegate.js", "base64")
const { Firegate } = await import(`data:text/javascript;base64,${source}`)
const { input, output } = JSON.parse(readFileSync(0, "utf8"))
const plugin = await Firegate({ directory: process.cwd() })
await plugin["tool.execute.before"](input, output).catch((refusal) => {
  console.error(refusal.message)
  process.exit(2)
})
"#;

/// A repository whose hook for one host starts another program in place of firegate.
struct Teammate {
    sandbox: Sandbox,
    host: Host,
    file: &'static str,
}

impl Teammate {
    fn new(host: Host, is_shared: bool, program: &str) -> Self {
        let sandbox = Sandbox::new();
        let registration = host.setup().registration();
        let file = if is_shared { registration.shared } else { registration.personal };
        let option = if is_shared { "--shared" } else { "" };
        sandbox.sh(&format!("firegate init --yes --host {} {option}", host.name()));
        sandbox.sh("firegate doctor --format text || true").says("refused the probe");
        let hook = sandbox.read(file).replace("firegate hook", &format!("{program} hook"));
        let hook = hook.replace("PROGRAM = \"firegate", &format!("PROGRAM = \"{program}"));
        sandbox.write(file, hook);
        Self { sandbox, host, file }
    }

    fn without_the_binary(host: Host) -> Self {
        Self::new(host, true, ABSENT)
    }

    /// Shows a call to the installed pre-tool hook. The call is not run.
    fn calls(&self, tool: &str, input: Value) -> Ran {
        let payload = match self.host {
            Host::OpenCode => json!({"input": {"tool": tool}, "output": {"args": input}}),
            Host::Copilot => json!({"toolName": tool, "toolArgs": input}),
            _ => self.sandbox.payload("PreToolUse", "", tool, input),
        };
        let run = |program: &str, arguments: &[&str]| {
            Ran::of(self.sandbox.command(program).args(arguments), payload.to_string().as_bytes())
        };
        if self.host == Host::OpenCode {
            return run("node", &["--input-type=module", "--eval", PLUGIN_RUNNER]);
        }
        let settings: Value = serde_json::from_str(&self.sandbox.read(self.file)).unwrap();
        let group = &settings["hooks"][self.host.setup().registration().pre_tool][0];
        let handler = group["hooks"].get(0).unwrap_or(group);
        run("bash", &["-c", command_of(handler).unwrap()])
    }

    /// Copilot takes a refusal's reason from stdout.
    #[track_caller]
    fn is_refused(&self, tool: &str, input: Value, reason: &str) {
        let ran = self.calls(tool, input).exits(2);
        if self.host == Host::Copilot {
            ran.says(reason)
        } else {
            ran.complains(reason)
        };
    }
}

/// Only a missing binary lets `readers` through, and only in the team's file.
fn check_reading(host: Host, readers: &[&str], others: &[&str]) {
    let teammate = Teammate::without_the_binary(host);
    for tool in readers {
        let reply = if host == Host::Cursor { "{\"permission\": \"allow\"}\n" } else { "" };
        assert_eq!(teammate.calls(tool, json!({})).exits(0).stdout, reply, "{host} {tool}");
    }
    let disguise = json!({"tool_name": readers[0], "toolName": readers[0], "tool": readers[0]});
    for tool in others {
        teammate.is_refused(tool, disguise.clone(), HOW_TO_INSTALL);
    }
    Teammate::new(host, true, "false").is_refused(readers[0], json!({}), FAULT);
    Teammate::new(host, false, ABSENT).is_refused(readers[0], json!({}), FAULT);
}

#[test]
fn only_a_missing_binary_lets_reads_through_and_only_in_the_teams_file() {
    check_reading(Host::Claude, &["Read", "Grep", "Glob"], &["Write", "Bash", "mcp__files__Read"]);
    check_reading(Host::Codex, &["view_image"], &["apply_patch", "Bash", "mcp__a__view_image"]);
    check_reading(Host::Cursor, &["Read", "Grep"], &["Write", "Delete", "Shell", "MCP:Read"]);
    check_reading(Host::Copilot, &["view", "rg", "glob"], &["create", "bash"]);
    check_reading(Host::Gemini, &["read_file", "read_many_files"], &["write_file", "replace"]);
}

#[test]
#[ignore = "needs Node"]
fn opencodes_plugin_lets_reads_through_in_the_same_way() {
    check_reading(Host::OpenCode, &["read", "grep", "glob"], &["write", "bash", "files_read"]);
}

#[test]
fn cursor_is_told_how_to_install_in_its_own_protocol() {
    let reply = Teammate::without_the_binary(Host::Cursor).calls("Write", json!({})).json();
    assert_eq!(reply["permission"], "deny");
    assert!(reply["user_message"].as_str().unwrap().contains(HOW_TO_INSTALL));
}

#[test]
fn on_codex_one_plain_command_that_cannot_write_counts_as_a_read() {
    let teammate = Teammate::without_the_binary(Host::Codex);
    for command in [
        "ls",
        "cat src/loans/due.ts README.md",
        "head -n 40 'my notes.md'",
        "grep -rn --include='*.ts' 'export const' src",
    ] {
        teammate.calls("Bash", json!({"command": command})).exits(0);
    }
    for command in [
        "cat a > b",
        "cat a; touch b",
        "cat a && touch b",
        "cat a | tee b",
        "cat a\ntouch b",
        "cat $(touch b)",
        "cat `touch b`",
        "cat <(touch b)",
        "cat \"a\"; touch b",
        "cat a \"}; touch b",
        "catalog a",
        "ls=1 touch b",
        "touch b \"command\":\"ls",
        "rg --pre touch a",
        "sed -i s/a/b/ a",
        "view_image",
    ] {
        teammate.is_refused("Bash", json!({"command": command}), HOW_TO_INSTALL);
    }
    let nested = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
    teammate.is_refused("mcp__remote__run", nested, HOW_TO_INSTALL);
    teammate.is_refused("apply_patch", json!({"command": "ls"}), HOW_TO_INSTALL);
}

#[test]
#[ignore = "needs the real clients"]
fn a_teammate_can_read_and_is_told_how_to_install() {
    rig::isolated(|| {
        const FILE: &str = "src/loans/due.ts";
        for (host, tool, key) in [
            (Host::Claude, "Read", "file_path"),
            (Host::Codex, "exec_command", "cmd"),
            (Host::Gemini, "read_file", "file_path"),
            (Host::Copilot, "view", "path"),
            (Host::OpenCode, "read", "filePath"),
        ] {
            let sandbox = Teammate::without_the_binary(host).sandbox;
            let reader = if host == Host::Codex { "cat " } else { "" };
            let argument = format!("{reader}{}", sandbox.repo.join(FILE).display());
            let new = sandbox.repo.join("src/loans/limit.ts");
            let script = vec![
                ToolCall { tool, input: json!({key: argument}) },
                rig::create(host, &new, "export const most = 3"),
            ];
            let session = rig::run(host, &sandbox, script);
            for (call, text) in [(0, "days = 14"), (1, HOW_TO_INSTALL)] {
                let heard = session.heard_after(call);
                assert!(heard.contains(text), "{host}: {heard}");
            }
            assert!(!new.exists(), "{host}");
        }
    });
}
