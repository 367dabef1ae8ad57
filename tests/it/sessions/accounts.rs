//! The line at a stop, and `status` for a session or for a fire that has ended.

use super::*;

#[test]
fn a_stop_that_follows_changes_shows_one_line_once() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    talk.show_bash("git push --force").is("deny");
    talk.runs("git add -n .");
    assert_eq!(talk.stops(), None);
    talk.writes(RENEW);
    talk.writes(RATE);
    sandbox.write("../remove.sh", "rm docs/fines.md\n");
    talk.runs("sh ~/remove.sh");
    sandbox.person_runs("echo mine >> README.md");
    Talk::start(&sandbox, "two").writes("docs/loans.md");
    let line = talk.stops().unwrap();
    let files = "3 files changed, 1 beyond the scope (docs/fines.md), 1 by a widening";
    assert!(line.contains(files) && line.contains("1 question asked, 1 call stopped"), "{line}");
    assert_eq!(talk.stops(), None);
}

#[test]
fn prompts_count_as_saved_only_where_the_host_would_have_asked() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    talk.writes(RENEW);
    talk.runs("cat README.md");
    Talk { mode: "acceptEdits", ..talk }.writes(RENEW);
    Talk { mode: "acceptEdits", ..talk }.runs("git add src/loans");
    Talk { mode: "bypassPermissions", ..talk }.runs("git add src/loans");
    assert!(talk.stops().unwrap().contains("; 2 prompts saved, 0 calls stopped."));
    talk.writes(RENEW);
    sandbox
        .sh("firegate status --format line")
        .says("firegate: session · 1 file · 3 prompts saved");
    assert!(talk.stops().unwrap().contains("; 3 prompts saved"));
}

#[test]
fn under_an_issues_fire_the_line_comes_once_the_stop_is_let_through() {
    let sandbox = Sandbox::armed();
    let talk = Talk::start(&sandbox, "one");
    sandbox.write("../drift.sh", "echo more >> docs/fines.md\n");
    talk.runs("sh ~/drift.sh");
    talk.send("Stop", json!({})).says("block").never_says("systemMessage");
    talk.send("SubagentStop", json!({"agent_id": "helper", "stop_hook_active": true}))
        .never_says("systemMessage");
    talk.send("Stop", json!({"stop_hook_active": true})).says("1 beyond the scope (docs/fines.md)");
}

#[test]
fn the_last_session_is_shown_as_it_ended_and_can_be_taken_back() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    talk.writes(RENEW);
    Talk { mode: "bypassPermissions", ..talk }.writes("docs/new.md");
    talk.ends();
    Talk::start(&sandbox, "reader").runs("cat README.md");
    sandbox.person_runs("echo mine >> README.md");
    let status = sandbox.sh("firegate status").json();
    assert_eq!(
        (&status["kind"], &status["account"]["isOver"]),
        (&json!("not-armed"), &json!(true))
    );
    let text = sandbox.sh("firegate status --format text").never_says("README.md");
    text.says("Renew loans")
        .says("M src/loans/renew.ts")
        .says("! docs/new.md")
        .says("rollback session");
    sandbox.sh("firegate rollback session --yes");
    assert_eq!(sandbox.sh("git status --porcelain").stdout, " M README.md\n");
}

#[test]
fn a_session_that_only_reads_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    talk.send("UserPromptSubmit", json!({"prompt": "Explain"}));
    talk.runs("cat README.md");
    assert_eq!(talk.stops(), None);
    talk.ends();
    assert_eq!(sandbox.sh("find .git/firegate -name '*.json'").stdout, "");
    assert_eq!(sandbox.sh("firegate status --format line").stdout, "firegate: no fire\n");
    sandbox.run("firegate status --format html").exits(3).complains("no fire or session");
}

#[test]
fn a_fire_is_accounted_for_after_its_merge() {
    let sandbox = Sandbox::armed();
    sandbox.show_write(RATE, "x").is("deny");
    sandbox.sh("firegate done; firegate finish --merge || git switch -q main && git merge -q -");
    sandbox.sh("firegate cleanup LIB-7");
    let account = &sandbox.sh("firegate status LIB-7").json()["account"];
    assert_eq!(account["changes"][0]["path"], RENEW);
    assert_eq!((&account["isOver"], &account["counts"]["stopped"]), (&json!(true), &json!(1)));
    sandbox.sh("firegate status LIB-7 --format html").says("renew.ts").says("firegate done");
    assert_eq!(sandbox.sh("firegate status LIB-9").json()["account"], Value::Null);
}

#[test]
fn users_text_stays_text_on_the_page() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    talk.accept(&PLAN.replace("Renew loans", "</title><script>alert(1)</script>"));
    talk.writes("src/<img src=x onerror=\"go()\">/a\u{202e}&.ts");
    talk.runs("firegate scope-widen --path docs/ --reason '<a href=//example.com>'").exits(0);
    let page = sandbox.sh("firegate status --format html");
    let page =
        page.never_says("<script").never_says("<img").never_says("<a ").never_says("\u{202e}");
    page.says("&lt;img src=x onerror=&quot;go()&quot;&gt;/").says("default-src 'none'");
}

#[test]
fn the_tree_in_the_proof_is_the_one_that_a_commit_gets() {
    let sandbox = Sandbox::armed();
    sandbox.sh(r"printf 'a\r\n' > src/loans/old.txt; git add -A; git commit -qm CRLF
        git config core.autocrlf input; git config core.fileMode false
        printf 'b\r\n' | tee -a src/loans/old.txt > src/loans/new.txt; chmod +x src/loans/new.txt
        rm src/loans/due.ts; mkdir src/loans/due.ts; ln -s .. src/loans/due.ts/up; rm -r docs");
    let tree = sandbox.sh("firegate status").json()["proof"]["tree"].clone();
    assert_eq!(tree, sandbox.sh("git add -A; git write-tree").stdout.trim());
}

#[test]
fn a_widening_is_not_credited_with_what_the_plan_held() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    talk.writes(RENEW);
    talk.writes("src/loans/due.ts").is("ask");
    assert!(
        talk.stops().unwrap().contains("2 files changed, none beyond the scope, 1 by a widening")
    );
    sandbox.sh("firegate status --format text").says("+ src/loans/\n");
}

#[test]
fn removals_keep_their_author_when_the_directory_changes_again() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    sandbox.write("../remove.sh", "rm docs/fines.md\n");
    sandbox.write("../add.sh", "touch docs/new.md\n");
    talk.runs("sh ~/remove.sh");
    talk.stops().unwrap();
    sandbox.person_runs("rm docs/loans.md");
    talk.send("UserPromptSubmit", json!({"prompt": "Go on"}));
    talk.runs("sh ~/add.sh");
    sandbox.sh("firegate rollback session --yes");
    assert_eq!(sandbox.sh("git status --porcelain").stdout, " D docs/loans.md\n");
}

#[test]
fn a_file_that_a_person_has_edited_too_keeps_their_lines() {
    let sandbox = Sandbox::new();
    let talk = Talk::planned(&sandbox);
    talk.writes(RENEW);
    sandbox.person_runs(&format!("echo mine >> {RENEW}"));
    let rollback = || sandbox.sh("firegate rollback session --yes --format text");
    rollback().says("Left alone").says(RENEW).never_says("already");
    sandbox.sh("firegate status --format text").says("M src/loans/renew.ts");

    for change in ["sed -i s/new/newer/ %", "mv % src/loans/moved.ts"] {
        sandbox.person_runs(&format!("touch {RENEW}"));
        talk.runs(&change.replace('%', RENEW));
        talk.writes(RATE);
        rollback().says(&format!("as far as a person's last edit: {RENEW}\n"));
        assert_eq!(sandbox.read(RENEW), "// new\nmine\n");
        assert_eq!(sandbox.sh("git status --porcelain").stdout, format!(" M {RENEW}\n"));
    }
}

#[test]
fn rolling_one_session_back_leaves_the_work_of_another() {
    let sandbox = Sandbox::new();
    let first = Talk::start(&sandbox, "one");
    first.writes(RENEW);
    Talk::start(&sandbox, "two").writes(RATE);
    first.writes("docs/loans.md");
    // The session is the one that `status` shows: the last to have stopped.
    first.stops();
    let report = sandbox.sh("firegate rollback session --yes").json();
    assert_eq!(report["restored"], json!(["docs/loans.md", RENEW]));
    assert_eq!(report["kept"], json!([RATE]));
}

#[test]
fn a_persons_new_file_comes_back_from_a_folder_that_the_agent_moved() {
    let sandbox = Sandbox::new();
    let talk = Talk::start(&sandbox, "one");
    talk.writes(RATE);
    sandbox.person_runs("echo mine > src/loans/idea.txt");
    talk.runs("mv src/loans src/lending");
    sandbox.sh("firegate rollback session --yes");
    assert_eq!(sandbox.sh("git status --porcelain").stdout, "?? src/loans/idea.txt\n");
}
