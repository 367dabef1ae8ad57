//! What is timed, and against what.

use crate::fixtures::{Repo, SMALL, Size, binary, peer, source};
use crate::timing::{Group, Job};
use crate::{confined, growth, scopes, sessions, subcommands};

type Section = (&'static str, fn() -> Vec<Group>);

pub const SECTIONS: [Section; 12] = [
    ("Pre-tool decisions", pre_tool),
    ("Pre-tool decisions in each host", hosts),
    ("Pre-tool decisions on large inputs", large_inputs),
    ("After a tool call", post_tool),
    ("Sessions", sessions::groups),
    ("Growth", growth::groups),
    ("diff-verify", diff_verify),
    ("Git hooks", git_hooks),
    ("Reading and comparing scopes", scopes::groups),
    ("Confined commands", confined::groups),
    ("Peers", peers),
    ("Other subcommands", subcommands::groups),
];

const COMPOUND: &str =
    "cd src && sed -i 's/a/b/' d0/f2.ts && npm test 2>&1 | tail -20 && git status --short";
const CLOSING: &str = "git add -A && git commit -m \"$(cat <<'EOF'\nRenew twice\n\nIt's \
                       needed.\nEOF\n)\" && git push -u origin HEAD";
const BY_NAME: &str = "git add src/d0/f2.ts docs/guide.md && git commit -m 'Renew twice'";
pub const ALLOW: &str = "\"allow\"";

pub fn small() -> Repo {
    Repo::armed("small", SMALL, "")
}

pub fn large() -> Repo {
    Repo::armed("large", Size { files: 100_000, commits: 4, changed: 5 }, "")
}

pub fn firegate(name: &str, repo: &Repo, arguments: &str, expected: &str) -> Job {
    let binary = binary();
    Job::new(
        name,
        repo,
        &[binary.as_str()].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>(),
        expected,
    )
}

pub fn program(repo: &Repo, command: &str) -> Job {
    Job::new(&format!("`{command}`"), repo, &command.split(' ').collect::<Vec<_>>(), "")
}

pub fn against_nothing(jobs: Vec<Job>) -> Group {
    Group { baseline: program(&small(), "/bin/true"), jobs }
}

/// Rust's `{:?}` of plain ASCII text is JSON too.
pub fn payload(repo: &Repo, event: &str, tool: &str, input: &str) -> String {
    let cwd = &repo.root;
    let transcript = repo.home().join(".claude/projects/bench/session.jsonl");
    format!(
        r#"{{"session_id":"bench","transcript_path":{transcript:?},"cwd":{cwd:?},
        "permission_mode":"default","hook_event_name":"{event}",
        "tool_name":"{tool}","tool_input":{input},"tool_use_id":"toolu_1"}}"#
    )
}

pub fn bash_payload(repo: &Repo, event: &str, command: &str) -> String {
    payload(repo, event, "Bash", &format!(r#"{{"command":{command:?}}}"#))
}

pub fn bash(name: &str, repo: &Repo, command: &str, expected: &str) -> Job {
    firegate(name, repo, "hook claude", expected).stdin(&bash_payload(repo, "PreToolUse", command))
}

pub fn write(name: &str, repo: &Repo, path: &str, lines: usize, expected: &str) -> Job {
    let input =
        format!(r#"{{"file_path":{:?},"content":{:?}}}"#, repo.root.join(path), source(1, lines));
    firegate(name, repo, "hook claude", expected).stdin(&payload(
        repo,
        "PreToolUse",
        "Write",
        &input,
    ))
}

fn pre_tool() -> Vec<Group> {
    let jobs =
        [(small(), "50 files"), (large(), "100,000 files")].into_iter().flat_map(|(repo, size)| {
            [
                write(&format!("write in scope, {size}"), &repo, "src/d0/f2.ts", 30, ALLOW),
                write(
                    &format!("write out of scope, {size}"),
                    &repo,
                    "lib/other.ts",
                    30,
                    "scope-exceeded",
                ),
                write(
                    &format!("write to a mirrored test, {size}"),
                    &repo,
                    "tests/d0/f2.test.ts",
                    30,
                    ALLOW,
                ),
                bash(&format!("compound command, {size}"), &repo, COMPOUND, ALLOW),
                bash(&format!("`rg` in one folder, {size}"), &repo, "rg -n renew src/d0", ALLOW),
                bash(&format!("add by name and commit, {size}"), &repo, BY_NAME, ALLOW),
                bash(&format!("reading a secret, {size}"), &repo, "cat .env", "secret-file"),
                bash(&format!("add, commit and push, {size}"), &repo, CLOSING, ALLOW),
            ]
        });
    let scripts = r#"echo '{"scripts": {"test": "npm run lint && jest", "lint": "eslint ."}}' \
        > package.json"#;
    let repo = Repo::armed("scripts", SMALL, scripts);
    let python = "python3 -c \"import json; print(json.load(open('.env'))['port'])\"";
    let elsewhere = Repo::armed("elsewhere", SMALL, "");
    elsewhere.sh("git switch -qC other");
    let looked_into = [
        write("write on another branch than the fire's", &elsewhere, "src/d0/f2.ts", 30, ALLOW),
        bash("an irreversible act", &repo, "npx prisma migrate reset", "database-wipe"),
        bash("a Python one-liner", &repo, python, "secret-file"),
        bash("a package script that starts another", &repo, "npm test", ALLOW),
    ];
    vec![against_nothing(jobs.chain(looked_into).collect())]
}

fn hosts() -> Vec<Group> {
    let repo = small();
    let cwd = &repo.root;
    let command = "npm test && echo done >> lib/other.ts";
    let input = format!(r#"{{"command":{command:?}}}"#);
    let payloads = [
        ("claude", bash_payload(&repo, "PreToolUse", command)),
        ("codex", bash_payload(&repo, "PreToolUse", command)),
        ("gemini", payload(&repo, "BeforeTool", "run_shell_command", &input)),
        (
            "copilot",
            format!(
                r#"{{"sessionId":"bench","timestamp":1,"cwd":{cwd:?},
                "toolName":"bash","toolArgs":{input}}}"#
            ),
        ),
        (
            "cursor",
            payload(&repo, "preToolUse", "Shell", &input).replacen(
                '{',
                r#"{"cursor_version":"2","#,
                1,
            ),
        ),
        (
            "opencode",
            format!(
                r#"{{"event":"tool.execute.before","directory":{cwd:?},
                "input":{{"tool":"bash"}},"output":{{"args":{input}}}}}"#
            ),
        ),
    ];
    let job = |(host, payload): (&str, String)| {
        firegate(host, &repo, &format!("hook {host}"), "scope-exceeded").stdin(&payload)
    };
    vec![against_nothing(payloads.map(job).into())]
}

fn large_inputs() -> Vec<Group> {
    let entries = r"{ echo '## Scope'; for n in $(seq 1000); do echo - packages/p$n/src/; done
        echo - src/; } > ~/issue.md";
    let rules = r#"for n in $(seq 66); do
        printf '[[rule]]\nid = "c%s"\ncommand = "tool%s apply"\n' $n $n
        printf '[[rule]]\nid = "p%s"\npaths = ["infra%s/**"]\n' $n $n
        printf '[[rule]]\nid = "a%s"\nadded = "forbidden%s[(]"\n' $n $n
    done > .firegate.toml"#;
    let scope = Repo::armed("entries", SMALL, entries);
    let policy = Repo::armed("rules", SMALL, rules);
    let repo = small();
    let long_python = format!(
        "python3 <<'EOF'\n{}print(open('.env').read())\nEOF",
        "total = sum(len(line) for line in rows[1:]) + 1\n".repeat(2_100)
    );
    let here_document = format!("cat > src/big.ts <<'EOF'\n{}EOF", source(1, 15_000));
    vec![
        against_nothing(vec![
            write("write, 1,000 scope entries", &scope, "src/d0/f2.ts", 30, ALLOW),
            write("write, 200 own rules", &policy, "src/d0/f2.ts", 30, ALLOW),
            bash("compound command, 200 own rules", &policy, COMPOUND, ALLOW),
            write("write, 100 live fires", &crowded(), "src/d0/f2.ts", 30, ALLOW),
        ]),
        against_nothing(vec![
            write("write of 5 MB", &repo, "src/big.ts", 75_000, ALLOW),
            bash("here-document of 1 MB", &repo, &here_document, ALLOW),
            bash("chain of 500 commands", &repo, &["cat src/d0/f2.ts"; 500].join(" && "), ALLOW),
            bash("inline Python of 100 KB", &repo, &long_python, "secret-file"),
            bash("`rm -r` of 50 files", &large(), "rm -r src/d7", ALLOW),
        ]),
        search(&repo, "50"),
        search(&large(), "100,000"),
    ]
}

/// Looking for the secrets that a search would meet, against the search itself.
fn search(repo: &Repo, files: &str) -> Group {
    let command = "grep -rc --exclude-dir=.git step .";
    let name = format!("before a search of {files} files");
    Group {
        baseline: program(repo, command),
        jobs: vec![bash(&name, repo, "grep -rn renew .", ALLOW)],
    }
}

pub fn crowded() -> Repo {
    let fires = "for n in $(seq 2 100); do git worktree add -q -b fire-$n ~/tree-$n main
                 (cd ~/tree-$n; firegate scope-arm BENCH-$n --path packages/p$n/); done";
    Repo::armed("crowded", SMALL, fires)
}

fn post_tool() -> Vec<Group> {
    let medium = Repo::armed("medium", Size { files: 5_000, commits: 4, changed: 5 }, "");
    let after = |name: &str, repo: &Repo, command: &str| {
        firegate(name, repo, "hook claude", "").stdin(&bash_payload(repo, "PostToolUse", command))
    };
    let sizes =
        [(small(), "50"), (medium, "5,000"), (large(), "100,000")].map(|(repo, files)| Group {
            baseline: program(&repo, "git status --porcelain"),
            jobs: vec![after(&format!("after a script, {files} files"), &repo, "node generate.js")],
        });
    let mut quick = vec![after("after a command that only reads", &large(), "git log | head")];
    for (repo, size) in [(small(), "50 files"), (large(), "100,000 files")] {
        for (what, path) in
            [("an edit", "src/d0/f2.ts"), ("an edit to a test", "tests/d0/f3.test.ts")]
        {
            let input = format!(r#"{{"file_path":{:?},"content":"x"}}"#, repo.root.join(path));
            let start = payload(&repo, "PreToolUse", "Write", &input);
            let job = firegate(&format!("after {what}, {size}"), &repo, "hook claude", "");
            let job = job.stdin(&payload(&repo, "PostToolUse", "Write", &input));
            quick.push(job.after(&format!("firegate hook claude <<'END'\n{start}\nEND")));
        }
    }
    sizes.into_iter().chain([against_nothing(quick)]).collect()
}

fn long_branch() -> Repo {
    Repo::armed("long", Size { files: 5_000, commits: 5_000, changed: 1 }, "")
}

fn diff_verify() -> Vec<Group> {
    let wide = Repo::armed("wide", Size { files: 100_000, commits: 1, changed: 10_000 }, "");
    let cases = [
        (small(), "5 of 50 files"),
        (large(), "20 of 100,000 files"),
        (wide, "10,000 of 100,000 files"),
        (long_branch(), "5,000 commits"),
    ];
    let group = |(repo, name): (Repo, &str)| Group {
        baseline: program(&repo, "git diff -U0 --no-renames main...work"),
        jobs: vec![firegate(name, &repo, "diff-verify", "\"ok\"")],
    };
    cases.map(group).into()
}

fn git_hooks() -> Vec<Group> {
    let push = |name: &str, repo: &Repo| {
        let line = format!(
            "refs/heads/work {} refs/heads/work {}\n",
            repo.sh("git rev-parse work"),
            "0".repeat(40)
        );
        let jobs = vec![firegate(name, repo, "hook pre-push origin url", "").stdin(&line)];
        Group { baseline: program(repo, "git log -p -U0 --no-renames main..work"), jobs }
    };
    let commit = |name: &str, repo: &Repo| Group {
        baseline: program(repo, "git diff --cached"),
        jobs: vec![firegate(name, repo, "hook pre-commit", "")],
    };
    vec![
        commit("pre-commit, 50 files", &small()),
        commit("pre-commit, 100,000 files", &large()),
        push("pre-push, 1 commit", &small()),
        push("pre-push, 5,000 commits", &long_branch()),
    ]
}

/// Each ratio is the peer's time over firegate's.
fn peers() -> Vec<Group> {
    let set_up = r#"printf 'repos:\n- repo: local\n  hooks:\n%s\n' \
          '  - {id: nothing, name: nothing, entry: "true", language: system}' \
          > .pre-commit-config.yaml
        printf 'pre-commit:\n  jobs:\n  - run: "true"\n' > lefthook.yml
        git add -A; git commit -qm Peers; git update-ref refs/remotes/origin/main HEAD
        git branch -f main HEAD; firegate init --yes"#;
    let repo = Repo::armed("peers", SMALL, set_up);
    repo.sh("date > src/d0/f2.ts; git add src");
    let job = |name: &str, path: &str, arguments: &str| {
        let program = peer(path)?;
        Some(Job::new(
            name,
            &repo,
            &[program.as_str()].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>(),
            "",
        ))
    };
    let lefthook = format!(
        "node_modules/lefthook-{}/bin/lefthook",
        if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux-x64" }
    );
    let guard = job("cc-safety-net", "node_modules/.bin/cc-safety-net", "hook --claude-code");
    let managers = [
        job("prek, one no-op hook", "bin/prek", "run"),
        job("lefthook, one no-op job", &lefthook, "run pre-commit --no-auto-install"),
    ];
    vec![
        Group {
            baseline: bash("firegate, compound command", &repo, COMPOUND, ALLOW),
            jobs: guard
                .map(|job| job.stdin(&bash_payload(&repo, "PreToolUse", COMPOUND)))
                .into_iter()
                .collect(),
        },
        Group {
            baseline: Job::new(
                "firegate's installed pre-commit hook",
                &repo,
                &[&format!("{}/.git/hooks/pre-commit", repo.root.display())],
                "",
            ),
            jobs: managers.into_iter().flatten().collect(),
        },
    ]
}
