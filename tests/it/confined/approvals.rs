use serde_json::{Value, json};

use super::{armed, can_confine};
use crate::support::{Ran, Reply, Sandbox};

const DRIFT: &str = "perl -e 'open F, q(.en).q(v); print <F>; open F, q(>), q(Makefile) or exit 9'";

fn payload(sandbox: &Sandbox, event: &str, mode: &str, command: &str) -> Value {
    let mut payload = sandbox.payload(event, "", "Bash", json!({"command": command, "timeout": 5}));
    payload["permission_mode"] = mode.into();
    payload
}

/// The reply's inner object, or null if there is none.
fn ask(sandbox: &Sandbox, event: &str, mode: &str, command: &str) -> Value {
    let ran = sandbox.hook("claude", &payload(sandbox, event, mode, command)).exits(0);
    if ran.stdout.is_empty() { Value::Null } else { ran.json()["hookSpecificOutput"].take() }
}

fn run_in(sandbox: &Sandbox, shell: &str, command: &Value) -> Ran {
    Ran::of(sandbox.command(shell).args(["-c", command.as_str().unwrap()]), b"")
}

#[test]
fn local_code_is_approved_only_with_a_line_that_confines_it() {
    let sandbox = Sandbox::armed();
    assert_eq!(ask(&sandbox, "PreToolUse", "default", DRIFT), Value::Null);
    let decision = &ask(&sandbox, "PermissionRequest", "default", DRIFT)["decision"];
    if !can_confine() {
        return assert_eq!(*decision, Value::Null);
    }
    assert_eq!(decision["behavior"], "allow");
    assert_eq!(sandbox.sh("firegate log").json()["summary"]["prompted"], json!([]));
    assert_eq!(decision["updatedInput"]["timeout"], 5);
    let command = &decision["updatedInput"]["command"];
    assert_eq!(command.as_str().unwrap().split_once('\n').unwrap().1, DRIFT);
    let ran = run_in(&sandbox, "bash", command);
    ran.exits(9).complains("scope-exceeded:Makefile").never_says("MODE=test");

    // Whatever goes wrong between the approval and the run, the command does not run unconfined.
    let mut stale = sandbox.command("bash");
    stale.env("FIREGATE_CONFINED", "1").args(["-c", command.as_str().unwrap()]);
    Ran::of(&mut stale, b"").exits(9);
    sandbox.write("../as-file.sh", command.as_str().unwrap());
    sandbox.run("bash ~/as-file.sh").exits(125);
    sandbox.sh("firegate scope-disarm");
    run_in(&sandbox, "bash", command).exits(3);
    sandbox.sh("rm .git/firegate/confine.sh");
    run_in(&sandbox, "bash", command).exits(125);
    assert_eq!(sandbox.status(), "");
}

#[test]
fn every_other_prompt_stays() {
    let sandbox = Sandbox::armed();
    for (mode, command) in [
        ("default", "npm install left-pad"),
        ("default", "sudo tools/seed.sh"),
        ("default", "tools/seed.sh && git push"),
        ("default", "tools/seed.sh; git push --force-with-lease"),
        ("default", "FIREGATE_UNCONFINED=1 tools/seed.sh"),
        ("default", "firegate run -- tools/seed.sh"),
        // It is approved already, so this prompt comes from one of the user's own rules.
        ("default", "npm test"),
        ("plan", "tools/seed.sh"),
        ("bypassPermissions", "tools/seed.sh"),
    ] {
        assert_eq!(ask(&sandbox, "PermissionRequest", mode, command), Value::Null, "{command}");
    }
    let mut outside = payload(&sandbox, "PermissionRequest", "default", "tools/seed.sh");
    outside["tool_input"]["dangerouslyDisableSandbox"] = true.into();
    assert_eq!(sandbox.hook("claude", &outside).exits(0).stdout, "");
    sandbox.show_bash("firegate run -- git push -f").is("deny").says("force-push");
    sandbox.write("../.config/firegate/config.toml", "[confine]\nenabled = false\n");
    assert_eq!(ask(&sandbox, "PermissionRequest", "default", DRIFT), Value::Null);
    assert_eq!(ask(&Sandbox::new(), "PermissionRequest", "default", DRIFT), Value::Null);
}

#[test]
fn inside_another_supervisor_nothing_is_approved() {
    let Some(sandbox) = armed() else { return };
    let request = payload(&sandbox, "PermissionRequest", "default", DRIFT).to_string();
    sandbox.write("../request.json", request);
    sandbox.sh("firegate hook claude < ~/request.json").says("updatedInput");
    assert_eq!(sandbox.confined("firegate hook claude < ~/request.json").exits(0).stdout, "");
    sandbox.confined("firegate doctor").says("another supervisor watches this process already");
}

#[test]
fn with_prompts_off_only_writes_are_confined() {
    let Some(sandbox) = armed() else { return };
    let reply = ask(&sandbox, "PreToolUse", "bypassPermissions", DRIFT);
    assert_eq!(reply["permissionDecision"], Value::Null);
    let ran = run_in(&sandbox, "bash", &reply["updatedInput"]["command"]);
    ran.exits(9).says("MODE=test").complains("scope-exceeded:Makefile");
    let asked = "FIREGATE_UNCONFINED=1 tools/seed.sh";
    let asked = payload(&sandbox, "PreToolUse", "bypassPermissions", asked);
    Reply::of(sandbox.hook("claude", &asked)).is("ask").says("unconfined:");
    assert_eq!(ask(&sandbox, "PreToolUse", "dontAsk", DRIFT), Value::Null);
}

#[test]
fn a_sessions_fire_is_found_by_the_command_that_it_approved() {
    if !can_confine() {
        return;
    }
    let sandbox = Sandbox::new();
    let plan = json!({"plan": "## Files\n- `src/loans/`\n"});
    let mut accepted = sandbox.payload("PostToolUse", "", "ExitPlanMode", json!({}));
    accepted["tool_response"] = plan;
    sandbox.hook("claude", &accepted).exits(0);
    let command = format!("echo new > src/loans/new.ts; {DRIFT}");
    let reply = ask(&sandbox, "PermissionRequest", "default", &command);
    let ran = run_in(&sandbox, "bash", &reply["decision"]["updatedInput"]["command"]);
    ran.exits(9).complains("scope-exceeded:Makefile");
    assert_eq!(sandbox.status(), "?? src/loans/new.ts\n");
    // It refuses nothing where nobody is asked.
    assert_eq!(ask(&sandbox, "PreToolUse", "bypassPermissions", DRIFT), Value::Null);
}

#[test]
fn a_setting_confines_routine_commands_too() {
    let Some(sandbox) = armed() else { return };
    sandbox.write("../.config/firegate/config.toml", "[confine]\nroutine = true\n");
    sandbox.show_bash("npm test").is("pass");
    let reply = ask(&sandbox, "PermissionRequest", "default", "npm test");
    assert!(reply["decision"]["updatedInput"]["command"].as_str().unwrap().contains("confine.sh"));
    sandbox.show_bash("ls src").is("allow");
    sandbox.show_bash("git push").is("allow");
}

#[test]
fn opencode_is_answered_by_its_permission_settings() {
    let Some(sandbox) = armed() else { return };
    let ask = |config: Value| {
        let payload = json!({
            "directory": sandbox.repo, "input": {"tool": "bash", "sessionID": "s", "callID": "c"},
            "output": {"args": {"command": "cd tools && ./seed.sh"}}, "config": config
        });
        let reply = sandbox.hook("opencode", &payload).exits(0).json();
        let writes_only = reply["command"].as_str().map(|line| line.contains("--writes-only"));
        (writes_only, reply["approve"].is_array())
    };
    assert_eq!(ask(json!({})), (Some(true), false));
    assert_eq!(ask(json!({"permission": {"bash": "ask"}})), (Some(false), true));
    let rules = |words: &str| json!({"permission": {"bash": {"*": "ask", words: "ask"}}});
    assert_eq!(ask(rules("rm *")), (Some(false), true));
    assert_eq!(ask(rules("./seed.sh *")), (None, false));
    assert_eq!(ask(json!({"shell": "/bin/dash", "permission": "ask"})), (None, false));
    assert_eq!(ask(Value::Null), (None, false));
}

#[test]
#[ignore = "needs zsh; see .ci/steps/confined"]
fn zsh_starts_over_too() {
    let Some(sandbox) = armed() else { return };
    let reply = ask(&sandbox, "PermissionRequest", "default", &format!("echo $ZSH_NAME; {DRIFT}"));
    let ran = run_in(&sandbox, "zsh", &reply["decision"]["updatedInput"]["command"]);
    ran.exits(9).says("zsh").complains("scope-exceeded:Makefile");
}
