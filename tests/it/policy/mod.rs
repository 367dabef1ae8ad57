//! Config layers, own rules, trust and the log.

mod layers;
mod packs;
mod rules;

use crate::support::Sandbox;

const USER_FILE: &str = "../.config/firegate/config.toml";

/// On a work branch, with `config` committed on the base as the project's.
pub fn configured(config: &str) -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate.toml", config);
    sandbox.sh("git add -A
         git commit -qm Configure
         git push -q
         git switch -qc work");
    sandbox
}

#[test]
fn explain_shows_each_effect_with_its_rule_and_layer() {
    let sandbox = Sandbox::armed();
    let logged = sandbox.read(".git/firegate/log.jsonl");
    let report =
        sandbox.sh("firegate explain --command 'sed -i s/a/b/ docs/fines.md && npm test'").json();
    assert_eq!(report["verdict"], "deny");
    let write = report["effects"]
        .as_array()
        .unwrap()
        .iter()
        .find(|effect| effect["effect"] == "write")
        .unwrap();
    assert_eq!(
        [&write["subject"], &write["rule"], &write["layer"]],
        ["docs/fines.md", "scope-exceeded", "fire"]
    );
    sandbox
        .sh("cd tests; firegate explain --path text/slug.test.ts --format text")
        .says("js-test-tree (built-in)");
    assert_eq!(sandbox.read(".git/firegate/log.jsonl"), logged);
}

#[test]
fn the_log_says_what_was_blocked_and_how_to_stop_the_prompts() {
    let sandbox = Sandbox::armed();
    for command in [
        "chores check --token=hunter2",
        "chores check",
        "python3 -c pass",
        "git reset --hard",
        "npm test",
    ] {
        sandbox.show_bash(command);
    }
    sandbox.show_write("docs/fines.md", "private words");
    let log = sandbox.sh("firegate log").never_says("hunter2").never_says("private words").json();
    assert_eq!(log["summary"]["blocked"].as_array().unwrap().len(), 2);
    assert_eq!(
        log["summary"]["prompted"][0],
        serde_json::json!({"rule": "unknown-program", "subject": "chores", "count": 2})
    );
    for (filter, count) in [
        ("--verdict deny", 2),
        ("--rule reset-hard", 1),
        ("--fire lib-7 --verdict allow", 1),
        ("--fire 9", 0),
    ] {
        assert_eq!(
            sandbox.sh(&format!("firegate log {filter}")).json()["matching"],
            count,
            "{filter}"
        );
    }

    sandbox.write(".firegate.toml", log["summary"]["config"].as_str().unwrap());
    sandbox.sh("firegate trust --yes; firegate scope-disarm");
    sandbox.arm();
    sandbox.show_bash("chores check").is("allow");
    sandbox.show_bash("python3 -c pass").is("pass");
}
