//! Runs the verdict tables in `tests/cases/`. Their commands are shown to the hook and never run.
//!
//! ```toml
//! [[group]]
//! about = "what the cases have in common"
//! armed = false             # default: true
//! before = "..."            # bash, run before arming
//! after = "..."             # bash, run after arming
//! cwd = "src/loans"
//! says = "force-push"       # every `ask` and `deny` must hold this text
//! allow = ["npm test"]      # and likewise `pass`, `ask` and `deny`
//! local = ["node a.js"]     # `pass`, as local code only; a `pass` case must not be that
//! ```

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::{BINARY, Ran, Sandbox};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    group: Vec<Group>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Group {
    about: String,
    armed: Option<bool>,
    before: String,
    after: String,
    cwd: String,
    says: String,
    allow: Vec<String>,
    local: Vec<String>,
    pass: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
}

/// Whether local code is all that keeps the command from being approved.
fn is_local_code(sandbox: &Sandbox, cwd: &str, command: &str) -> bool {
    let mut explain = sandbox.command(BINARY);
    explain.current_dir(sandbox.repo.join(cwd)).arg("explain").arg(format!("--command={command}"));
    let explained = Ran::of(&mut explain, b"").json();
    let effects = explained["effects"].as_array().unwrap().iter();
    let rules: Vec<_> =
        effects.filter(|it| it["verdict"] != "allow").map(|it| &it["rule"]).collect();
    !rules.is_empty() && rules.iter().all(|rule| *rule == "local-code")
}

/// Checks `tests/cases/NAME.toml`, and reports every wrong verdict at once.
pub fn check_cases(name: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/{name}.toml"));
    let table: Table = toml::from_str(&fs::read_to_string(file).unwrap()).unwrap();
    let mut faults = Vec::new();
    for group in &table.group {
        let sandbox = Sandbox::new();
        sandbox.sh(&group.before);
        if group.armed != Some(false) {
            sandbox.arm();
        }
        sandbox.sh(&group.after);
        let lists = [
            ("allow", &group.allow),
            ("local", &group.local),
            ("pass", &group.pass),
            ("ask", &group.ask),
            ("deny", &group.deny),
        ];
        assert!(
            lists.iter().any(|(_, commands)| !commands.is_empty()),
            "{} has no case",
            group.about
        );
        for (verdict, commands) in lists {
            for command in commands {
                let filled = sandbox.fill(command);
                let mut reply = sandbox.call_in(&group.cwd, "Bash", json!({"command": filled}));
                if reply.verdict == "pass" && is_local_code(&sandbox, &group.cwd, &filled) {
                    reply.verdict = "local".into();
                }
                let is_explained = matches!(verdict, "allow" | "local" | "pass")
                    || reply.reason.contains(&group.says);
                if reply.verdict != verdict || !is_explained {
                    faults.push(format!(
                        "{}: {command:?} should be {verdict}, is {reply:?}",
                        group.about
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
