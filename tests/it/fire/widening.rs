use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_widening_is_on_the_record() {
    let sandbox = Sandbox::armed();
    sandbox.run("firegate scope-widen --path src/fines --reason ' '").exits(2);
    sandbox.show_write("src/fines/rate.ts", "x").is("deny");
    sandbox.sh("firegate scope-widen --path src/fines --reason 'Fines renew too'");
    sandbox.show_write("src/fines/rate.ts", "x").is("allow");
    sandbox.sh("firegate status --format text").says("src/fines/: Fines renew too");
    assert!(sandbox.read(".git/firegate/log.jsonl").contains("Fines renew too"));
    sandbox.arm().complains("dropped 1 widening");
    sandbox.show_write("src/fines/rate.ts", "x").is("deny");
}

#[test]
fn only_an_exclusion_that_is_named_is_lifted() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate scope-arm 7 --path src/loans --exclude src/loans/archive.ts --exclude \
             src/fines");
    sandbox.sh("firegate scope-widen --path src --reason wider");
    sandbox.show_write("src/loans/archive.ts", "x").is("deny");
    let widened = sandbox
        .sh("firegate scope-widen --path archive.ts --path src/fines/rate.ts --reason named")
        .json();
    assert_eq!(widened["lifted"], json!(["src/loans/archive.ts"]));
    sandbox.show_write("src/loans/archive.ts", "x").is("allow");
    sandbox.show_write("src/fines/rate.ts", "x").is("allow");
    sandbox.show_write("src/fines/other.ts", "x").is("deny");
    sandbox
        .run("firegate scope-widen --path src/fines/new/ --reason part")
        .exits(2)
        .complains("excluded src/fines/");
}

#[test]
fn a_waiver_lifts_one_rule_on_its_paths() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "../.config/firegate/config.toml",
        "[[rule]]\nid = 'no-sql'\npaths = ['**/*.sql']\nmessage = 'No.'\n",
    );
    sandbox.arm();
    sandbox
        .sh("firegate scope-widen --path db/a.sql --reason plain")
        .complains("the ceiling overrules it (no-sql)");
    sandbox.show_write("db/a.sql", "x").is("deny");
    sandbox
        .run("firegate scope-widen --path db/a.sql --reason r --waive no-sq")
        .exits(2)
        .complains("did you mean no-sql");
    sandbox
        .sh("firegate scope-widen --path db/a.sql --reason fixture --waive no-sql")
        .never_says("overrules");
    sandbox.show_write("db/a.sql", "x").is("allow");
    sandbox.show_write("src/loans/b.sql", "x").is("deny");
}

#[test]
fn markdown_status_keeps_a_reason_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("../issue.md", "Files: src/loans/\n\n## Done when\n- Loans renew\n");
    sandbox.arm();
    sandbox
        .sh("firegate scope-widen --path 'docs/*.md' --reason '<b>asked</b>'; echo x >> Makefile");
    let body = sandbox
        .sh("firegate status --format markdown")
        .says(r"- Widened by docs/\*.md: \<b\>asked");
    body.says("### Drift\n\n- scope-exceeded:Makefile").says("- [ ] Loans renew");
}
