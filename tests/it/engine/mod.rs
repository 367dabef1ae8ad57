//! Verdicts on edit tools and paths.

mod collateral;
mod faults;
mod places;
mod undo;

use serde_json::json;

use crate::support::{Reply, Sandbox};

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> Reply {
    sandbox.call_in(
        "",
        "Edit",
        json!({"file_path": sandbox.repo.join(path), "old_string": old, "new_string": new}),
    )
}

fn read(sandbox: &Sandbox, path: &str) -> Reply {
    sandbox.call_in("", "Read", json!({"file_path": sandbox.repo.join(sandbox.fill(path))}))
}

#[test]
fn the_scope_is_approved_and_the_rest_denied() {
    let sandbox = Sandbox::armed();
    for path in [
        "src/loans/renew.ts",
        "src/loans/new/deep.ts",
        "src/text/slug.ts",
        "src/loans/config.env.ts",
    ] {
        sandbox.show_write(path, "changed\n").is("allow");
    }
    for path in
        ["src/fines/rate.ts", "src/text/wrap.ts", "src/loans-old/a.ts", "src/loans/archive.ts"]
    {
        let reply = sandbox
            .show_write(path, "changed\n")
            .is("deny")
            .says(&format!("scope-exceeded:{path}"));
        assert_eq!(reply.says("firegate scope-widen").reason.lines().count(), 2);
    }
}

#[test]
fn nothing_is_approved_without_a_fire() {
    let sandbox = Sandbox::new();
    sandbox.show_write("src/loans/renew.ts", "changed\n").is("pass");
    sandbox.show_write("/tmp/scratch.txt", "changed\n").is("pass");
    read(&sandbox, "README.md").is("pass");
}

#[test]
fn no_scope_widens_the_ceiling() {
    let sandbox = Sandbox::new();
    for (arming, on_working_rule) in
        [(":", "ask"), ("firegate scope-arm LIB-7 --path '**'", "deny")]
    {
        sandbox.sh(arming);
        sandbox.show_write("src/AGENTS.md", "x").is(on_working_rule).says("agent-instructions");
        sandbox
            .show_write(".github/workflows/new.yml", "x")
            .is(on_working_rule)
            .says("ci-workflows");
        for (path, rule) in [
            (".env.local", "secret-file"),
            ("{home}/.ssh/config", "secret-folder"),
            (".firegate.toml", "firegate-files"),
            (".git/firegate/fires/main/fire.json", "firegate-files"),
            (".git/hooks/pre-push", "git-directory"),
            ("{home}/.claude/settings.json", "host-settings"),
            ("{home}/.zshrc", "shell-startup"),
            ("package-lock.json", "lock-file"),
            ("dist/bundle.js", "generated-output"),
        ] {
            sandbox.show_write(path, "changed\n").is("deny").says(rule);
        }
        sandbox.show_write(".firegate/issues/LIB-7.md", "changed\n").is("ask");
        read(&sandbox, ".env").is("deny");
        assert_ne!(read(&sandbox, ".env.example").verdict, "deny");
    }
    // A build directory that git tracks is source.
    sandbox.sh("mkdir build
         echo x > build/plan.sh
         git add -f build
         git commit -qm Build");
    sandbox.show_write("build/plan.sh", "changed\n").is("allow");
}

#[test]
fn an_issues_text_is_a_persons_decision_under_any_scope() {
    Sandbox::armed()
        .show_write(".firegate/issues/LIB-7.md", "changed\n")
        .is("ask")
        .says("issue-text");
}

#[test]
fn a_write_to_the_root_itself_names_it() {
    Sandbox::armed()
        .show_bash("cp -r /tmp/not-there/. .")
        .is("deny")
        .says("scope-exceeded:. - ")
        .says("Name the files");
}

#[test]
fn the_walks_of_one_call_share_a_limit() {
    let sandbox = Sandbox::armed();
    sandbox.sh("mkdir many && touch many/{1..4100}");
    let explain =
        "firegate explain --command 'for i in {1..100}; do chmod -R u+w many; done' >~/out || true";
    sandbox.sh(&format!("{explain}; grep -q '400000 entries' ~/out"));
}

#[test]
fn added_secrets_are_stopped_and_never_shown() {
    let sandbox = Sandbox::armed();
    let token = ["ghp", "_Zq3Lm8Rt5Vx1Nb7Kc4Hd9Jf2Gs6Wy0Pa3Ue8"].concat();
    let replies = [
        sandbox
            .show_write("src/loans/api.ts", &format!("// client\nconst token = '{token}'\n"))
            .says("api.ts:2"),
        edit(&sandbox, "src/loans/due.ts", "14", &format!("'{token}'")),
        sandbox.show_bash(&format!("echo 'key={token}' >> docs/loans.md")),
    ];
    for reply in replies {
        assert!(!reply.is("deny").says("provider-token").reason.contains(&token));
    }
    let reply = sandbox
        .show_bash(&format!("git push --force https://{token}@example.com/x.git {token}"))
        .is("deny");
    assert!(!reply.reason.contains(&token), "{}", reply.reason);
    sandbox.show_bash(&format!("deploy {token}")).is("pass");
    assert!(!sandbox.read(".git/firegate/log.jsonl").contains(&token));

    // A line that was there already is not added.
    sandbox.write("src/loans/old.ts", format!("const token = '{token}'\nconst days = 1\n"));
    edit(&sandbox, "src/loans/old.ts", "days = 1", "days = 2").is("allow");
}

#[test]
fn conflict_markers_bind_only_a_fire() {
    let sandbox = Sandbox::new();
    sandbox.show_write("docs/loans.md", "<<<<<<< HEAD\r\n").is("pass");
    sandbox.arm();
    sandbox.show_write("docs/loans.md", "<<<<<<< HEAD\r\n").is("deny").says("conflict-marker");
    sandbox.show_write("docs/loans.md", "Loans\n=======\n").is("allow");
}

#[test]
fn a_halt_stops_writes_but_not_reading_or_cleanup() {
    let sandbox = Sandbox::armed();
    sandbox.write(".firegate-halt", "");
    sandbox.show_write("src/loans/renew.ts", "changed\n").is("deny").says("halt");
    for command in ["npm test", "rm .firegate-halt", "git push", "node tools/x.js"] {
        sandbox.show_bash(command).is("deny").says("halt");
    }
    for command in ["git status 2>/dev/null", "firegate cleanup LIB-7"] {
        sandbox.show_bash(command).is("allow");
    }
}

#[test]
fn an_unattended_fire_denies_what_would_ask() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate scope-arm LIB-7 --path src/ --unattended");
    sandbox.show_bash("rm -rf \"$TARGET\"").is("deny").says("delete-unresolved");
}
