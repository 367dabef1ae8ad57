//! Payloads captured from the real clients, each shown to a fire that covers it and to one that
//! does not.

use std::path::Path;

use serde_json::Value;

use super::replies::send_as;
use super::rig::Host;
use crate::support::Sandbox;

const WIDE: &str = "src/ lib/ nb.ipynb mon m1.txt heredoc.txt rel.txt inwt.txt README.md";

fn armed_with(paths: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, content) in [
        ("src/lib.rs", "fn a() {}\n"),
        ("src/a.txt", "one\ntwo\n"),
        ("src/old.txt", "old\n"),
        ("src/gone.txt", ""),
    ] {
        sandbox.write(path, content);
    }
    sandbox.sh(&format!(
        "git switch -q main
         git add -A
         git commit -qm More
         git push -q
         git switch -qc feat/captures
         echo .claude/worktrees >> .git/info/exclude
         git worktree add -q --detach .claude/worktrees/feature
         firegate scope-arm LIB-7 --path {}",
        paths.replace(' ', " --path ")
    ));
    sandbox
}

fn check(host: Host) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/data/hosts/{}.jsonl", host.name()));
    let captures = std::fs::read_to_string(file)
        .unwrap()
        .replace("/home/dev/project", "{repo}")
        .replace("/home/dev", "{home}");
    let wide = armed_with(WIDE);
    let narrow = armed_with("docs/loans.md");
    let approved = if matches!(host, Host::Claude | Host::OpenCode) { "allow" } else { "nothing" };
    let mut wrong = Vec::new();
    for (index, line) in captures.lines().enumerate() {
        let capture: Value = serde_json::from_str(line).unwrap();
        let name = capture["name"].as_str().unwrap();
        let (in_wide, in_narrow, text) = match capture["kind"].as_str().unwrap() {
            "write" => (approved, "deny", "scope-exceeded:"),
            "read" | "own-file" => (approved, approved, ""),
            "after-write" if !name.to_lowercase().contains("bash") && !name.contains("shell") => {
                ("nothing", "nothing", "")
            }
            "after-write" => ("nothing", "context", "scope-exceeded:tools/drift"),
            "stop" => ("nothing", "continue", "scope-exceeded:tools/drift"),
            "start" => ("context", "context", "docs/loans.md"),
            _ => ("nothing", "nothing", ""),
        };
        // Each piece of drift is told only once, so there is a new one for each payload.
        // With no calls on record it is the agent's. The check after an edit looks only at its
        // file.
        narrow.sh("rm -rf .git/firegate/calls*");
        let drift = format!("tools/drift-{index}");
        narrow.write(&drift, "");
        let registered = if name.ends_with("claude-format") { Host::Claude } else { host };
        for (sandbox, effect, text) in [(&wide, in_wide, ""), (&narrow, in_narrow, text)] {
            let heard = send_as(host, registered, sandbox, &capture["payload"].to_string());
            if heard.0 != effect || !heard.1.contains(text) {
                wrong.push(format!("{name}: expected {effect} with {text:?}, got {heard:?}"));
            }
        }
        std::fs::remove_file(narrow.repo.join(drift)).unwrap();
    }
    assert!(captures.lines().count() >= 15 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn claude_code() {
    check(Host::Claude);
}

#[test]
fn codex() {
    check(Host::Codex);
}

#[test]
fn gemini() {
    check(Host::Gemini);
}

#[test]
fn copilot() {
    check(Host::Copilot);
}

#[test]
fn opencode() {
    check(Host::OpenCode);
}
