//! `log` by session and by time.

use super::*;

#[test]
fn the_log_is_narrowed_to_a_session_or_a_time() {
    let sandbox = Sandbox::new();
    let early = Talk::start(&sandbox, "early-one");
    // Enough for the end of the log to be read in several steps.
    for _ in 0..60 {
        early.show_write(".env");
    }
    let log = sandbox.read(".git/firegate/log.jsonl");
    let dated = regex::Regex::new(r#""at":"\d{4}"#).unwrap().replace_all(&log, r#""at":"2020"#);
    sandbox.write(".git/firegate/log.1.jsonl", dated.as_bytes());
    Talk::start(&sandbox, "late-one").show_bash("git push --force");
    for (options, count) in [
        ("", 121),
        ("--since 1h", 61),
        ("--since 2021-01-01", 61),
        ("--since '2019-12-31 23:00'", 121),
        ("--session last", 1),
        ("--session early --since 2days", 60),
    ] {
        assert_eq!(
            sandbox.sh(&format!("firegate log {options}")).json()["matching"],
            count,
            "{options}"
        );
    }
    let sessions = &sandbox.sh("firegate log").json()["summary"]["sessions"];
    assert_eq!(
        (&sessions[0]["id"], &sessions[1]["counts"]["stopped"]),
        (&json!("late-one"), &json!(120))
    );
    sandbox.run("firegate log --since soon").exits(2).complains("such as 2h");
}

#[test]
fn the_summary_counts_a_call_once_and_advises_only_what_recurs() {
    let sandbox = Sandbox::armed();
    sandbox.show_bash("touch docs/a docs/b docs/c").is("deny");
    for command in ["pip install left-pad", "./once.sh", "./often.sh", "./often.sh"] {
        sandbox.show_bash(command).is("pass");
    }
    let summary = &sandbox.sh("firegate log").json()["summary"];
    assert_eq!(summary["blocked"].as_array().unwrap().len(), 1);
    assert_eq!(summary["config"], "[routine]\ncommands = [\"./often.sh\"]\n");
}
