//! An agent's notes.

use serde_json::json;

use super::project;
use crate::support::Sandbox;

#[test]
fn notes_come_back_after_a_compaction_and_outlast_the_fire() {
    let sandbox = Sandbox::armed();
    sandbox.show_bash("firegate note --blocked 'Need the key; see --path .env'").is("allow");
    sandbox.sh("firegate note 'Parser done'; firegate note --blocked $'No key\\nNext: push'");
    let mut start = sandbox.payload("SessionStart", "", "", json!({}));
    start["source"] = "compact".into();
    sandbox.hook("claude", &start).says("Parser done").says(r"blocked: No key\n  | Next: push");
    sandbox.sh("firegate scope-disarm");
    sandbox.arm();
    let context = sandbox.sh("firegate context").json();
    assert_eq!(
        json!([context["notes"][0]["text"], context["blocked"]]),
        json!(["Parser done", null])
    );
}

#[test]
fn a_block_lasts_until_the_next_note_or_run() {
    let sandbox = project();
    let row = |script: &str| {
        sandbox.sh(&format!("({script}) >&2; firegate list")).json()["fires"][0].take()
    };
    let blocked = json!({"kind": "blocked", "on": "its agent's note: No key"});
    let block = "firegate note --blocked 'No key'";
    assert_eq!(
        row(&format!("firegate preflight LIB-7; firegate scope-arm LIB-7; {block}"))["hold"],
        blocked
    );
    assert!(sandbox.sh("firegate context").json()["next"].as_str().unwrap().contains("blocked"));
    let going = row("firegate note 'Got it'");
    assert_eq!(json!([going["hold"], going["note"]["text"]]), json!([null, "Got it"]));
    sandbox.sh("firegate list --format text").says("Got it");
    assert_eq!(row(&format!("{block}; firegate cleanup; firegate scope-disarm"))["hold"], blocked);
    assert_eq!(row("firegate preflight LIB-7")["hold"], json!(null));
}

#[test]
fn a_note_can_be_left_under_a_halt_but_holds_no_secret() {
    let sandbox = Sandbox::armed();
    sandbox.sh("firegate halt");
    assert_ne!(sandbox.show_bash("firegate note 'Stopped at step 3'").verdict, "deny");
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    for (text, why) in [(" ", "1 to 1000"), (&"x".repeat(1_001), "1 to 1000"), (&token, "secret")] {
        sandbox.run(&format!("firegate note '{text}'")).exits(2).complains(why).never_says(&token);
    }
    assert_eq!(sandbox.sh("firegate context").json()["notes"], json!([]));
    Sandbox::new().run("firegate note Lost").exits(2).complains("name one");
}
