//! Every stored record, damaged in turn.

use super::{
    assert_gate_holds, assert_has_every_record, assert_work_is_kept, busy, failures, record_files,
    remember,
};

/// What a person types on reading each repair.
const REPAIRS: [(&str, &str); 9] = [
    ("deletes that file", "rm $file"),
    ("`firegate scope-disarm` and arms", "firegate scope-disarm; firegate scope-arm LIB-7"),
    ("`firegate scope-arm`", "firegate scope-arm LIB-7"),
    ("`firegate trust`", "firegate trust --yes"),
    ("`firegate init`", "firegate init --yes"),
    ("`firegate cleanup`", "firegate cleanup LIB-7"),
    ("`firegate dispatch`", "echo Again | firegate dispatch LIB-7 --from -"),
    ("`firegate verify`", "firegate verify"),
    ("`firegate resume", "firegate resume LIB-8"),
];

#[test]
fn doctor_names_a_truncated_record_with_a_repair_that_works() {
    let sandbox = busy();
    assert_has_every_record(&sandbox);
    let restore = remember(&sandbox);
    let mut unmended = Vec::new();
    for file in record_files(&sandbox) {
        sandbox.sh(&format!("truncate -s 20 {file}"));
        assert_gate_holds(&sandbox, &file);
        let found = failures(&sandbox, "");
        assert!(
            found.len() == 1 && found[0].contains(&format!("{file} is corrupt")),
            "{file}: {found:?}"
        );
        let (_, repair) =
            REPAIRS.iter().find(|(words, _)| found[0].contains(words)).expect(&found[0]);
        let ran = sandbox.run(&format!("file={file}; {repair}; firegate doctor"));
        if ran.code != 0 {
            unmended.push(format!("{file}: {repair}: {ran:?}"));
        }
        assert_work_is_kept(&sandbox);
        restore();
    }
    assert!(unmended.is_empty(), "{unmended:#?}");
}

#[test]
fn doctor_names_a_record_of_a_newer_version_or_another_shape() {
    let sandbox = busy();
    for file in record_files(&sandbox) {
        let whole = sandbox.read(&file);
        let newer = whole.replacen("\"version\":1", "\"version\":2", 1);
        for (content, cause) in
            [(newer.as_str(), "upgrade"), (r#"{"version":1,"data":7}"#, "is corrupt")]
        {
            sandbox.write(&file, content);
            assert_gate_holds(&sandbox, &file);
            let found = failures(&sandbox, "");
            assert!(
                found.len() == 1 && found[0].contains(&file) && found[0].contains(cause),
                "{file}: {found:?}"
            );
            assert_eq!(sandbox.read(&file), content);
        }
        sandbox.write(&file, whole);
    }
}

#[test]
fn a_halt_that_cannot_be_read_still_halts() {
    let sandbox = busy();
    sandbox.sh("firegate halt LIB-7; : > .git/firegate/issues/LIB-7/halt.json");
    sandbox.show_bash("touch loans/new").is("deny").says("firegate resume");
}

#[test]
fn broken_notes_keep_no_news_of_drift_back() {
    let sandbox = busy();
    sandbox.sh(": > .git/firegate/trees/main/notes.json; touch fines/new");
    let payload = sandbox.payload(
        "AfterTool",
        "",
        "run_shell_command",
        serde_json::json!({"command": "make"}),
    );
    sandbox.hook("gemini", &payload).says("scope-exceeded:fines/new");
}

#[test]
fn the_entry_after_a_torn_line_of_the_log_is_kept() {
    let sandbox = busy();
    sandbox.sh(r#"printf '{"version":1,"at":"20' > .git/firegate/log.jsonl"#);
    sandbox.show_bash("touch fines/new").is("deny");
    assert_eq!(sandbox.sh("firegate log --verdict deny").json()["matching"], 1);
}
