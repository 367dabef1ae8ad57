//! What arms a session's fire, whom it binds, and how it grows and ends.

use super::*;

#[test]
fn an_accepted_plan_approves_its_files_until_the_conversation_ends() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    let told = talk.accept(PLAN).json();
    assert!(told["systemMessage"].as_str().unwrap().contains(RENEW));
    assert!(told["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains(RENEW));
    talk.show_write(RENEW).is("allow");
    talk.show_write("tests/loans/renew.test.ts").is("allow");
    talk.show_bash("npm test && git commit -am Renew").is("allow");
    talk.send("SessionStart", json!({"source": "compact"})).says(RENEW);
    talk.ends();
    talk.show_write(RENEW).is("pass");
}

#[test]
fn a_yes_adds_the_directory_and_a_no_adds_nothing() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    talk.show_write("src/text/wrap.ts").is("ask");
    talk.send("UserPromptSubmit", json!({"prompt": "Not that one"}));
    talk.writes(RATE).is("ask").says("A yes adds src/fines/.");
    talk.show_write("src/fines/waive.ts").is("allow");
    talk.show_write("src/text/wrap.ts").is("ask");
}

#[test]
fn a_yes_never_opens_the_root_an_exclusion_or_more_working_rules() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    talk.accept(&format!("{PLAN}\n## Do not touch\n- `docs/`\n"));
    for (file, neighbour) in [
        ("Makefile", "notes.txt"),
        ("docs/loans.md", "docs/fines.md"),
        (".github/workflows/test.yml", ".github/workflows/deploy.yml"),
    ] {
        talk.writes(file).is("ask");
        talk.show_write(file).is("allow");
        talk.show_write(neighbour).is("ask");
    }
}

#[test]
fn the_ceiling_holds_in_every_mode() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    talk.accept("## Files\n- `.env`\n- `.firegate.toml`\n- `src/`\n");
    for talk in
        [talk, Talk { mode: "bypassPermissions", ..talk }, Talk { entry_point: "sdk-cli", ..talk }]
    {
        talk.show_write(".env").is("deny");
        talk.show_write(".firegate.toml").is("deny");
        talk.show_bash("touch docs/new.md && git push --force").is("deny");
        talk.show_write("CLAUDE.md").is("ask");
    }
}

#[test]
fn where_nobody_is_asked_the_write_goes_ahead_and_the_scope_stays() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    Talk { entry_point: "sdk-cli", ..talk }.show_write(RATE).is("pass");
    let unprompted = Talk { mode: "bypassPermissions", ..talk };
    unprompted.writes(RATE).is("pass");
    assert!(unprompted.stops().unwrap().contains("1 beyond the scope (src/fines/rate.ts)"));
    talk.show_write(RATE).is("ask");
}

#[test]
fn it_binds_its_sub_agents_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes --host claude");
    let talk = Talk::planned(&sandbox);
    let mut by_sub_agent = talk.writing(RENEW);
    by_sub_agent["agent_id"] = "helper".into();
    Reply::of(talk.send("PreToolUse", by_sub_agent)).is("allow");
    let other = Talk::start(&sandbox, "two");
    other.show_write(RENEW).is("pass");
    other.show_write(RATE).is("pass");
    other.ends();
    talk.show_write(RENEW).is("allow");
    sandbox.person_runs("echo more >> docs/fines.md; git commit -qm Fines docs; git push -q");
    sandbox.run("firegate diff-verify").exits(3);
    // It locks nothing either.
    sandbox.sh("firegate start LIB-8 --path src/loans/");
}

#[test]
fn only_a_persons_yes_arms_a_plan() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    let proposal = json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": PLAN}});
    talk.send("PreToolUse", proposal.clone());
    talk.send("PostToolUseFailure", proposal);
    let result = json!({"plan": PLAN, "isAgent": true});
    talk.send("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": result}));
    assert_eq!(talk.accept("# Think\n\nRead `src/loans/renew.ts`.\n").stdout, "");
    talk.show_write(RENEW).is("pass");
}

#[test]
fn an_issues_fire_is_neither_replaced_nor_widened() {
    let sandbox = Sandbox::armed();
    let talk = Talk::start(&sandbox, "one");
    assert_eq!(talk.accept("## Files\n- `src/fines/rate.ts`\n").stdout, "");
    talk.runs("firegate scope-arm --path src/fines/").complains("LIB-7 is armed here");
    talk.show_write(RATE).is("deny");
    sandbox.sh("firegate scope-disarm");
    talk.show_write(RATE).is("pass");

    talk.accept("## Files\n- `src/fines/rate.ts`\n");
    sandbox.arm();
    talk.show_write(RATE).is("deny");
}

#[test]
fn a_second_plan_keeps_only_what_the_first_has_changed() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    talk.accept("## Files\n- `src/loans/`\n");
    talk.writes(RENEW);
    talk.accept("## Files\n- `src/fines/rate.ts`\n");
    talk.writes(RATE).is("allow");
    talk.show_write("src/loans/due.ts").is("ask");
    assert!(talk.stops().unwrap().contains("2 files changed, none beyond the scope"));
}

#[test]
fn a_plan_that_clears_the_context_arms_the_next_conversation() {
    let transcript = |plan: &str| {
        format!("{}\n{}\n", json!({"type": "mode"}), json!({"type": "user", "planContent": plan}))
    };
    let sandbox = Sandbox::new();
    let talk = Talk { id: "two", ..Talk::start(&sandbox, "one") };
    talk.send("SessionStart", json!({"source": "clear"}));
    // The client may write it a moment after the call has begun.
    std::thread::scope(|threads| {
        threads.spawn(|| talk.show_write(RENEW).is("allow"));
        std::thread::sleep(std::time::Duration::from_millis(300));
        sandbox.write("../transcript.jsonl", transcript(PLAN));
    });

    // Once a call has run, the transcript may be the agent's work.
    let talk = Talk { id: "three", ..talk };
    sandbox.write("../transcript.jsonl", json!({"type": "user"}).to_string());
    talk.send("SessionStart", json!({"source": "clear"}));
    talk.show_bash("ls").is("pass");
    sandbox.write("../transcript.jsonl", transcript(PLAN));
    talk.show_write(RENEW).is("pass");
}

#[test]
fn an_agent_proposes_paths_widens_and_disarms_for_its_own_conversation() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    let arming = "firegate scope-arm --path src/loans/";
    talk.show_bash(arming).is("ask");
    assert_eq!(talk.runs(arming).exits(0).json()["session"], "one");
    talk.show_write(RENEW).is("allow");
    Talk { id: "two", ..talk }.show_write(RENEW).is("pass");
    talk.runs("firegate scope-widen --path src/fines/ --reason Fines").exits(0);
    talk.show_write(RATE).is("allow");
    talk.show_bash("firegate scope-disarm").is("ask");
    talk.runs("firegate scope-disarm").says("disarmed");
    talk.show_write(RENEW).is("pass");
}

#[test]
fn a_persons_paths_arm_the_work_tree_and_their_disarming_ends_a_broken_session_fire() {
    let sandbox = Sandbox::new();
    sandbox.run("firegate scope-arm").exits(2).complains("<ISSUE>");
    assert_eq!(sandbox.sh("firegate scope-arm --path src/loans/").json()["issue"], "adhoc");
    sandbox.show_write(RATE, "x").is("deny");
    sandbox.sh("firegate scope-disarm");

    let talk = Talk::planned(&sandbox);
    sandbox.write(".git/firegate/trees/main/sessions/one/fire.json", "{");
    talk.show_write(RENEW).is("deny").says("scope-disarm");
    sandbox.sh("firegate scope-disarm");
    talk.show_write(RENEW).is("pass");
}

#[test]
fn the_agent_hears_of_the_route_once_and_only_where_every_edit_prompts() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    let prompt = |talk: Talk| talk.send("UserPromptSubmit", json!({"prompt": "Renew"}));
    for quiet in [Talk { mode: "acceptEdits", ..talk }, Talk { entry_point: "sdk-cli", ..talk }] {
        assert_eq!(prompt(quiet).stdout, "");
    }
    prompt(talk).says("firegate scope-arm --path");
    assert_eq!(prompt(talk).stdout, "");
    talk.send("SessionStart", json!({"source": "compact"}));
    prompt(talk).says("firegate scope-arm --path");
}

#[test]
fn one_setting_turns_it_off() {
    let sandbox = Sandbox::new();
    sandbox.write(".firegate.toml", "[session]\nfires = false\n");
    let talk = Talk::planned(&sandbox);
    talk.show_write(RENEW).is("pass");
    assert_eq!(talk.send("UserPromptSubmit", json!({"prompt": "Renew"})).stdout, "");
}
