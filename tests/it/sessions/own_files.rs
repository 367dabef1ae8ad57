//! Claude Code's own folders and work-tree tools.

use super::*;

#[test]
fn memory_is_the_hosts_own_wherever_the_user_keeps_it() {
    let sandbox = Sandbox::armed();
    let talk = Talk::start(&sandbox, "one");
    talk.show_write("{home}/.claude/agent-memory/reviewer/MEMORY.md").is("allow");
    talk.show_write(".claude/agent-memory-local/reviewer/MEMORY.md").is("allow");
    talk.show_write(".claude/agent-memory/reviewer/run.sh").is("deny");
    let settings = r#"{"autoMemoryDirectory": "~/notes"}"#;
    sandbox.write(".claude/settings.json", settings);
    talk.show_write("{home}/notes/MEMORY.md").is("deny");
    sandbox.write("../.claude/settings.json", settings);
    talk.show_write("{home}/notes/MEMORY.md").is("allow");
}

#[test]
fn a_plan_is_drafted_in_the_folder_that_the_settings_name() {
    let sandbox = Sandbox::armed();
    sandbox.write(".claude/settings.json", r#"{"plansDirectory": "./plans"}"#);
    let talk = Talk::start(&sandbox, "one");
    let planning = Talk { mode: "plan", ..talk };
    planning.show_write("plans/renew.md").is("pass");
    planning.show_write("docs/fines.md").is("deny");
    talk.show_write("plans/renew.md").is("deny");
}

#[test]
fn leaving_a_work_tree_may_not_discard_its_changes() {
    let sandbox = Sandbox::new();
    sandbox.sh("git worktree add -q .claude/worktrees/side");
    let leave = |input| sandbox.call_in(".claude/worktrees/side/src", "ExitWorktree", input);
    leave(json!({"action": "remove", "discard_changes": true}))
        .is("deny")
        .says("worktree-force-remove");
    leave(json!({"action": "remove"})).is("pass");
    leave(json!({"action": "keep", "discard_changes": true})).is("pass");
}

#[test]
fn hooks_without_the_parts_for_sessions_still_hold_and_doctor_names_those() {
    let sandbox = Sandbox::armed();
    sandbox.sh("firegate init --yes --host claude");
    let file = ".claude/settings.local.json";
    let trimmed = sandbox.read(file).replace("|ExitPlanMode", "").replace("|ExitWorktree", "");
    let mut settings: Value = serde_json::from_str(&trimmed).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("SessionEnd").unwrap();
    sandbox.write(file, settings.to_string());
    sandbox
        .sh("firegate doctor")
        .says("a scope from the plan that you accept")
        .says("firegate init");
    sandbox.sh("firegate init --yes; firegate doctor").never_says("has no part");
    sandbox.write(file, trimmed.replace("Write|", ""));
    sandbox.run("firegate doctor").exits(1).says("out of date");
}
