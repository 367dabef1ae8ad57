//! The hooks after a tool call and before a stop.

use super::*;

#[test]
fn each_drift_is_told_once_and_again_if_it_returns() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!("{WORK}; echo x >> README.md; echo x > run.log"));
    assert_eq!(sandbox.after_script(), "");
    sandbox.sh(DRIFT);
    assert!(sandbox.after_script().contains(RATE_EXCEEDED));
    assert!(sandbox.read(RATE).contains("drift"));
    assert_eq!(sandbox.after_script(), "");
    sandbox.sh("touch notes.txt");
    let told = sandbox.after_script();
    assert!(told.contains("scope-exceeded:notes.txt") && !told.contains(RATE), "{told}");
    sandbox.sh(&format!("git restore {RATE}"));
    assert_eq!(sandbox.after_script(), "");
    sandbox.sh(DRIFT);
    assert!(sandbox.after_script().contains(RATE_EXCEEDED));
    assert_eq!(sandbox.read(".git/firegate/log.jsonl").matches("\"post-tool\"").count(), 3);
}

#[test]
fn a_stop_is_refused_while_drift_remains_even_in_a_commit() {
    let sandbox = Sandbox::armed();
    assert_eq!(sandbox.reason_to_go_on(), "");
    sandbox.sh(&format!(
        "{DRIFT}; git commit -qam Drift; git restore --source=main --staged --worktree {RATE}"
    ));
    sandbox.after_script();
    assert!(sandbox.reason_to_go_on().contains(RATE_EXCEEDED));
    sandbox.sh("git commit -qm Undo");
    assert_eq!(sandbox.reason_to_go_on(), "");
}

#[test]
fn a_call_that_only_reads_is_not_checked() {
    let sandbox = Sandbox::armed();
    sandbox.sh(DRIFT);
    let payload =
        sandbox.payload("PostToolUse", "", "Read", json!({"file_path": sandbox.repo.join(RATE)}));
    sandbox.hook("claude", &payload).exits(0).never_says(RATE);
}

#[test]
fn nothing_is_blamed_with_no_fire_or_on_a_person() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!(
        "{DRIFT}
         echo mine >> CLAUDE.md
         git add CLAUDE.md
         echo private > server.pem"
    ));
    assert_eq!(sandbox.after_script(), "");
    sandbox.arm();
    assert_eq!(sandbox.after_script() + &sandbox.reason_to_go_on(), "");
    sandbox.teammate_lands(&format!("sed -i '1i // theirs' {RATE}"));
    sandbox.sh("git rebase -q --autostash origin/main");
    assert_eq!(sandbox.after_script(), "");
    sandbox.sh("git stash -qu");
    assert_eq!(sandbox.after_script(), "");
}

#[test]
fn a_token_in_scope_is_told_with_its_line_and_no_undo() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!("{TOKEN_LINE} >> src/loans/due.ts"));
    let told = sandbox.after_script();
    assert!(
        told.contains("provider-token:src/loans/due.ts:2") && !told.contains(TOKEN_PART),
        "{told}"
    );
    assert!(undos_in(&told).is_empty());
}

#[test]
fn a_flood_of_drift_makes_a_short_message() {
    let sandbox = Sandbox::armed();
    sandbox.sh("mkdir generated; cd generated; touch $(seq 500)");
    let told = sandbox.after_script();
    assert!(told.len() < 4000 && told.contains("470 more"), "{told}");
}

#[test]
fn a_work_tree_inside_the_repository_is_no_drift() {
    let sandbox = Sandbox::armed();
    sandbox.sh("git worktree add -q -b other trees/other main");
    assert_eq!(sandbox.after_script(), "");
    sandbox.sh("git init -q cloned");
    assert!(sandbox.after_script().contains("scope-exceeded:cloned"));
}

#[test]
fn an_edit_to_a_mirrored_test_needs_no_repository_and_any_other_does() {
    let sandbox = Sandbox::armed();
    sandbox.sh("mv .git/objects ~/objects");
    let after_edit = |path: &str, content: &str| {
        sandbox.write(path, content);
        let input = json!({"file_path": sandbox.repo.join(path), "content": content});
        sandbox.hook("claude", &sandbox.payload("PostToolUse", "", "Write", input)).exits(0).stdout
    };
    assert_eq!(after_edit("tests/loans/renew.test.ts", "test('twice', () => {})\n"), "");
    for (path, content) in [
        ("tests/fines/rate.test.ts", "test('rewritten', () => {})\n".to_owned()),
        ("tests/loans/renew.test.ts", format!("{} ours\n", "<".repeat(7))),
        ("src/text/index.ts", "export const width = 1\n".to_owned()),
    ] {
        assert!(after_edit(path, &content).contains("cannot check"), "{path}");
    }
}

#[test]
fn a_stop_asks_git_for_its_status_once() {
    let sandbox = Sandbox::armed();
    sandbox.agent_runs("echo more >> src/loans/renew.ts");
    sandbox.write("../stop.json", sandbox.payload("Stop", "", "", Value::Null).to_string());
    sandbox.sh("GIT_TRACE=~/trace firegate hook claude < ~/stop.json").says("1 file changed");
    assert_eq!(sandbox.read("../trace").matches("git status").count(), 1);
}
