//! How the command line names paths and issues.

use serde_json::json;

use crate::pipeline::fake::{Fake, Service};
use crate::support::Sandbox;

#[test]
fn a_path_typed_in_a_package_is_read_from_there() {
    let sandbox = Sandbox::new();
    for file in ["web/package.json", "web/src/cart.ts", "web/lib/due.ts"] {
        sandbox.write(file, "{}\n");
    }
    sandbox.sh("git add -A; git commit -qm Web");
    for (typed, entry) in [
        (".", "web/"),
        ("./new.ts", "web/new.ts"),
        ("new.ts", "web/new.ts"),
        ("../docs", "docs/"),
        ("..", "**"),
        ("**/*.ts", "web/**/*.ts"),
        ("lib", "web/lib/"),
        ("src/cart.ts", "web/src/cart.ts"),
        ("src/loans/new.ts", "src/loans/new.ts"),
        ("due.ts", "web/lib/due.ts"),
        ("Makefile", "Makefile"),
        ("/package.json", "package.json"),
        ("/src/", "src/"),
    ] {
        let armed = sandbox.sh(&format!("cd web; firegate scope-arm 7 --path '{typed}'")).json();
        assert_eq!(armed["include"], json!([entry]), "{typed}");
    }
    sandbox
        .run("cd web; firegate scope-arm 7 --path package.json")
        .exits(3)
        .complains("./package.json");
    sandbox.run("cd web; firegate scope-arm 7 --path ../..").exits(3).complains("outside");
    let widened = sandbox.sh("cd web; firegate scope-widen --path . --reason More").json();
    assert_eq!(widened["added"], json!(["web/"]));
}

#[test]
fn the_hints_for_an_odd_name_give_that_file_alone() {
    for name in ["src/fines/*.ts", "src/fines/{rate,b}.ts", "lib/a:1\\b?.ts", "rate.ts", "-x/a"] {
        let sandbox = Sandbox::armed();
        let reason = sandbox.show_write(name, "x").is("deny").reason;
        let hint = &reason[reason.find("firegate scope-widen").unwrap()..];
        let hint = &hint[..hint.find(" --reason").unwrap()];
        sandbox.write(name, "x");
        let report = sandbox.run("firegate diff-verify --worktree").exits(6).json();
        let line = report["findings"][0]["addToIssue"].as_str().unwrap();

        sandbox.write("../more.md", format!("## Scope\n{line}\n"));
        for grant in [
            &format!("{hint} --reason Odd"),
            "firegate scope-arm LIB-7 --from-description ~/more.md",
        ] {
            sandbox.sh(grant);
            sandbox.show_write(name, "x").is("allow");
            sandbox.show_write("src/fines/rate.ts", "x").is("deny");
        }
    }
}

#[test]
fn an_accent_names_one_file_in_either_form() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/e\u{301}te\u{301}/cle\u{301}.md", "x");
    sandbox.sh("git add -A; git commit -qm Key");
    let armed =
        sandbox.sh("firegate scope-arm 7 --path docs/\u{e9}t\u{e9} --exclude cl\u{e9}.md").json();
    assert_eq!(armed["unmatched"], json!([]));
    sandbox.show_write("docs/e\u{301}te\u{301}/cle\u{301}.md", "x").is("deny");
    sandbox.show_write("docs/e\u{301}te\u{301}/new.md", "x").is("allow");
}

#[test]
fn on_a_branch_an_issue_file_is_the_bases() {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate/issues/7.md", "Files: src/loans/\n");
    sandbox.sh("git add -A; git commit -qm Issue; git push -q
         git switch -qc work; firegate scope-arm 7
         git worktree add -q ~/other main; cd ~/other
         echo 'Files: src/loans/, docs/' > .firegate/issues/7.md; git commit -qam Widen");
    let arm = || sandbox.sh("firegate scope-arm 7").complains("the base's copy").json();
    assert_eq!(arm()["include"], json!(["src/loans/", "docs/"]));
    sandbox.sh("cd ~/other; git push -q; git reset -q --hard HEAD~");
    assert_eq!(arm()["include"], json!(["src/loans/", "docs/"]));
}

#[test]
fn with_no_issue_file_a_number_or_an_address_leads_to_github() {
    let fake = Fake::of(Service::GitHub);
    fake.sandbox.sh("rm ~/.config/firegate/config.toml");
    fake.run("firegate scope-arm 7").exits(3).never_says("GitHub");
    fake.sandbox.sh("git remote set-url origin https://github.com/acme/library");
    for name in ["7", "https://github.com/acme/library/issues/7#top"] {
        let armed = fake.run(&format!("firegate scope-arm {name}")).exits(0).complains("[tracker]");
        assert_eq!(armed.json()["include"][0], "src/loans/");
    }
    fake.run("firegate scope-arm https://github.com/acme/other/issues/7")
        .exits(2)
        .complains("acme/other");
    fake.run("firegate scope-arm https://github.com/acme/library/pull/7").exits(2);
    fake.run("firegate scope-arm 404").exits(3).complains("GitHub was asked");
}

#[test]
fn an_address_names_an_issue_of_the_chosen_tracker() {
    let fake = Fake::of(Service::Linear);
    let armed = fake.run("firegate scope-arm https://linear.app/acme/issue/lib-7/renew").exits(0);
    assert_eq!(armed.json()["issue"], "LIB-7");
}

#[test]
fn a_verb_without_its_prefix_gets_the_right_tip() {
    let sandbox = Sandbox::empty();
    for verb in ["arm", "disarm", "widen"] {
        sandbox.run(&format!("firegate {verb}")).exits(2).complains(&format!("'scope-{verb}'"));
    }
}
