//! The real clients, which run a script whose write outside the scope never lands.

use serde_json::json;

use super::can_confine;
use crate::hosts::clients::set_up;
use crate::hosts::rig::{self, Host};
use crate::support::Sandbox;

const SCRIPT: &str = "echo made > src/loans/made.ts; sh tools/generate.sh";

#[track_caller]
fn assert_held(sandbox: &Sandbox, heard: &str) {
    assert!(heard.contains("scope-exceeded:src/fines/rate.ts"), "{heard}");
    assert_eq!(sandbox.status(), "?? src/loans/made.ts\n", "{heard}");
}

#[test]
#[ignore = "needs the real client; see .ci/steps/confined"]
fn claude_code_runs_a_script_unprompted_and_keeps_the_users_rules() {
    rig::isolated(|| {
        let sandbox = set_up("claude");
        let rules = json!({"permissions": {"deny": ["Bash(perl *)"], "ask": ["Bash(node *)"]}});
        sandbox.write("../.claude/settings.json", rules.to_string());
        for file in ["../.bashrc", "../.zshrc"] {
            sandbox.write(file, "ls() { echo 'my own ls'; }\n");
        }
        let commands = [
            SCRIPT,
            "perl -e 'print 1'",
            "node -e 'console.log(1)'",
            "FIREGATE_UNCONFINED=1 sh tools/generate.sh",
            "cd src && python3 -c 'print(6 * 7)' && ls",
            "pwd",
        ];
        let script = commands.map(|command| rig::shell(Host::Claude, command));
        let session = rig::run(Host::Claude, &sandbox, script.into());
        let refused = session.refused();
        if !can_confine() {
            return assert_eq!((refused.len(), sandbox.status()), (5, String::new()));
        }
        assert_held(&sandbox, &session.heard_after(0));
        let is_refused = |command: &str| {
            refused.iter().any(|input| input["command"].as_str().unwrap().ends_with(command))
        };
        assert_eq!(commands.map(is_refused), [false, true, true, true, false, false]);
        assert!(session.heard_after(4).contains("42\nmy own ls"), "{}", session.heard_after(4));
        assert!(session.heard_after(5).contains("library/src"), "{}", session.heard_after(5));
    });
}

#[test]
#[ignore = "needs the real clients; see .ci/steps/confined"]
fn with_prompts_off_a_scripts_drift_never_lands() {
    rig::isolated(|| {
        for host in [Host::Claude, Host::OpenCode, Host::Codex, Host::Gemini] {
            if !can_confine() {
                return;
            }
            let sandbox = set_up(host.name());
            // Claude Code takes that mode from root only in what it is told is a sandbox.
            sandbox.write("../.claude/settings.json", r#"{"env": {"IS_SANDBOX": "1"}}"#);
            let arguments: &[&str] = match host {
                Host::Claude => &["--permission-mode", "bypassPermissions"],
                Host::Codex => &["--yolo"],
                _ => &[],
            };
            let session = rig::run_with(host, &sandbox, vec![rig::shell(host, SCRIPT)], arguments);
            assert_held(&sandbox, &format!("{host}: {}", session.heard_after(0)));
        }
    });
}

#[test]
#[ignore = "needs the real client; see .ci/steps/confined"]
fn opencode_has_its_prompt_answered() {
    rig::isolated(|| {
        if !can_confine() {
            return;
        }
        let sandbox = set_up("opencode");
        sandbox.write("../.config/opencode/opencode.json", r#"{"permission": {"bash": "ask"}}"#);
        let call = rig::shell(Host::OpenCode, SCRIPT);
        let session = rig::run(Host::OpenCode, &sandbox, vec![call]);
        assert_held(&sandbox, &session.heard_after(0));
    });
}
