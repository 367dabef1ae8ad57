//! The first day with firegate, in the real Claude Code on a terminal.

use serde_json::json;

use super::rig::{self, Host, Terminal, ToolCall};
use crate::support::Sandbox;

fn set_up() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes --host claude");
    let status_bar = json!({"type": "command", "command": "firegate status --format line"});
    let settings = json!({"showClearContextOnPlanAccept": true, "statusLine": status_bar});
    sandbox.write("../.claude/settings.json", settings.to_string());
    sandbox
}

fn script(sandbox: &Sandbox) -> Vec<ToolCall> {
    let plan = "# Limit renewals\n\n1. Create `src/loans/limit.ts`.\n2. Run the tests.\n";
    let create = |path: &str| rig::create(Host::Claude, &sandbox.repo.join(path), "export {}");
    vec![
        ToolCall { tool: "Write", input: json!({"file_path": "{plan}", "content": plan}) },
        ToolCall { tool: "ExitPlanMode", input: json!({}) },
        create("src/loans/limit.ts"),
        rig::shell(Host::Claude, "make test"),
        create("src/fines/waive.ts"),
        create("src/fines/cap.ts"),
    ]
}

/// Any prompt but the one that is answered would keep the stop from coming.
fn accepts_a_plan_by(answer: &str) {
    let sandbox = set_up();
    let terminal = Terminal::open(&sandbox, "plan", script(&sandbox));
    terminal.enter("Limit renewals");
    terminal.choose(answer);
    terminal.wait_for("A yes adds src/fines/.");
    assert!(sandbox.repo.join("src/loans/limit.ts").exists());
    terminal.choose("1. Yes");
    terminal.wait_for("firegate: 3 files changed, none beyond the scope, 2 by a widening");
    terminal.wait_for("firegate: session · 3 files");
    terminal.exit();

    let account = &sandbox.sh("firegate status").json()["account"];
    assert_eq!((&account["isOver"], &account["counts"]["questions"]), (&json!(true), &json!(1)));
    assert_eq!(sandbox.sh("find .git/firegate -name fire.json").stdout, "");
}

#[test]
#[ignore = "needs the real client"]
fn an_accepted_plan_replaces_the_prompts() {
    rig::isolated(|| accepts_a_plan_by("manually approve edits"));
}

#[test]
#[ignore = "needs the real client"]
fn so_does_one_that_clears_the_context() {
    rig::isolated(|| accepts_a_plan_by("clear context"));
}

#[test]
#[ignore = "needs the real client"]
fn an_agents_proposal_takes_one_question() {
    rig::isolated(|| {
        let sandbox = set_up();
        let mut script = script(&sandbox).split_off(1);
        script[0] =
            rig::shell(Host::Claude, "firegate scope-arm --path src/loans/ --path src/fines/");
        let terminal = Terminal::open(&sandbox, "default", script);
        terminal.enter("Limit renewals");
        terminal.choose("1. Yes");
        terminal
            .wait_for("3 files changed, none beyond the scope; 4 prompts saved, 1 question asked");
        terminal.exit();
        assert_eq!(sandbox.sh("find .git/firegate -name fire.json").stdout, "");
    });
}
