//! Paths are judged where they really land.

use serde_json::json;

use super::read;
use crate::support::{BINARY, Ran, Sandbox};

#[test]
fn links_and_dots_are_resolved() {
    let sandbox = Sandbox::armed();
    sandbox.sh("ln -s ../fines/new.ts src/loans/dangling
         ln -s ../../.env src/loans/settings
         ln -s library ../alias");
    for path in [
        "src/loans/fines-link/rate.ts",
        "src/loans/../fines/rate.ts",
        "src/loans/fines-link/../fines/rate.ts",
    ] {
        sandbox.show_write(path, "x").is("deny").says("scope-exceeded:src/fines/rate.ts");
    }
    sandbox
        .show_write("src/loans/dangling", "x")
        .is("deny")
        .says("scope-exceeded:src/fines/new.ts");
    sandbox.show_write("../alias/src/loans/due.ts", "x").is("allow");
    read(&sandbox, "src/loans/settings").is("deny").says("secret-file");
    sandbox.show_bash("rm src/loans/fines-link").is("allow");
    sandbox.show_bash("rm -r src/loans/fines-link/").is("deny");
}

#[test]
fn a_guarded_name_stays_guarded_when_it_is_a_link() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir ~/vault
         ln -s vault ~/.ssh
         ln -s docs/loans.md AGENTS.md
         ln -s ~/vault/app .env.local");
    read(&sandbox, "{home}/.ssh/config").is("deny");
    read(&sandbox, ".env.local").is("deny");
    sandbox.show_write("AGENTS.md", "x").is("ask").says("agent-instructions");
}

#[test]
fn only_scratch_places_are_open_outside_the_scope() {
    let sandbox = Sandbox::armed();
    for path in [
        "debug.log",
        "target/out.txt",
        "/tmp/note.txt",
        "../../tmp/demo/CLAUDE.md",
        "{home}/.claude/plans/a.md",
    ] {
        sandbox.show_write(path, "x").is("allow");
    }
    sandbox.show_write("{home}/notes.txt", "x").is("deny").says("scope-exceeded");
    sandbox.sh("echo x > kept.log
         git add -f kept.log
         git commit -qm Log
         git init -q \"$TMPDIR/demo\"");
    sandbox.show_write("kept.log", "y").is("deny");
    sandbox.show_bash("rm -rf \"$TMPDIR/demo\"").is("allow");
    sandbox.show_bash("echo done | tee /proc/self/fd/2 /dev/fd/3").is("allow");
    sandbox.show_bash("rm -rf /tmp").is("deny");
}

#[test]
fn a_recursive_delete_covers_what_the_directory_holds() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p src/loans/old/node_modules/x
         touch src/loans/old/a.ts src/loans/old/node_modules/x/test.pem
         git add -A
         git commit -qm Old");
    sandbox.arm();
    sandbox.show_bash("rm -r src/loans/old node_modules build .pytest_cache").is("allow");
    sandbox.show_bash("rm -r src/loans").is("deny").says("src/loans/archive.ts");
    sandbox.write("src/loans/old/.env", "KEY=1");
    sandbox.show_bash("rm -r src/loans/old").is("deny").says("secret-file");
}

#[test]
fn another_work_tree_must_satisfy_both_fires() {
    let sandbox = Sandbox::armed();
    sandbox.sh("git worktree add -q -b side ../side");
    sandbox.show_write("../side/src/fines/rate.ts", "x").is("deny");
    sandbox.show_write("../side/src/loans/due.ts", "x").is("allow");
    sandbox.sh("cd ../side; firegate scope-arm LIB-8 --path src/fines/");
    sandbox.show_write("../side/src/fines/rate.ts", "x").is("deny").says("LIB-7");
    sandbox.show_write("../side/src/loans/due.ts", "x").is("deny").says("LIB-8");
}

#[test]
fn the_target_brings_its_fire_to_a_session_elsewhere() {
    let sandbox = Sandbox::armed();
    let write = |path: &str| {
        sandbox.call_in(
            "..",
            "Write",
            json!({"file_path": sandbox.repo.join(path), "content": "x"}),
        )
    };
    write("src/fines/rate.ts").is("deny");
    write("src/loans/due.ts").is("allow");
    write("../notes.txt").is("pass");
    write("../.firegate.toml").is("deny");
}

#[test]
fn the_fire_follows_the_agent_into_a_nested_work_tree() {
    let sandbox = Sandbox::armed();
    sandbox.sh("git worktree add -q -b nested .claude/worktrees/nested");
    let input = json!({
        "file_path": sandbox.repo.join(".claude/worktrees/nested/src/fines/rate.ts"), "content": "x"
    });
    let payload =
        sandbox.payload("PreToolUse", ".claude/worktrees/nested", "Write", input).to_string();
    let mut hook = sandbox.command(BINARY);
    hook.args(["hook", "claude"]).env("CLAUDE_PROJECT_DIR", &sandbox.repo);
    Ran::of(&mut hook, payload.as_bytes()).says("scope-exceeded:src/fines/rate.ts");
}

#[test]
fn case_counts_only_where_the_file_system_counts_it() {
    let sandbox = Sandbox::armed();
    sandbox.sh("git config core.ignoreCase false");
    sandbox.show_write("src/loans/ARCHIVE.ts", "x").is("allow");
    sandbox.show_write("Docs/Loans.md", "x").is("deny");
    sandbox.sh("git config core.ignoreCase true");
    sandbox.show_write("src/loans/ARCHIVE.ts", "x").is("deny");
    sandbox.show_write("Docs/Loans.md", "x").is("allow");
    sandbox.show_write("src/loans/claude.MD", "x").is("deny").says("agent-instructions");
}
