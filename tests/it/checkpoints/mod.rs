//! The checkpoints that see what really changed: after a tool call, in git's hooks, and
//! `diff-verify`.

mod after_call;
mod bases;
mod changed_files;
mod commits;
mod diffs;
mod landing;
mod pushes;
mod repositories;
mod same_verdict;
mod server;
mod undo;

use serde_json::{Value, json};

use crate::support::{BRANCH, Ran, Sandbox};

const RATE: &str = "src/fines/rate.ts";
const RATE_EXCEEDED: &str = "scope-exceeded:src/fines/rate.ts";
const DRIFT: &str = "echo '// drift' >> src/fines/rate.ts";
const WORK: &str = "echo '// work' >> src/loans/due.ts";

/// Bash that prints a line with a made-up token. It is put together so that this file holds none.
const TOKEN_LINE: &str =
    r#"printf 'const key = "ghp_%s%s"\n' q7Rk2Vx9Lm4Tz8Bn1Wc5 Hd3Jf6Gs0Yp2Ue4A"#;
const TOKEN_PART: &str = "q7Rk2Vx9Lm4Tz8Bn1Wc5";

/// Installs the local git hooks in the current repository.
const INSTALL_HOOKS: &str = r#"hooks=$(git rev-parse --git-path hooks); mkdir -p "$hooks"
    for hook in pre-commit commit-msg pre-push; do
        printf '#!/bin/sh\nexec firegate hook %s "$@"\n' $hook > "$hooks/$hook"
        chmod +x "$hooks/$hook"
    done"#;

impl Sandbox {
    fn with_git_hooks(self) -> Self {
        self.sh(INSTALL_HOOKS);
        self
    }

    /// Lands `change` on the remote's `main` from another clone, and fetches it. The local `main`
    /// stays behind.
    fn teammate_lands(&self, change: &str) {
        self.sh(&format!(
            r#"rm -rf ~/teammate
               git clone -q "$ORIGIN" ~/teammate
               (cd ~/teammate; {change}; git add -A; git commit -qm Theirs; git push -q)
               git fetch -q"#
        ));
    }

    /// Lands a config on `main`, and rebases the branch on it.
    fn land_config(&self, config: &str) {
        self.write("../config.toml", config);
        self.teammate_lands("cp ~/config.toml .firegate.toml");
        self.sh(&format!("git branch -qf main origin/main; git rebase -q main {BRANCH}"));
    }

    /// What the agent hears after a script that firegate knows nothing about has run in `cwd`.
    fn after_script_in(&self, cwd: &str) -> String {
        let payload = self.payload("PostToolUse", cwd, "Bash", json!({"command": "./generate"}));
        reply_field(self.hook("claude", &payload), "/hookSpecificOutput/additionalContext")
    }

    fn after_script(&self) -> String {
        self.after_script_in("")
    }

    /// Why the agent may not stop; empty if it may.
    fn reason_to_go_on(&self) -> String {
        reply_field(self.hook("claude", &self.payload("Stop", "", "", Value::Null)), "/reason")
    }
}

fn reply_field(ran: Ran, pointer: &str) -> String {
    let ran = ran.exits(0);
    // The line for the person is not for the agent.
    if ran.stdout.trim().is_empty() || ran.stdout.starts_with(r#"{"systemMessage""#) {
        return String::new();
    }
    ran.json()
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_else(|| panic!("{ran:?}"))
        .to_owned()
}

/// The commands that a hook's text suggests.
fn undos_in(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("To undo: ")).collect()
}

/// One of the path arrays of a `diff-verify` report.
fn paths(ran: &Ran, key: &str) -> Vec<String> {
    serde_json::from_value(ran.json()[key].take()).unwrap()
}
