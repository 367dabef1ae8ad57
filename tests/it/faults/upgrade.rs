//! A repository that version 0.1.0 set up and armed, before `init` is run again. See
//! `tests/data/formats/README.md`.

use std::collections::BTreeMap;

use firegate::host::Host;
use serde_json::json;

use crate::hosts::rig::codex_hook_trust;
use crate::support::{Ran, Sandbox};

/// LIB-7 is armed for `loans/` and widened by `docs/`. A person's line in `notes.txt` is from
/// before that, and the checkpoint `twice` has a 2 in `loans/limit`.
fn set_up_by_the_release() -> Sandbox {
    let sandbox = Sandbox::empty();
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/formats/0.1.0");
    sandbox.sh(&format!(
        r#"git init -q --template=
           git fast-import --quiet <'{samples}/repository.txt'
           git switch -qf work
           git restore --source refs/kept/hosts --overlay .
           echo mine >>notes.txt
           cp -R '{samples}/git/.' .git
           find .git/firegate -name '*.json' -exec perl -pi -e 's|/home/dev|$ENV{{HOME}}|g' {{}} +
           git init -q --template= --bare "$ORIGIN"
           git remote add origin "$ORIGIN"
           git push -q --no-verify origin main"#
    ));
    sandbox.write("../.gemini/trustedFolders.json", sandbox.fill(r#"{"{repo}": "TRUST_FOLDER"}"#));
    sandbox.write("../.copilot/config.json", sandbox.fill(r#"{"trustedFolders": ["{repo}"]}"#));
    trust_codex(&sandbox);
    sandbox
}

fn trust_codex(sandbox: &Sandbox) {
    let project = sandbox.fill("[projects.'{repo}']\ntrust_level = 'trusted'\n");
    sandbox.write("../.codex/config.toml", project + &codex_hook_trust(sandbox));
}

/// Shows a shell command to the line that is registered with `host`. The command is not run.
fn show_to_hook(sandbox: &Sandbox, host: Host, command: &str) -> Ran {
    let registered = sandbox.read(host.setup().registration().personal);
    let line = host.setup().commands(registered.as_bytes()).unwrap().pre_tool;
    let payload = host.setup().probe(&sandbox.repo, json!({"command": command}));
    Ran::of(sandbox.command("bash").args(["-c", &line]), payload.to_string().as_bytes()).exits(0)
}

/// What `doctor` warns of, by check, as `detail -> fix`. It must find no failure.
fn warnings(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let report = sandbox.sh("firegate doctor").json();
    let checks = report["checks"].as_array().unwrap().iter();
    let warned = checks.filter(|check| check["status"] == "warn").map(|check| {
        let field = |key: &str| check[key].as_str().unwrap();
        (field("name").to_owned(), format!("{} -> {}", field("detail"), field("fix")))
    });
    warned.collect()
}

#[test]
fn the_old_hooks_hold_the_old_fire() {
    let sandbox = set_up_by_the_release();
    for host in Host::ALL {
        show_to_hook(&sandbox, host, "touch loans/new docs/new").never_says("deny");
        show_to_hook(&sandbox, host, "rm fines/rate").says("deny").says("scope-exceeded");
    }
    show_to_hook(&sandbox, Host::Claude, "touch loans/new").says("\"allow\"");
    show_to_hook(&sandbox, Host::Claude, "git restore notes.txt").says("persons-work");

    sandbox.sh("echo 3 >loans/limit; echo 3 >fines/rate");
    sandbox.run("git commit -qm Drift loans fines").exits(1).complains("fines/rate");
    sandbox.sh("git commit -qm Renew loans; git push -q origin work; firegate diff-verify");
    sandbox.sh("git log -1 --format=%B").says("Refs: LIB-7");
    sandbox.sh("git commit -qnm Drift fines");
    sandbox.run("git push -q origin work").exits(1).complains("scope-exceeded:fines/rate");
}

#[test]
fn the_old_log_and_checkpoints_open() {
    let sandbox = set_up_by_the_release();
    let status = sandbox.sh("firegate status").says("The manual too").json();
    assert_eq!(status["earlierChanges"], json!(["notes.txt"]));
    assert_eq!(status["drift"], json!([]));
    sandbox.sh("firegate log --verdict deny").says("fines/rate");
    sandbox.sh("firegate rollback twice --yes");
    assert_eq!(sandbox.read("loans/limit"), "2\n");
    sandbox.sh("firegate rollback armed --yes");
    assert_eq!(sandbox.read("loans/limit"), "1\n");
    assert_eq!(sandbox.read("notes.txt"), "1\nmine\n");
}

#[test]
fn doctor_says_what_init_would_add_until_it_has_run() {
    let sandbox = set_up_by_the_release();
    let found = warnings(&sandbox);
    for (check, addition) in [
        ("claude", "a scope from the plan that you accept"),
        ("claude", "running scripts confined"),
        ("codex", "saving your edits between turns"),
        ("gemini", "saving your edits between turns"),
        ("opencode", "running scripts confined"),
        ("skills", ".claude/skills/fire/SKILL.md"),
        ("skills", ".agents/skills/work/SKILL.md"),
    ] {
        assert!(found[check].contains(addition), "{found:?}");
        assert!(found[check].contains("-> run `firegate init"), "{found:?}");
    }

    sandbox.sh("firegate init --yes").says("Codex");
    trust_codex(&sandbox);
    assert_eq!(warnings(&sandbox), BTreeMap::new());
    sandbox.show_write("fines/rate", "").is("deny").says("LIB-7");
}

#[test]
fn doctor_says_what_a_teammate_would_gain_from_new_shared_hooks() {
    let sandbox = set_up_by_the_release();
    sandbox.sh("mv .claude/settings.local.json .claude/settings.json
         git add -f .claude/settings.json .codex .cursor .gemini .github .opencode
         git commit -qnm Share");
    let found = warnings(&sandbox);
    for host in Host::ALL {
        let warning = &found[host.name()];
        assert!(warning.contains("teammate") && warning.contains("--shared"), "{warning}");
    }
    sandbox.sh("firegate init --yes --shared");
    trust_codex(&sandbox);
    assert_eq!(warnings(&sandbox), BTreeMap::new());
}

#[test]
fn an_own_rule_keeps_its_id_when_a_built_in_one_gets_the_same() {
    let sandbox = Sandbox::new();
    let config = "[[rule]]\nid = 'publish'\ncommand = 'npm publish'\nmessage = 'CI publishes.'\n";
    sandbox.write(".firegate.toml", config);
    sandbox.show_bash("npm publish").is("deny").says("CI publishes.");
    sandbox.show_bash("cargo publish").is("ask");
    sandbox.sh("firegate policy test");

    sandbox.write(".firegate.toml", format!("{config}[rules]\noff = ['publish']\n"));
    sandbox.show_bash("npm publish").is("deny");
    sandbox.show_bash("cargo publish").is("pass");
}
