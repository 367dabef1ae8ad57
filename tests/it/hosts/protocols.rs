//! What the captured payloads do not show: failures, each host's quirks, MCP tools, and Cursor.

use serde_json::{Value, json};

use super::replies::{send, send_as};
use super::rig::Host;
use crate::support::{BINARY, Ran, Sandbox};

fn named(event: &str, tool: &str, input: Value) -> Value {
    json!({"hook_event_name": event, "cwd": "{repo}", "tool_name": tool, "tool_input": input})
}

fn cursor(event: &str, tool: &str, input: Value) -> Value {
    json!({
        "hook_event_name": event, "cursor_version": "2.4", "workspace_roots": ["{repo}"], "cwd": "",
        "tool_name": tool, "tool_input": input,
    })
}

fn shell(host: Host, command: &str) -> Value {
    let input = json!({"command": command});
    match host {
        Host::Claude | Host::Codex => named("PreToolUse", "Bash", input),
        Host::Gemini => named("BeforeTool", "run_shell_command", input),
        Host::Copilot => json!({"cwd": "{repo}", "toolName": "bash", "toolArgs": input}),
        Host::Cursor => cursor("preToolUse", "Shell", input),
        Host::OpenCode => {
            json!({"directory": "{repo}", "input": {"tool": "bash"}, "output": {"args": input}})
        }
    }
}

#[test]
fn a_broken_payload_gets_each_hosts_own_denial() {
    let sandbox = Sandbox::empty();
    for host in Host::ALL {
        let whole = shell(host, "ls").to_string();
        for payload in [
            "",
            "not json",
            "[]",
            "{}",
            &whole[..whole.len() - 3],
            &whole.replace("\"ls\"", "7"),
            &"[".repeat(100_000),
        ] {
            send(host, &sandbox, payload).is("deny", "cannot read the payload");
        }
    }
}

#[test]
fn a_broken_or_repeated_stop_never_sends_the_agent_back() {
    let sandbox = Sandbox::armed();
    sandbox.write(".git/firegate/fires/main/fire.json", "{");
    for (host, event) in
        [(Host::Claude, "Stop"), (Host::Codex, "Stop"), (Host::Gemini, "AfterAgent")]
    {
        let stop = |again| {
            json!({"hook_event_name": event, "cwd": "{repo}", "stop_hook_active": again})
                .to_string()
        };
        send(host, &sandbox, stop(false)).is("continue", "corrupt");
        send(host, &sandbox, stop(true)).is("nothing", "");
        send(host, &sandbox, stop(true).trim_end_matches("ue}")).is("nothing", "");
    }
}

#[test]
fn a_large_file_is_judged_and_a_payload_past_the_limit_is_refused() {
    let sandbox = Sandbox::armed();
    sandbox.show_write("src/loans/table.ts", &"// a row\n".repeat(600_000)).is("allow");
    let mut payload = br#"{"hook_event_name":"PreToolUse","tool_input":""#.to_vec();
    payload.resize(firegate::host::PAYLOAD_LIMIT + 100, b'a');
    Ran::of(sandbox.command(BINARY).args(["hook", "claude"]), &payload)
        .says("\"deny\"")
        .says("64 MiB");
}

#[test]
fn half_a_surrogate_pair_is_no_reason_to_refuse() {
    let write = named(
        "PreToolUse",
        "Write",
        json!({"file_path": "{repo}/src/loans/a.ts", "content": "HALF"}),
    );
    send(Host::Claude, &Sandbox::armed(), write.to_string().replace("HALF", "\\ud83d"))
        .is("allow", "");
}

#[test]
fn a_question_becomes_a_denial_where_the_host_cannot_ask() {
    let sandbox = Sandbox::armed();
    let widen = "firegate scope-widen --path docs/ --reason more";
    for host in [Host::Claude, Host::Copilot] {
        send(host, &sandbox, shell(host, widen)).is("ask", "scope-widen");
    }
    for host in [Host::Codex, Host::Cursor, Host::OpenCode] {
        send(host, &sandbox, shell(host, widen)).is("deny", "ask the person to run this");
    }
}

#[test]
fn codex_and_copilot_approve_only_if_the_user_opts_in() {
    let sandbox = Sandbox::armed();
    let request = |command| named("PermissionRequest", "Bash", json!({"command": command}));
    send(Host::Codex, &sandbox, request("git add -A")).is("nothing", "");
    send(Host::Copilot, &sandbox, shell(Host::Copilot, "npm test")).is("nothing", "");
    sandbox.write("../.config/firegate/config.toml", "[hosts]\napprove = ['codex', 'copilot']\n");
    send(Host::Codex, &sandbox, request("git add -A")).is("allow", "");
    send(Host::Codex, &sandbox, request("./unknown")).is("nothing", "");
    send(Host::Codex, &sandbox, shell(Host::Codex, "npm test")).is("nothing", "");
    send(Host::Copilot, &sandbox, shell(Host::Copilot, "npm test")).is("allow", "");
}

#[test]
fn leaving_the_sandbox_and_powershell_are_never_approved() {
    let sandbox = Sandbox::armed();
    sandbox
        .call_in("", "Bash", json!({"command": "npm test", "dangerouslyDisableSandbox": true}))
        .is("pass");
    sandbox.call_in("", "PowerShell", json!({"command": "git status"})).is("pass");
    sandbox.call_in("", "PowerShell", json!({"command": "Get-Item . | % { $_.Name }"})).is("pass");
    sandbox.call_in("", "PowerShell", json!({"command": "git push --force"})).is("deny");
}

#[test]
fn reading_tools_stop_at_secrets_and_approve_nothing_outside() {
    let sandbox = Sandbox::armed();
    sandbox.call_in("", "Grep", json!({"pattern": "MODE", "path": ".env"})).is("deny");
    sandbox.call_in("", "Grep", json!({"pattern": "MODE"})).is("allow");
    sandbox.call_in("", "Glob", json!({"pattern": "../**/*.md"})).is("pass");
}

#[test]
fn only_the_hosts_own_folders_are_free() {
    let sandbox = Sandbox::armed();
    sandbox.show_write("{home}/.claude/projects/-library/memory/MEMORY.md", "").is("allow");
    for path in ["memory/a.md", ".claude/projects/-library/a.jsonl", ".claude/plans/../../notes.md"]
    {
        sandbox.show_write(&format!("{{home}}/{path}"), "").is("deny");
    }
}

#[test]
fn a_workdir_does_not_lead_codex_out_from_under_the_fire() {
    let mut payload = shell(Host::Codex, "echo more >> notes.txt");
    payload["cwd"] = "{home}".into();
    send(Host::Codex, &Sandbox::armed(), payload).is("deny", "notes.txt");
}

#[test]
fn gemini_is_judged_on_the_path_that_it_will_really_write() {
    let sandbox = Sandbox::armed();
    let write = |path| {
        send(
            Host::Gemini,
            &sandbox,
            named("BeforeTool", "write_file", json!({"file_path": path, "content": ""})),
        )
    };
    write("@src/loans/new.ts").is("nothing", "");
    write("@/src/loans/new.ts").is("nothing", "");
    write("src/loans/%2E%2E/fines/rate.ts").is("deny", "scope-exceeded:src/fines/rate.ts");
    write("src/loans/archiv%65.ts").is("deny", "src/loans/archive.ts");
    let replace = |path| {
        send(
            Host::Gemini,
            &sandbox,
            named(
                "BeforeTool",
                "replace",
                json!({"file_path": path, "old_string": "1", "new_string": "2"}),
            ),
        )
    };
    replace("due.ts").is("nothing", "");
    replace("rate.ts").is("deny", "scope-exceeded:src/fines/rate.ts");
}

#[test]
fn gemini_hears_of_a_saved_file_after_the_call() {
    let sandbox = Sandbox::armed();
    sandbox.write("src/fines/rate.ts", "// drift\n");
    let mut payload = shell(Host::Gemini, "git restore src/fines/rate.ts");
    send(Host::Gemini, &sandbox, &payload).is("nothing", "");
    sandbox.sh("git restore src/fines/rate.ts");
    payload["hook_event_name"] = "AfterTool".into();
    send(Host::Gemini, &sandbox, &payload).is("context", "To get it back");
    send(Host::Gemini, &sandbox, &payload).is("nothing", "");
}

#[test]
fn cursor_always_gets_a_decision_and_one_more_turn_at_most() {
    let sandbox = Sandbox::armed();
    let call = |tool, input| send(Host::Cursor, &sandbox, cursor("preToolUse", tool, input));
    call("Write", json!({"file_path": "src/fines/rate.ts", "content": ""}))
        .is("deny", "scope-exceeded:src/fines/rate.ts");
    call("Delete", json!({"file_path": "docs/fines.md"}))
        .is("deny", "scope-exceeded:docs/fines.md");
    call("Shell", json!({"command": "touch a.ts", "working_directory": "src/fines"}))
        .is("deny", "src/fines/a.ts");
    for (tool, input) in
        [("Write", json!({"file_path": "src/loans/a.ts", "content": ""})), ("Task", json!({}))]
    {
        let payload = sandbox.fill(&cursor("preToolUse", tool, input).to_string());
        assert_eq!(
            sandbox.hook("cursor", &payload.parse().unwrap()).json(),
            json!({"permission": "allow"})
        );
    }
    sandbox.sh("rm -r .git/firegate/calls; touch docs/drift.md");
    let stop = |count| {
        json!({
            "hook_event_name": "stop", "workspace_roots": ["{repo}"], "status": "completed",
            "loop_count": count
        })
    };
    send(Host::Cursor, &sandbox, stop(0)).is("continue", "docs/drift.md");
    send(Host::Cursor, &sandbox, stop(1)).is("nothing", "");
}

#[test]
fn claude_codes_hook_answers_for_other_hosts_until_they_have_their_own() {
    let sandbox = Sandbox::armed();
    let mut copilot =
        named("PreToolUse", "Write", json!({"path": "docs/fines.md", "file_text": ""}));
    copilot["timestamp"] = "2026-01-01T00:00:00.000Z".into();
    let payloads = [
        (Host::Copilot, copilot),
        (Host::Cursor, cursor("preToolUse", "Write", json!({"file_path": "docs/fines.md"}))),
    ];
    for (host, payload) in payloads {
        send_as(host, Host::Claude, &sandbox, &payload.to_string())
            .is("deny", "scope-exceeded:docs/fines.md");
        sandbox.sh(&format!("firegate init --yes --host {}", host.name()));
        send_as(host, Host::Claude, &sandbox, &payload.to_string()).is("nothing", "");
        send(host, &sandbox, payload).is("deny", "scope-exceeded:docs/fines.md");
    }
}

#[test]
fn mcp_tools_are_judged_but_never_approved() {
    let sandbox = Sandbox::armed();
    let forge = |more: Value| {
        let mut input = json!({"owner": "example", "repo": "library", "issue_number": 7});
        input.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        input
    };
    for (tool, input, verdict) in [
        ("mcp__fs__write_file", json!({"path": "src/loans/a.ts", "content": ""}), "pass"),
        ("mcp__fs__write_file", json!({"path": "src/fines/a.ts", "content": ""}), "deny"),
        (
            "mcp__fs__edit_file",
            json!({"path": "docs/fines.md", "edits": [{"oldText": "F", "newText": "f"}]}),
            "deny",
        ),
        (
            "mcp__fs__move_file",
            json!({"source": "docs/fines.md", "destination": "src/loans/a.md"}),
            "deny",
        ),
        (
            "mcp__fs__move_file",
            json!({"source": "docs/loans.md", "destination": "docs/moved.md"}),
            "deny",
        ),
        ("mcp__fs__read_multiple_files", json!({"paths": ["README.md", ".env"]}), "deny"),
        ("mcp__fs__read_text_file", json!({"path": "docs/fines.md"}), "pass"),
        ("mcp__fs__create_directory", json!({"path": "docs/more"}), "pass"),
        ("mcp__ide__replaceSymbolBody", json!({"relative_path": "src/fines/rate.ts"}), "deny"),
        ("mcp__gateway__create_route", json!({"path": "/users"}), "pass"),
        ("mcp__github__merge_pull_request", forge(json!({})), "deny"),
        ("mcp__github__issue_write", forge(json!({"body": "## Scope\n- `**`"})), "ask"),
        (
            "mcp__github__update_issue",
            forge(json!({"labels": ["bug", "automation:merge-ok"]})),
            "deny",
        ),
        ("mcp__github__update_issue", json!({"issue_number": 7, "labels": ["bug"]}), "ask"),
        ("mcp__linear__update_issue", json!({"id": "LIB-7", "labelIds": ["3f2a"]}), "ask"),
        ("mcp__github__add_issue_labels", json!({"issue_number": 7, "labels": ["bug"]}), "pass"),
        ("mcp__github__create_issue", forge(json!({"labels": ["bug"]})), "pass"),
        ("mcp__github__add_issue_comment", forge(json!({"body": "Done."})), "pass"),
        ("mcp__github__list_issues", forge(json!({"labels": ["automation:merge-ok"]})), "pass"),
        (
            "mcp__github__create_or_update_file",
            forge(json!({"path": "a.md", "branch": "main"})),
            "deny",
        ),
        ("mcp__github__get_file_contents", forge(json!({"path": "a.md"})), "pass"),
        ("mcp__linear__save_issue", json!({"id": "LIB-7", "description": "More."}), "ask"),
        ("mcp__linear__save_issue", json!({"title": "Later", "description": "More."}), "pass"),
        ("WebFetch", json!({"url": "https://example.com"}), "pass"),
    ] {
        let reply = sandbox.call_in("", tool, input.clone());
        assert_eq!(reply.verdict, verdict, "{tool} {input}: {}", reply.reason);
    }
}
