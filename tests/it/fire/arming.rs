use serde_json::json;

use crate::support::Sandbox;

#[test]
fn arming_reports_the_scope_and_what_may_be_a_slip() {
    let sandbox = Sandbox::new();
    let text = "## Scope\n- src/loans\n- slug.ts (see docs/fines.md)\n- src/txet/wrap.ts\n- \
                lib/rate.ts\n- CLAUDE.md\n- .github/workflows/";
    sandbox.write("../issue.md", text);
    let ran = sandbox.sh("cd src
         firegate scope-arm lib-7 --from-description - \
             --path Makefile --exclude due.ts < ~/issue.md");
    let armed = ran
        .complains("slug.ts is read as src/text/slug.ts")
        .complains("the ceiling overrules")
        .json();
    assert_eq!(
        (&armed["kind"], &armed["issue"], &armed["base"]),
        (&json!("armed"), &json!("LIB-7"), &json!("main"))
    );
    assert_eq!(
        (&armed["include"][0], &armed["include"][6]),
        (&json!("src/loans/"), &json!("Makefile"))
    );
    assert_eq!(armed["exclude"], json!(["src/loans/due.ts"]));
    assert_eq!(armed["mentioned"], json!(["docs/fines.md"]));
    assert_eq!(armed["overruled"].as_array().unwrap().len(), 2);
    assert_eq!(
        armed["unmatched"],
        json!([
            {"entry": "src/txet/wrap.ts", "nearest": "src/text/wrap.ts"},
            {"entry": "lib/rate.ts", "nearest": "src/fines/rate.ts"}
        ])
    );
    sandbox.show_write("src/text/slug.ts", "x").is("allow");
    sandbox.show_write("docs/fines.md", "x").is("deny");
}

#[test]
fn an_issue_with_no_scope_lists_its_mentions_and_arms_nothing() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .run("echo 'It fails in src/loans/due.ts.' | firegate scope-arm 7 --from-description -");
    assert_eq!(
        ran.exits(3).complains("--path src/loans/due.ts").json()["kind"],
        "spec-parse-empty"
    );
    sandbox.run("firegate scope-arm 7").exits(3).complains("--from-description");
    sandbox.run("firegate scope-arm 7 --path index.ts").exits(3).complains("src/fines/index.ts");
    assert_eq!(sandbox.sh("firegate status").json()["kind"], "not-armed");
}

#[test]
fn with_no_text_the_tracker_gives_the_issue() {
    let sandbox = Sandbox::new();
    sandbox.write(".firegate/issues/7.md", "---\ntitle: Renew\n---\nFiles: src/loans/\n");
    assert_eq!(sandbox.sh("firegate scope-arm '#7'").json()["include"], json!(["src/loans/"]));
    sandbox.sh("firegate status --format text").says("7 Renew");
}

#[test]
fn a_failed_arm_leaves_the_old_fire_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "a person's");
    sandbox.arm();
    let before = sandbox.sh("firegate status").stdout;
    sandbox
        .run("firegate scope-arm LIB-8 --path docs/")
        .exits(3)
        .complains("scope-disarm")
        .complains("firegate start LIB-8");
    for (flags, code) in [
        ("--path ../x", 3),
        ("--path docs --base nowhere", 1),
        ("--from-description missing.md", 1),
        ("--path ''", 2),
    ] {
        sandbox.run(&format!("firegate scope-arm LIB-7 {flags}")).exits(code);
    }
    assert_eq!(sandbox.sh("firegate status").stdout, before);
}

#[test]
fn arming_again_does_not_bless_drift() {
    let sandbox = Sandbox::armed();
    sandbox.write("src/fines/rate.ts", "drift\n");
    assert_eq!(sandbox.arm().json()["rearmed"], true);
    let status = sandbox.sh("firegate status").complains("scope-exceeded:src/fines/rate.ts").json();
    assert_eq!(
        (&status["changes"][1]["path"], &status["earlierChanges"]),
        (&json!("src/loans/renew.ts"), &json!([]))
    );
}

#[test]
fn another_issue_may_follow_a_merged_one() {
    let sandbox = Sandbox::armed();
    sandbox
        .sh("git switch -q main; git merge -q --ff-only -; firegate scope-arm LIB-8 --path docs/");
    assert_eq!(sandbox.sh("firegate status").json()["include"], json!(["docs/"]));
}

#[test]
fn arming_freezes_the_policy() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".firegate.toml",
        "[[rule]]\nid = 'frozen'\npaths = ['src/loans/due.ts']\nmessage = 'No.'\n",
    );
    sandbox.arm().says("\"armed\"");
    sandbox.sh("rm .firegate.toml");
    sandbox.show_write("src/loans/due.ts", "x").is("deny").says("frozen");
}

#[test]
fn read_only_and_unattended_fires_tighten() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate scope-arm audit --read-only --unattended");
    sandbox.show_write("src/loans/due.ts", "x").is("deny");
    sandbox.show_bash("firegate scope-disarm").is("deny");
    sandbox.run("firegate scope-widen --path docs --reason more").exits(3).complains("read-only");
}

#[test]
fn disarming_survives_broken_state_and_config_and_repeats() {
    let sandbox = Sandbox::armed();
    sandbox.run("firegate scope-disarm LIB-8").exits(3).complains("LIB-7 is armed");
    sandbox.sh("find .git/firegate -name '*.json' -exec sh -c 'echo { > \"$0\"' {} ';'
         echo '[[' > .firegate.toml");
    assert_eq!(sandbox.sh("firegate scope-disarm LIB-7").json()["kind"], "disarmed");
    assert_eq!(sandbox.sh("firegate scope-disarm LIB-7").json()["kind"], "not-armed");
    sandbox.sh("rm .firegate.toml");
    sandbox.arm();
}

#[test]
fn a_repository_with_no_commit_can_be_armed() {
    let sandbox = Sandbox::empty();
    sandbox.sh("git init -q
         firegate scope-arm first --path src/
         mkdir src
         touch src/a.rs b.rs");
    assert_eq!(sandbox.sh("firegate status").json()["drift"][0]["path"], "b.rs");
}

#[test]
fn a_plan_arms_what_it_writes_and_notes_what_it_cannot() {
    let sandbox = Sandbox::new();
    let plan = "1. Update `src/fines/rate.ts` like `src/text/wrap.ts`\n2. Edit `~/.profile`\n\
                3. Update `index.ts`\n";
    sandbox.write("../plan.md", plan);
    sandbox.run("firegate scope-arm 7 --from-description ~/plan.md").exits(3);
    let armed = sandbox
        .sh("firegate scope-arm 7 --from-plan - < ~/plan.md")
        .complains("~/.profile is not read as an entry: it lies outside")
        .complains("index.ts could be any of 3")
        .json();
    assert_eq!(armed["include"], json!(["src/fines/rate.ts"]));
    assert_eq!(armed["origin"], "plan");
}

#[test]
fn an_agent_cannot_arm_from_its_own_plan_unasked() {
    Sandbox::new().show_bash("firegate scope-arm 7 --from-plan plan.md").is("ask");
}

#[test]
fn a_sub_heading_that_cannot_be_read_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("../issue.md", "## Scope\n- docs/\n### Külmutatud\n- src/fines/\n");
    let armed =
        sandbox.arm().complains("src/fines/ is not read as an entry: \"Külmutatud\"").json();
    assert_eq!(armed["include"], json!(["docs/"]));
}

#[test]
fn criteria_under_a_foreign_or_configured_title_need_evidence() {
    for title in ["Akzeptanzkriterien", "Sign-off"] {
        let sandbox = Sandbox::new();
        sandbox
            .write("../.config/firegate/config.toml", "[scope]\ncriteria_headings = ['sign-off']");
        sandbox.write("../issue.md", format!("Files: src/loans/\n\n## {title}\n- Zweimal\n"));
        sandbox.arm();
        assert_eq!(
            sandbox.run("firegate done").exits(4).json()["missing"][0]["subject"],
            "Zweimal"
        );
    }
}

#[test]
fn a_plan_may_name_files_by_their_place_in_the_main_work_tree() {
    let sandbox = Sandbox::on_main();
    sandbox.write("../plan.md", sandbox.fill("Update {repo}/src/fines/rate.ts."));
    let started = sandbox.sh("firegate start 7 --from-plan ~/plan.md").json();
    assert_eq!(started["include"], json!(["src/fines/rate.ts"]));
}

#[test]
fn only_an_untracked_env_file_is_said_to_be_overruled() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("echo MODE=test > .env.test; git add .env.test; git commit -qm Modes");
    let armed = sandbox.sh("firegate scope-arm LIB-7 --path .env.test --path .env").json();
    assert_eq!(armed["overruled"], serde_json::json!([{"entry": ".env", "rule": "secret-file"}]));
}
