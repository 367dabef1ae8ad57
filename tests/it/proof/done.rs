use serde_json::json;

use super::{fire, gate, kind};
use crate::support::{Ran, Sandbox};

const DONE: &str =
    "printf '1. the renewal test\\n2. the refusal test\\n' | firegate done --evidence -";

fn missing(ran: &Ran) -> Vec<String> {
    let describe = |gap: &serde_json::Value| {
        format!("{}:{}", gap["kind"].as_str().unwrap(), gap["subject"].as_str().unwrap_or_default())
    };
    ran.json()["missing"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn done_lists_exactly_what_is_missing() {
    let sandbox = fire(&gate("test", "true"));
    sandbox.sh("echo drift >> docs/fines.md
         echo '- Loans renew twice: a test\n- Refusals: a test' > ~/evidence.md");
    let ran = sandbox
        .run("firegate done --evidence ~/evidence.md")
        .exits(6)
        .complains("names no criterion: Refusals");
    assert_eq!(
        missing(&ran),
        ["scope:docs/fines.md", "gate:test", "evidence:A third renewal is refused"]
    );
    sandbox.sh("git restore docs/fines.md");
    assert_eq!(missing(&sandbox.run(DONE).exits(4)), ["gate:test"]);
    assert_eq!(kind(&sandbox.sh("firegate verify >&2; firegate done")), "done");
    sandbox.show_bash("firegate scope-disarm").is("allow");

    sandbox.sh("echo more >> src/loans/due.ts; firegate verify");
    assert_eq!(missing(&sandbox.run("firegate done").exits(4)).len(), 2);
}

#[test]
fn an_empty_diff_an_untrusted_gate_and_a_halt_are_not_done() {
    let sandbox = Sandbox::on_main();
    sandbox.run("firegate done").exits(3).complains("no-scope");
    sandbox.write(".firegate.toml", gate("test", "true"));
    sandbox.arm();
    assert_eq!(missing(&sandbox.run("firegate done").exits(4)), ["changes:", "trust:"]);
    sandbox.run("touch .firegate-halt; firegate done").exits(3).complains("halted");
}

#[test]
fn a_link_is_the_evidence_of_a_read_only_fire() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("firegate scope-arm LIB-7 --read-only --from-description ~/issue.md");
    sandbox
        .run("echo 'It is written.' | firegate done --evidence -")
        .exits(4)
        .complains("needs a link");
    let ran = sandbox.sh("firegate done --evidence https://example.com/report");
    assert_eq!(ran.json()["link"], "https://example.com/report");
}

#[test]
fn reopening_takes_done_and_its_evidence_back() {
    let sandbox = fire("");
    sandbox.run("firegate reopen --reason early").exits(1).complains("is not done");
    sandbox.sh(&format!("{DONE}; firegate reopen --reason 'A third goes through'"));
    sandbox
        .sh("firegate context --format text")
        .says("Reopened: A third goes through")
        .says("2 of 2 open");
    sandbox.show_bash("firegate scope-disarm").is("ask");
    sandbox
        .sh(&format!("{DONE} >/dev/null; firegate context --format text"))
        .never_says("Reopened");
}

#[test]
fn a_review_is_of_one_tree_and_by_someone_else() {
    let sandbox = fire("[proof]\nrequire_review = true\n");
    assert_eq!(missing(&sandbox.run(DONE).exits(4)), ["review:"]);
    for executor in ["dev", "Someone <DEV@example.com>", "executor"] {
        sandbox
            .run(&format!("firegate review --pass --reviewer '{executor}'"))
            .exits(4)
            .complains("self-review");
    }
    sandbox.sh("firegate review --revise --reviewer qa --note 'Test the limit'");
    sandbox.run("firegate review --pass --reviewer security").exits(4).complains("Test the limit");
    sandbox
        .run("git commit -q --allow-empty -m Nothing; firegate review --pass --reviewer qa")
        .exits(4);
    sandbox.run("firegate finish --merge").exits(4).complains("review-needed");

    sandbox.sh("echo 1 >> src/loans/due.ts
         firegate review --pass --reviewer qa
         echo 2 >> src/loans/due.ts");
    sandbox.run(DONE).exits(4).complains("changed since the last review");
    sandbox.sh(&format!("firegate review --pass --reviewer qa; git commit -qam More; {DONE}"));
    sandbox.sh("firegate review --revise --reviewer security");
    sandbox.sh("firegate context --format text").says("Reopened: security asked for changes");
}

#[test]
fn a_new_session_is_told_where_the_fire_stands() {
    let sandbox = fire(&gate("test", "true"));
    sandbox.sh("firegate verify; echo drift >> docs/fines.md");
    let objects = || sandbox.sh("git count-objects").stdout;
    let before = objects();
    let start = json!({
        "hook_event_name": "SessionStart", "source": "compact", "cwd": sandbox.repo,
        "session_id": "s"
    });
    let mut told = sandbox.hook("claude", &start).exits(0);
    for part in [
        "LIB-7",
        "docs/loans.md",
        "archive.ts",
        "scope-exceeded:docs/fines.md",
        "test stale",
        "renew twice",
        "Next: Run `firegate undo`",
    ] {
        told = told.says(part);
    }
    assert_eq!(objects(), before);
}

#[test]
fn the_proof_renders_for_a_pull_request() {
    let sandbox = fire(&gate("unit | e2e", "true"));
    sandbox.sh("firegate verify; firegate review --pass --reviewer qa");
    sandbox.run("echo '1. <img src=x> passes' | firegate done --evidence -").exits(4);
    let body = sandbox
        .sh("firegate status --format markdown")
        .says(r"| unit \| e2e | passed |")
        .says("qa passed tree");
    body.says(
        "- [x] Loans renew twice\n  - \\<img src=x\\> passes\n- [ ] A third renewal is refused",
    );
}

#[test]
fn evidence_in_the_work_tree_is_to_be_moved() {
    let sandbox = fire("");
    sandbox.write("evidence.md", "1. the renewal test\n2. the refusal test\n");
    sandbox
        .run("firegate done --evidence evidence.md")
        .exits(6)
        .complains("move it to a temp dir")
        .never_says("rm --");
    sandbox.sh("mv evidence.md ~; firegate done --evidence ~/evidence.md");
}

#[test]
fn reviewed_work_merges_after_its_base_has_moved() {
    let sandbox = fire("[proof]\nrequire_review = true\n");
    sandbox.sh(&format!("firegate review --pass --reviewer security; {DONE}"));
    super::advance_main(&sandbox, "echo more >> docs/fines.md");
    let finished = sandbox.sh("firegate finish --merge").json();
    assert_eq!([&finished["kind"], &finished["method"]], ["merged", "rebase"]);
}
