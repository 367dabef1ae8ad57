//! The real Claude Code client, led through the commands of `/work`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use super::checks::{passed, pull};
use super::fake::{Fake, Service};
use super::skills::{WORK, commands};
use crate::hosts::rig::{self, Host, ToolCall};
use crate::support::BRANCH;

/// `gate` is the commands of step 4 that the profile calls for.
fn work_through(profile: &str, gate: &[&str]) {
    let fake = Fake::of(Service::Linear);
    let sandbox = &fake.sandbox;
    fake.world().text += "\n## Acceptance criteria\n- Loans run 21 days.\n";
    let config =
        format!("[pipeline]\nprofile = '{profile}'\n[[gate]]\nname = 'test'\nrun = ['true']\n");
    sandbox.write(".firegate.toml", config);
    sandbox.write("../bin/gh", "#!/bin/sh\ntouch ~/opened\n");
    sandbox.sh("chmod +x ~/bin/gh
         firegate init --yes --host claude
         firegate trust --yes
         git add -A
         git commit -qm Guard
         git -C $ORIGIN fetch -q $PWD main:main
         git fetch -q");

    let scratch = tempfile::Builder::new().prefix("firegate-").tempdir_in("/tmp").unwrap();
    let all = commands(WORK, scratch.path().to_str().unwrap());
    let shell = |start: &&str| {
        let command = all
            .iter()
            .find(|command| command.starts_with(start) && !command.ends_with("--read-only"));
        rig::shell(Host::Claude, command.unwrap())
    };
    let write = |path, line| {
        rig::create(Host::Claude, &sandbox.repo.join::<std::path::PathBuf>(path), line)
    };
    let mut script =
        vec![ToolCall { tool: "Skill", input: json!({"skill": "work", "args": "LIB-7"}) }];
    script.extend(["firegate preflight", "mktemp", "firegate issue"].iter().map(shell));
    script.push(write(scratch.path().join("prompt.md"), "Goal: longer loans."));
    script.extend(gate.iter().chain(&["git switch"]).map(shell));
    script.push(write("src/loans/term.ts".into(), "export const days = 21"));
    script.extend(
        ["git add", "git commit", "firegate diff-verify", "firegate verify", "firegate context"]
            .iter()
            .map(shell),
    );
    script.push(write(scratch.path().join("evidence.md"), "1. src/loans/term.ts sets 21 days."));
    let last = [
        "firegate done",
        "git push",
        "firegate status",
        "gh pr create",
        "firegate poll-ci",
        "firegate cleanup",
    ];
    script.extend(last.iter().map(shell));

    let mut env = fake.environment();
    env.push(("PATH", sandbox.sh("printf %s ~/bin:$PATH").stdout));
    let settings = json!({"env": serde_json::Value::from_iter(env)}).to_string();
    let calls = script.len();
    let is_over = AtomicBool::new(false);
    let session = thread::scope(|threads| {
        threads.spawn(|| play_the_others(&fake, &is_over));
        // Granting the skill stands in for the person who types `/work`.
        let arguments = ["--settings", &settings, "--allowedTools", "Skill(work)"];
        let session =
            threads.spawn(move || rig::run_with(Host::Claude, sandbox, script, &arguments)).join();
        is_over.store(true, Ordering::Relaxed);
        session.unwrap()
    });

    let heard: Vec<_> = (0..calls).map(|call| session.heard_after(call)).collect();
    assert!(heard[0].contains("# Work on one issue"), "{}", heard[0]);
    assert_eq!(session.refused(), [] as [serde_json::Value; 0], "{:#?}", &heard[1..]);
    assert!(!heard[1..].iter().any(|result| result.contains("Exit code")), "{:#?}", &heard[1..]);
    assert!(
        heard[calls - 2].contains(r#""kind":"green""#)
            && heard[calls - 1].contains(r#""disarmed":true"#)
    );
    assert!(fake.world().labels.is_empty());
    fs::remove_dir(heard[2].lines().find(|line| line.starts_with("/tmp/firegate-")).unwrap())
        .unwrap();
}

/// A person approves a prompt that waits, and GitHub shows a green pull request once `gh` has run.
fn play_the_others(fake: &Fake, is_over: &AtomicBool) {
    while !is_over.load(Ordering::Relaxed) {
        let mut world = fake.world();
        if world.label_names().contains(&"automation:dispatch-pending-review")
            && world.count("RemoveLabel") == 0
        {
            world.labels.retain(|(name, _)| !name.ends_with("pending-review"));
            world.apply("automation:dispatch-ok");
        }
        if world.pulls.is_empty() && fake.sandbox.home.join("opened").exists() {
            world.pulls = vec![pull(3, BRANCH, true)];
            world.checks = vec![vec![passed("test")]];
        }
        drop(world);
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn the_default_profile_runs_without_a_prompt() {
    rig::isolated(|| work_through("balanced+self-checking", &["firegate scope-arm"]));
}

#[test]
#[ignore = "needs Claude Code"]
fn the_paranoid_profile_runs_without_a_prompt() {
    rig::isolated(|| work_through("paranoid", &["firegate dispatch", "firegate poll-dispatch"]));
}
