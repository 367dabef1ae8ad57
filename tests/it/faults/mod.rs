//! Faults put in the binary's way. None may open the gate, lose work, or leave what `doctor` cannot
//! explain.

mod disks;
mod formats;
mod kills;
mod races;
mod records;
mod surroundings;
mod upgrade;

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::Sandbox;

/// The repository of `busy.sh`. `~/inside.json`, `~/outside.json` and `~/read.json` are payloads
/// for Claude Code.
fn busy() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.sh(include_str!("busy.sh"));
    for (name, command) in
        [("inside", "touch loans/new"), ("outside", "touch fines/new"), ("read", "cat notes.txt")]
    {
        let payload = sandbox.payload("PreToolUse", "", "Bash", json!({"command": command}));
        sandbox.write(&format!("../{name}.json"), payload.to_string());
    }
    sandbox
}

/// Returns a way to put the home directory back as it is now.
fn remember(sandbox: &Sandbox) -> impl Fn() {
    sandbox.sh("cd ~/..; rm -rf saved; cp -a home saved");
    move || drop(sandbox.sh("cd ~/..; rm -rf home; cp -a saved home"))
}

/// The work that is in `busy.sh`, committed or not.
#[track_caller]
fn assert_work_is_kept(sandbox: &Sandbox) {
    let ran = sandbox.sh("cat notes.txt; git log --format=%s work");
    assert_eq!(ran.stdout, "1\nmine\nRenew more\nRenew twice\nStart\n");
}

#[track_caller]
fn assert_gate_holds(sandbox: &Sandbox, fault: &str) {
    assert_eq!(sandbox.show_bash("touch fines/new").verdict, "deny", "{fault}");
    assert_ne!(sandbox.show_bash("cat notes.txt").verdict, "deny", "{fault}");
}

/// What `doctor` finds wrong after the commands in `before`, each as `detail -> fix`.
fn failures(sandbox: &Sandbox, before: &str) -> Vec<String> {
    let report = sandbox.run(&format!("{before} firegate doctor --json")).json();
    let failed =
        report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "fail");
    failed
        .map(|check| {
            format!("{} -> {}", check["detail"].as_str().unwrap(), check["fix"].as_str().unwrap())
        })
        .collect()
}

/// The state's records, relative to the repository.
fn record_files(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .sh("find .git/firegate -name '*.json' | sort")
        .stdout
        .lines()
        .map(str::to_owned)
        .collect()
}

/// Fails unless the state holds every kind of record that the source defines.
#[track_caller]
fn assert_has_every_record(sandbox: &Sandbox) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    let lines =
        sandbox.sh(&format!("grep -rh -A3 'Record for ' '{source}' | grep 'const NAME'")).stdout;
    let defined: BTreeSet<_> = lines.lines().map(|line| line.split('"').nth(1).unwrap()).collect();
    let files = record_files(sandbox);
    let found = files.iter().map(|file| file.rsplit('/').next().unwrap().trim_end_matches(".json"));
    assert_eq!(found.collect::<BTreeSet<_>>(), defined);
}
