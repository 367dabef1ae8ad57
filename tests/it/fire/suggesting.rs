//! What an issue with no scope is offered.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

fn refused(sandbox: &Sandbox, issue: &str) -> Ran {
    sandbox.write("../bug.md", issue);
    sandbox.run("firegate scope-arm 7 --from-description ~/bug.md").exits(3)
}

fn suggestion(sandbox: &Sandbox, issue: &str) -> Value {
    refused(sandbox, issue).json()["suggestion"].take()
}

#[test]
fn a_named_file_comes_first_however_it_is_named() {
    let sandbox = Sandbox::new();
    for mention in [
        "```\n    at cents (/srv/app/node_modules/library/src/fines/index.ts:3:9)\n```",
        r#"File "C:\work\library\src\fines\index.ts", line 3"#,
        "See https://code.test/acme/library/blob/main/src/fines/index.ts#L3.",
        "It is in [the barrel](fines/index.ts).",
    ] {
        let files = suggestion(&sandbox, &format!("Totals are off\n\n{mention}"))["files"].take();
        assert_eq!(files[0], "src/fines/index.ts", "{mention}");
    }
}

#[test]
fn words_find_a_file_by_its_content_and_the_offer_arms_it_either_way() {
    let sandbox = Sandbox::new();
    sandbox.write("src/text/*.ts", "export function graceDays() {}\n");
    sandbox.sh("git add -A; git commit -qm Grace");
    let issue = "The grace period is too short\n\n## Out of scope\n- docs/\n";
    let ran = refused(&sandbox, issue).complains("\n```files\nsrc/text/[*].ts\n```");
    assert_eq!(ran.json()["kind"], "spec-parse-empty");
    assert_eq!(sandbox.sh("firegate status").json()["kind"], "not-armed");

    let offer = ran.json()["suggestion"].take();
    let by_command = sandbox.sh(offer["command"].as_str().unwrap()).json();
    sandbox.write("../issue.md", format!("{}\n{issue}", offer["block"].as_str().unwrap()));
    let by_block = sandbox.sh("firegate scope-arm 7 --from-description ~/issue.md").json();
    for armed in [by_command, by_block] {
        assert_eq!(armed["include"], json!(["src/text/[*].ts"]));
        assert_eq!(armed["exclude"], json!(["docs/"]));
    }
}

#[test]
fn secrets_lock_files_and_generated_files_are_never_offered() {
    let sandbox = Sandbox::new();
    let hidden =
        ["keys/tax.pem", "yarn.lock", "go.sum", "web/tax.min.js", "vendor/tax.go", "api/tax.ts"];
    for file in hidden.iter().chain(&["src/tax.ts"]) {
        sandbox.write(file, "overdue surcharge\n");
    }
    sandbox.write("src/tax_pb2.py", "# Generated.  DO NOT EDIT!\noverdue surcharge\n");
    sandbox.write(".gitattributes", "api/** linguist-generated\n");
    sandbox.sh("ln -s ../keys/tax.pem src/link.ts; git add -A; git commit -qm Tax");
    let issue = format!("Overdue surcharge\n\n{} src/link.ts src/tax_pb2.py", hidden.join(" "));
    let files = suggestion(&sandbox, &issue)["files"].take();
    assert_eq!(files[0], "src/tax.ts");
    for file in hidden.iter().chain(&["src/link.ts", "src/tax_pb2.py"]) {
        assert!(!files.as_array().unwrap().contains(&json!(file)), "{file}");
    }
}

#[test]
fn with_nothing_in_common_it_shows_how_to_declare_a_scope() {
    let ran = refused(&Sandbox::new(), "Zebras\n").complains("## Scope");
    assert_eq!(ran.json()["suggestion"], Value::Null);
}
