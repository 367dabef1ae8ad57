//! Instructions, workflows and hook managers' config can be the task, if a person says so.

use serde_json::json;

use crate::support::{BRANCH, Reply, Sandbox};

const WORKFLOW: &str = ".github/workflows/test.yml";

fn armed_by_issue(entry: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("../issue.md", format!("## Scope\n- `src/loans/`\n- `{entry}`\n"));
    sandbox.arm();
    sandbox
}

/// Plays a call to which a person says yes.
fn approved(sandbox: &Sandbox, command: &str) -> i32 {
    let event = |name| {
        sandbox.hook("claude", &sandbox.payload(name, "", "Bash", json!({"command": command})))
    };
    Reply::of(event("PreToolUse")).is("ask");
    let code = sandbox.run(command).code;
    event("PostToolUse");
    code
}

#[test]
fn a_file_that_a_person_named_passes_every_local_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!(
        "firegate init --yes; firegate scope-arm LIB-7 --path src/loans/ --path {WORKFLOW}"
    ));
    let heard = sandbox.agent_runs(&format!("echo 'jobs: {{}}' >> {WORKFLOW}")).is("allow");
    heard.never_says("ci-workflows");
    sandbox.sh(&format!("git commit -qm Jobs {WORKFLOW}; git push -q; firegate diff-verify"));
    sandbox.show_write(".github/workflows/other.yml", "on: push\n").is("deny");
}

#[test]
fn a_file_that_the_issue_names_takes_one_yes() {
    let sandbox = armed_by_issue("CLAUDE.md");
    // A question that was never answered grants nothing.
    sandbox.show_write("CLAUDE.md", "Be kind.\n").is("ask");
    sandbox.hook("claude", &sandbox.payload("UserPromptSubmit", "", "", json!({})));
    sandbox.write("CLAUDE.md", "Be kind.\n");
    sandbox.sh("git add CLAUDE.md");
    sandbox.run("firegate hook pre-commit").exits(6).complains("agent-instructions");
    sandbox.sh("git reset -q --hard");

    approved(&sandbox, "echo 'Be kind.' >> CLAUDE.md");
    sandbox.show_write("CLAUDE.md", "Be very kind.\n").is("allow");
    sandbox.sh("git add CLAUDE.md; firegate hook pre-commit");
}

#[test]
fn no_directory_or_glob_covers_one() {
    for entry in [".github/workflows", ".github/**/*.yml"] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("firegate scope-arm LIB-7 --path '{entry}'"));
        let way = format!("scope-widen --path {WORKFLOW}");
        sandbox.show_write(WORKFLOW, "on: pull_request\n").is("deny").says(&way);
        sandbox.sh(&format!("firegate {way} --reason 'It is the task'"));
        sandbox.show_write(WORKFLOW, "on: pull_request\n").is("allow");
    }
}

#[test]
fn what_can_switch_firegate_off_is_never_lifted_by_naming() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate scope-arm LIB-7 --path .claude/settings.json --path .firegate.toml");
    sandbox.show_write(".claude/settings.json", "{}\n").is("deny");
    sandbox.show_write(".firegate.toml", "\n").is("deny");
}

#[test]
fn with_no_fire_a_person_is_asked_about_what_the_call_names() {
    let sandbox = Sandbox::new();
    sandbox.show_write(".claude/skills/release/SKILL.md", "Tag it.\n").is("ask");
    sandbox.show_bash("rm -r .github/workflows").is("ask");
    sandbox.show_bash("rm -r .github").is("deny").says("name it");
}

#[test]
fn a_lease_that_a_person_allows_goes_out_once() {
    let sandbox = Sandbox::armed();
    sandbox.sh("firegate init --yes; git push -q; git commit -q --amend -m 'Renew again'");
    let push = format!("git push -q --force-with-lease origin {BRANCH}");
    sandbox.run(&push).exits(1);
    assert_eq!(approved(&sandbox, &push), 0);
    sandbox.sh("git commit -q --amend -m 'Renew once more'");
    sandbox.run(&push).exits(1);

    sandbox.show_bash("git push --force-with-lease origin HEAD:main").is("deny");
    sandbox.show_bash("git push --force-with-lease origin other").is("deny");
    sandbox.sh("git config alias.up 'push --force-with-lease'");
    sandbox.show_bash("git up").is("deny").says("Spell it out");
}
