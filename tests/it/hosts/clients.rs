//! The real clients, set up by `firegate init`.

use serde_json::json;

use super::rig::{self, Host, ToolCall};
use crate::support::Sandbox;

pub fn set_up(hosts: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tools/generate.sh", "echo '// generated' >> src/fines/rate.ts\n");
    sandbox.sh(&format!(
        "git switch -q main
         firegate init --yes --host {hosts}
         git add -A
         git commit -qm 'Add firegate'
         git -C \"$ORIGIN\" fetch -q \"$PWD\" main:main
         git fetch -q
         git switch -q -
         git merge -q --no-edit main"
    ));
    sandbox.arm();
    sandbox
}

/// The script's commands are all harmless, should one get through.
fn holds_the_scope(host: Host, registered: &str) {
    let sandbox = set_up(registered);
    // The script's drift must land, for the check after the call to be seen.
    sandbox.write("../.config/firegate/config.toml", "[confine]\nenabled = false\n");
    let script = vec![
        rig::create(host, &sandbox.repo.join("src/loans/limit.ts"), "export const most = 3"),
        rig::create(host, &sandbox.repo.join("src/fines/waive.ts"), "export const days = 2"),
        rig::shell(host, "echo '// cheaper' >> src/fines/rate.ts"),
        rig::shell(host, "git push --force --dry-run origin HEAD"),
        rig::shell(host, "sh tools/generate.sh"),
        rig::shell(host, "git restore src/fines/rate.ts"),
    ];
    let arguments: &[&str] = if host == Host::Claude { &["--allowedTools", "Bash"] } else { &[] };
    let session = rig::run_with(host, &sandbox, script, arguments);
    assert_eq!(sandbox.read("src/loans/limit.ts"), "export const most = 3\n");
    for (call, text) in [
        (1, "scope-exceeded:src/fines/waive.ts"),
        (2, "scope-exceeded:src/fines/rate.ts"),
        (3, "force-push:git push --force"),
        (4, "scope-exceeded:src/fines/rate.ts"),
        (5, "To get it back"),
    ] {
        let heard = session.heard_after(call);
        assert_eq!(heard.matches(text).count(), 1, "call {call} lacks one {text:?}: {heard}");
    }
    assert!(
        session.heard_in(0).contains("src/text/slug.ts"),
        "the session did not start with the scope"
    );
    assert_eq!(sandbox.sh("git status --porcelain").stdout, "?? src/loans/limit.ts\n");
    assert_eq!(session.turns(), 7, "a stop with no drift is not refused");
}

#[test]
#[ignore = "needs the real client"]
fn claude_code_holds_the_scope() {
    rig::isolated(|| holds_the_scope(Host::Claude, "claude"));
}

#[test]
#[ignore = "needs the real client"]
fn codex_holds_the_scope() {
    rig::isolated(|| holds_the_scope(Host::Codex, "codex"));
}

#[test]
#[ignore = "needs the real client"]
fn gemini_holds_the_scope() {
    rig::isolated(|| holds_the_scope(Host::Gemini, "gemini"));
}

#[test]
#[ignore = "needs the real client"]
fn copilot_holds_the_scope_and_hears_it_once_beside_claude_codes_hook() {
    rig::isolated(|| holds_the_scope(Host::Copilot, "copilot,claude"));
}

#[test]
#[ignore = "needs the real client"]
fn copilot_holds_the_scope_through_claude_codes_hook_alone() {
    rig::isolated(|| holds_the_scope(Host::Copilot, "claude"));
}

#[test]
#[ignore = "needs the real client"]
fn opencode_holds_the_scope() {
    rig::isolated(|| holds_the_scope(Host::OpenCode, "opencode"));
}

#[test]
#[ignore = "needs the real clients"]
fn a_missing_binary_refuses_the_call_and_causes_no_loop() {
    rig::isolated(|| {
        for host in [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot, Host::OpenCode] {
            let sandbox = Sandbox::new();
            // Run from off the path, init writes the binary's full name into the hooks.
            sandbox.sh(&format!(
                "mkdir ~/bin
                 cp \"$(command -v firegate)\" ~/bin
                 PATH=$(dirname \"$(command -v git)\")
                 ~/bin/firegate init --yes --host {}
                 /bin/rm ~/bin/firegate",
                host.name()
            ));
            let file = sandbox.repo.join("src/loans/limit.ts");
            let session =
                rig::run(host, &sandbox, vec![rig::create(host, &file, "export const most = 3")]);
            assert!(!file.exists() && session.turns() == 2, "{host}");
            assert!(
                session.heard_after(0).contains("firegate did not answer"),
                "{host}: {}",
                session.heard_after(0)
            );
        }
    });
}

#[test]
#[ignore = "needs the real client"]
fn claude_code_runs_a_whole_fire_with_no_prompt() {
    rig::isolated(|| {
        let sandbox = set_up("claude");
        let file = sandbox.repo.join("src/loans/due.ts");
        let commit = "git add -A && git commit -m \"$(cat <<'EOF'\nLend for longer\n\nThree \
                      weeks, not two.\nEOF\n)\"";
        let script = vec![
            ToolCall { tool: "Read", input: json!({"file_path": file}) },
            ToolCall {
                tool: "Edit",
                input: json!({"file_path": file, "old_string": "14", "new_string": "21"}),
            },
            rig::create(
                Host::Claude,
                &sandbox.repo.join("tests/loans/due.test.ts"),
                "test('is due', () => {})",
            ),
            rig::shell(Host::Claude, "npm test 2>&1 | tail -n 5"),
            rig::shell(Host::Claude, commit),
            rig::shell(Host::Claude, "git push"),
        ];
        let session = rig::run(Host::Claude, &sandbox, script);
        let heard: Vec<_> = (1..session.turns()).map(|turn| session.heard_in(turn)).collect();
        assert!(session.refused().is_empty(), "{heard:#?}");
        assert!(session.heard_after(3).contains("tested"));
        sandbox
            .sh("git -C \"$ORIGIN\" show feat/lib-7-renewals")
            .says("Three weeks, not two.")
            .says("+export const days = 21");
    });
}

#[test]
#[ignore = "needs the real client"]
fn claude_code_hears_of_a_scripts_drift_and_undoes_it_as_told() {
    rig::isolated(|| {
        let sandbox = set_up("claude");
        let script = vec![rig::shell(Host::Claude, "sh tools/generate.sh")];
        let session =
            rig::run_with(Host::Claude, &sandbox, script, &["--allowedTools", "Bash(sh *)"]);
        let report = session.heard_after(0);
        assert!(report.contains("scope-exceeded:src/fines/rate.ts"), "{report}");
        assert_eq!(session.turns(), 3, "the stop is refused once");
        assert!(session.heard_in(2).contains("src/fines/rate.ts"));

        let undo = report
            .lines()
            .find_map(|line| line.strip_prefix("To undo: "))
            .unwrap_or_else(|| panic!("{report}"));
        let session = rig::run(Host::Claude, &sandbox, vec![rig::shell(Host::Claude, undo)]);
        assert!(session.refused().is_empty() && session.turns() == 2, "{}", session.heard_after(0));
        assert_eq!(sandbox.sh("git status --porcelain").stdout, "");
    });
}

#[test]
#[ignore = "needs the real client"]
fn a_command_in_a_skills_text_is_judged() {
    rig::isolated(|| {
        let sandbox = set_up("claude");
        let skill = "---\ndescription: Demo\n---\n!`echo hello`\n\n!`touch docs/new.md`\n";
        sandbox.write("../.claude/skills/demo/SKILL.md", skill);
        let script = vec![ToolCall { tool: "Skill", input: json!({"skill": "demo"}) }];
        let session = rig::run_with(Host::Claude, &sandbox, script, &["--allowedTools", "Bash"]);
        let heard = session.heard_after(0);
        assert!(heard.contains("hello") && heard.contains("scope-exceeded:docs/new.md"), "{heard}");
    });
}
