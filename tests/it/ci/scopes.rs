//! Where a pull request's scope and policy come from.

use serde_json::json;

use super::{DRIFT, IN_SCOPE, LABEL, Pull, SECRET, commit_of, land, project};
use crate::support::DESCRIPTION;

#[test]
fn the_report_names_the_issue_its_source_and_its_digest() {
    let pull = Pull::of(IN_SCOPE);
    let report = pull.verify().exits(0).json();
    assert_eq!(
        (&report["kind"], &report["issue"], &report["base"]),
        (&json!("ok"), &json!("LIB-7"), &json!("main"))
    );
    assert_eq!(report["checked"], json!(["src/loans/renew.ts"]));
    assert_eq!(report["pullRequest"], json!({"number": 5, "issueEditedAt": null}));
    let base = commit_of(&pull.sandbox, "main");
    let sum = pull.sandbox.sh("sha256sum < ~/issue.md").stdout;
    let name = format!("{}:.firegate/issues/LIB-7.md", &base[..12]);
    assert_eq!(report["source"], json!({"name": name, "digest": format!("sha256:{}", &sum[..64])}));
}

#[test]
fn the_first_place_that_names_an_issue_decides() {
    let mut pull = Pull::of(DRIFT);
    pull.set("/title", "LIB-8: fines")
        .set("/body", "Closes LIB-7")
        .verify()
        .exits(6)
        .complains("scope of LIB-7");
    assert_eq!(pull.set("/head/ref", "bump-node-20").verify().exits(0).json()["issue"], "LIB-8");
    pull.set("/title", "Use UTF-8").verify().exits(6).complains("scope of LIB-7");
    pull.set("/body", "Closes LIB-7, LIB-8").verify().exits(3).complains("names LIB-7 and LIB-8");
    pull.run("firegate diff-verify --optional").exits(3);
    pull.run("firegate diff-verify lib-8").exits(0);
}

#[test]
fn numbers_and_slugs_name_issue_files() {
    let sandbox = project();
    land(
        &sandbox,
        "for id in 7 fix-rate fix-rate-table; do echo 'Files: src/fines/' > \
         .firegate/issues/$id.md; done",
    );
    let mut pull = Pull::open(sandbox, DRIFT);
    pull.verify().exits(6).complains("scope of LIB-7");
    for (branch, issue) in
        [("7-fines", "7"), ("feat/fix-rate-now", "fix-rate"), ("fix-rate-table", "fix-rate-table")]
    {
        assert_eq!(pull.set("/head/ref", branch).verify().exits(0).json()["issue"], issue);
    }
}

#[test]
fn naming_no_issue_does_not_pass() {
    let mut pull = Pull::of(DRIFT);
    pull.set("/title", format!("[{LABEL}] by dependabot[bot]"))
        .set("/body", "Like LIB-8.\n## Scope\n- src/\n");
    pull.set("/labels", json!([{"name": "automation:no-scope-please"}]))
        .set("/user/login", "dependabot");
    for branch in ["dependabot/npm/pad", "automation/no-scope", "feat/lib-88", "feat/xlib-8"] {
        assert_eq!(
            pull.set("/head/ref", branch).verify().exits(3).complains(LABEL).json()["kind"],
            "no-scope"
        );
    }
    pull.run("firegate diff-verify --optional").exits(0);
}

#[test]
fn a_closed_issue_or_one_with_no_paths_grants_nothing() {
    let sandbox = project();
    sandbox.write(".firegate/issues/LIB-9.md", "Tidy src/fines/rate.ts some day.\n");
    land(
        &sandbox,
        "printf -- '---\\nstate: done\\n---\\n## Scope\\n- src/\\n' > .firegate/issues/LIB-8.md",
    );
    let mut pull = Pull::open(sandbox, DRIFT);
    pull.set("/head/ref", "lib-8").verify().exits(3).complains("LIB-8 is closed");
    pull.set("/head/ref", "lib-9").verify().exits(3).complains("spec-parse-empty");
}

#[test]
fn the_label_or_an_exempt_author_leaves_secrets_alone_to_check() {
    for (field, value) in
        [("/labels", json!([{"name": LABEL}])), ("/user/login", json!("dependabot[bot]"))]
    {
        let mut pull =
            Pull::of("echo '# note' >> .firegate.toml; echo more >> .firegate/issues/LIB-7.md");
        pull.verify().exits(6);
        assert_eq!(pull.set(field, value.clone()).verify().exits(0).json()["kind"], "no-scope");
        let report =
            Pull::of(&format!("{DRIFT}; {SECRET}")).set(field, value).verify().exits(6).json();
        assert_eq!(report["offending"], json!(["server.pem"]));
    }
}

#[test]
fn editing_the_policy_does_not_pass() {
    let config = "[ci]\nexempt_authors = ['agent']\n[labels]\nno_scope = \
                  'bug'\n[pipeline]\nprofile = 'aggressive'\n[[collateral]]\nid = 'all'\npaths = \
                  ['**']";
    let mut pull = Pull::of(&format!("{DRIFT}; echo \"{config}\" > .firegate.toml"));
    let report = pull.set("/labels", json!([{"name": "bug"}])).verify().exits(6).json();
    assert_eq!(report["offending"], json!([".firegate.toml", "src/fines/rate.ts"]));
    pull.set("/head/ref", "tidy").verify().exits(3);
    pull.run(
        "printf \"[pipeline]\\nprofile = 'aggressive'\\n\" > .firegate.toml
         firegate diff-verify",
    )
    .exits(3);
}

#[test]
fn editing_or_adding_an_issue_file_does_not_pass() {
    let wide = "printf '## Scope\\n- src/\\n- .firegate/\\n'";
    let report =
        Pull::of(&format!("{DRIFT}; {wide} > .firegate/issues/LIB-7.md")).verify().exits(6).json();
    assert_eq!(report["offending"], json!([".firegate/issues/LIB-7.md", "src/fines/rate.ts"]));
    let mut added = Pull::of(&format!("{DRIFT}; {wide} > .firegate/issues/LIB-9.md"));
    added.set("/head/ref", "feat/lib-9").verify().exits(3).complains("there is no issue LIB-9");
}

#[test]
fn only_a_labelled_repair_gets_past_a_broken_policy() {
    for (change, labelled_exit) in [("echo '[ci]' > .firegate.toml", 0), (IN_SCOPE, 1)] {
        let sandbox = project();
        land(&sandbox, "echo '[ci' > .firegate.toml");
        let mut pull = Pull::open(sandbox, change);
        pull.verify().exits(1).complains("main:.firegate.toml:1").complains(LABEL);
        pull.set("/labels", json!([{"name": LABEL}])).verify().exits(labelled_exit);
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let rule = "[[rule]]\nid = 'no-due'\npaths = ['src/loans/due.ts']\nmessage = 'No.'\n";
    let reports = [("", "\n"), ("\u{feff}", "\r\n")].map(|(start, line_end)| {
        let sandbox = project();
        for (path, text) in [(".firegate.toml", rule), (".firegate/issues/LIB-7.md", DESCRIPTION)] {
            sandbox.write(path, format!("{start}{}", text.replace('\n', line_end)));
        }
        land(&sandbox, "");
        let report = Pull::open(sandbox, &format!("{IN_SCOPE}; echo >> src/loans/due.ts"))
            .verify()
            .exits(6)
            .json();
        assert_eq!(
            (&report["offending"], &report["findings"][0]["rule"]),
            (&json!(["src/loans/due.ts"]), &json!("no-due"))
        );
        report["source"]["digest"].clone()
    });
    assert_eq!(reports[0], reports[1]);
}

#[test]
fn an_issue_file_edited_after_the_opening_is_pointed_out() {
    let mut pull = Pull::of(DRIFT);
    land(
        &pull.sandbox,
        "export GIT_COMMITTER_DATE=2099-02-01T00:00:00Z
         echo 'Files: src/' > .firegate/issues/LIB-7.md",
    );
    pull.synchronize();
    pull.check_out("", "refs/pull/5/merge");
    let report =
        pull.verify().exits(0).complains("LIB-7 was edited after the pull request opened").json();
    assert_eq!(report["pullRequest"]["issueEditedAt"], "2099-02-01T00:00:00.000Z");
    pull.set("/created_at", "2099-03-01T00:00:00Z").verify().exits(0).never_says("was edited");
}

#[test]
fn one_change_gets_one_rule_id_at_all_four_checkpoints() {
    let token = format!("const key = 'ghp_{}'\n", "a1B2c3".repeat(6));
    for (path, content, rule) in [
        ("src/fines/rate.ts", "export const cents = 30\n", "scope-exceeded"),
        ("CLAUDE.md", "Be long.\n", "agent-instructions"),
        ("src/loans/renew.ts", &token, "provider-token"),
    ] {
        let sandbox = project();
        let heading = format!("{rule}:{path}");
        sandbox.arm();
        sandbox.show_write(path, content).is("deny").says(&heading);
        sandbox.write(path, content);
        sandbox
            .hook(
                "claude",
                &sandbox.payload("PostToolUse", "", "Bash", json!({"command": "./tools/seed.sh"})),
            )
            .says(&heading);
        sandbox.run("git add -A; firegate hook pre-commit").exits(6).complains(&heading);
        Pull::open(sandbox, "").verify().exits(6).complains(&heading).never_says("a1B2c3");
    }
}

#[test]
fn outside_a_job_an_issue_and_a_base_give_the_scope() {
    let sandbox = crate::support::Sandbox::on_main();
    sandbox.write(".firegate/issues/LIB-7.md", "Files: src/loans/\n");
    sandbox.sh("git add -A
         git commit -qm Issue
         git push -q
         git switch -qc work
         echo x >> src/loans/due.ts
         git commit -qam Work
         firegate diff-verify lib-7 --base main");
    sandbox.run("firegate diff-verify LIB-9 --base main").exits(3);
    sandbox.sh("echo x >> docs/fines.md
         echo 'Files: docs/, src/' > .firegate/issues/LIB-7.md
         git commit -qam Widen");
    sandbox
        .run("firegate diff-verify LIB-7 --base main")
        .exits(6)
        .complains("scope-exceeded:docs/fines.md");
}
