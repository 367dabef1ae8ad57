//! A sealed home directory with a small repository, and ways to run things in it.
#![allow(dead_code)]

mod cases;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

#[allow(unused_imports)]
pub use cases::check_cases;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_firegate");
/// A process that hangs fails its test, and does not hold up the rest.
const GIVE_UP_AFTER: Duration = Duration::from_secs(300);
pub const ISSUE: &str = "LIB-7";
pub const BRANCH: &str = "feat/lib-7-renewals";
pub const DESCRIPTION: &str = "Loans cannot be renewed.

## Scope
- `src/loans/`
- `src/text/slug.ts`
- `docs/loans.md`

## Out of scope
- `src/loans/archive.ts`
";

const FILES: &[(&str, &str)] = &[
    ("src/loans/renew.ts", "export const limit = 1\n"),
    ("src/loans/due.ts", "export const days = 14\n"),
    ("src/loans/archive.ts", "export const years = 5\n"),
    ("src/loans/index.ts", "export * from './renew'\n"),
    ("src/text/slug.ts", "export const separator = '-'\n"),
    ("src/text/wrap.ts", "export const width = 80\n"),
    ("src/text/index.ts", "export * from './wrap'\n"),
    ("src/fines/rate.ts", "export const cents = 20\n"),
    ("src/fines/index.ts", "export * from './rate'\n"),
    ("tests/loans/renew.test.ts", "test('renews', () => {})\n"),
    ("tests/text/slug.test.ts", "test('slugs', () => {})\n"),
    ("tests/fines/rate.test.ts", "test('fines', () => {})\n"),
    ("docs/loans.md", "# Loans\n"),
    ("docs/fines.md", "# Fines\n"),
    ("tools/seed.sh", "#!/bin/sh\necho seeded\n"),
    ("package.json", "{\"name\": \"library\", \"scripts\": {\"test\": \"echo tested\"}}\n"),
    ("package-lock.json", "{\"name\": \"library\"}\n"),
    ("Makefile", "test:\n\techo tested\n"),
    ("README.md", "# Library\n"),
    ("CLAUDE.md", "Be brief.\n"),
    (".github/workflows/test.yml", "on: push\n"),
    (".gitignore", ".env\n*.log\nbuild/\ndist/\nnode_modules/\ntarget/\n"),
    (".env", "MODE=test\n"),
    (".env.example", "MODE=\n"),
    ("dist/bundle.js", "// built\n"),
    ("node_modules/pad/index.js", "// installed\n"),
];

/// A script whose Latin-1 `é` is plain ASCII on macOS, where a file's name must be UTF-8.
pub fn storable(script: &str) -> String {
    if cfg!(target_os = "macos") { script.replace(r"\xe9", "e") } else { script.to_owned() }
}

/// `home/library` is a clone of the bare repository `$ORIGIN`; `~/issue.md` holds [`DESCRIPTION`].
pub struct Sandbox {
    _dir: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub repo: PathBuf,
}

/// How a process ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The pre-tool hook's answer.
#[derive(Debug)]
pub struct Reply {
    /// `allow`, `pass`, `ask` or `deny`.
    pub verdict: String,
    pub reason: String,
}

impl Sandbox {
    /// A home directory and an empty `library` folder, with no repository.
    pub fn empty() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let sandbox =
            Self { _dir: dir, home: root.join("home"), repo: root.join("home/library"), root };
        fs::create_dir_all(&sandbox.repo).unwrap();
        fs::create_dir(sandbox.root.join("tmp")).unwrap();
        sandbox.write(
            "../.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        );
        sandbox.write("../issue.md", DESCRIPTION);
        sandbox
    }

    /// On `main`, which is pushed. `src/loans/fines-link` is a link to `../fines`.
    pub fn on_main() -> Self {
        let sandbox = Self::empty();
        for (path, content) in FILES {
            sandbox.write(path, content);
        }
        sandbox.sh(r#"ln -s ../fines src/loans/fines-link
               git init -q --template= --bare "$ORIGIN"
               git init -q
               git add -A
               git commit -qm Start
               git remote add origin "$ORIGIN"
               git push -qu origin main"#);
        sandbox
    }

    /// On [`BRANCH`], which has an upstream and one unpushed commit in scope. No fire, no hooks.
    pub fn new() -> Self {
        let sandbox = Self::on_main();
        sandbox.sh(&format!(
            "git switch -qc {BRANCH}; git push -qu origin {BRANCH}
             echo '// twice' >> src/loans/renew.ts; git commit -qam 'Renew twice'"
        ));
        sandbox
    }

    /// As [`Self::new`], with [`ISSUE`] armed.
    pub fn armed() -> Self {
        let sandbox = Self::new();
        sandbox.arm();
        sandbox
    }

    pub fn arm(&self) -> Ran {
        self.sh(&format!("firegate scope-arm {ISSUE} --from-description ~/issue.md"))
    }

    /// Writes a file relative to the repository, making its directories.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Fills in `{repo}` and `{home}`.
    pub fn fill(&self, text: &str) -> String {
        text.replace("{repo}", self.repo.to_str().unwrap())
            .replace("{home}", self.home.to_str().unwrap())
    }

    /// A process in the repository with a sealed environment and `firegate` on its path.
    pub fn command(&self, program: &str) -> Command {
        let bin_dir = Path::new(BINARY).parent().unwrap();
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear();
        command.env("PATH", format!("{}:{}", bin_dir.display(), std::env::var("PATH").unwrap()));
        command.env("HOME", &self.home).env("TMPDIR", self.root.join("tmp"));
        command
            .env("ORIGIN", self.root.join("origin.git"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("LANG", "C.UTF-8");
        command
    }

    /// Runs a bash script that stops at its first failure, and reports how it ended.
    pub fn run(&self, script: &str) -> Ran {
        Ran::of(self.command("bash").args(["-euc", script]), b"")
    }

    /// Runs a bash script that must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Ran {
        self.run(script).exits(0)
    }

    /// A Claude Code payload for an event in the directory `cwd`, relative to the repository.
    pub fn payload(&self, event: &str, cwd: &str, tool: &str, input: Value) -> Value {
        json!({
            "session_id": "test", "transcript_path": self.home.join("transcript.jsonl"),
            "permission_mode": "default",
            "cwd": self.repo.join(cwd), "hook_event_name": event, "tool_name": tool,
            "tool_input": input,
        })
    }

    pub fn hook(&self, host: &str, payload: &Value) -> Ran {
        Ran::of(self.command(BINARY).args(["hook", host]), payload.to_string().as_bytes())
    }

    /// Shows a tool call to the pre-tool hook. Nothing is run.
    pub fn call_in(&self, cwd: &str, tool: &str, input: Value) -> Reply {
        Reply::of(self.hook("claude", &self.payload("PreToolUse", cwd, tool, input)))
    }

    /// Plays one whole call of `session`: the pre-tool hook, the harmless `command` itself unless
    /// that stops it, and the post-tool hook. The reason is followed by what the agent hears
    /// afterwards.
    pub fn agent_runs_as(&self, session: &str, command: &str) -> Reply {
        let event = |name| {
            let mut payload =
                self.payload(name, "", "Bash", json!({"command": self.fill(command)}));
            payload["session_id"] = session.into();
            self.hook("claude", &payload)
        };
        let mut reply = Reply::of(event("PreToolUse"));
        if matches!(reply.verdict.as_str(), "allow" | "pass") {
            self.run(&self.fill(command));
            reply.reason += &Reply::of(event("PostToolUse")).reason;
        }
        reply
    }

    pub fn agent_runs(&self, command: &str) -> Reply {
        self.agent_runs_as("test", command)
    }

    /// Runs a script as a person would, clearly apart in time from any call.
    pub fn person_runs(&self, script: &str) -> Ran {
        self.sh(&format!("sleep 0.02\n{script}\nsleep 0.02"))
    }

    /// Shows a command to the pre-tool hook. It is not run.
    pub fn show_bash(&self, command: &str) -> Reply {
        self.call_in("", "Bash", json!({"command": self.fill(command)}))
    }

    /// Shows a `Write` of a path relative to the repository to the pre-tool hook.
    pub fn show_write(&self, path: &str, content: &str) -> Reply {
        self.call_in(
            "",
            "Write",
            json!({"file_path": self.repo.join(self.fill(path)), "content": content}),
        )
    }
}

impl Ran {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let command = std::mem::replace(command, Command::new("false"));
        let mut command = assert_cmd::Command::from_std(command);
        let output = command.write_stdin(stdin).timeout(GIVE_UP_AFTER).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// `text` is on stdout.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}\n{self}");
        self
    }

    /// `text` is on stderr.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}\n{self}");
        self
    }

    /// `text` is on neither stream.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(!is_said, "holds {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "exit {}", self.code)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                writeln!(f, "----- {name}\n{}", text.trim_end())?;
            }
        }
        Ok(())
    }
}

impl Reply {
    pub fn of(ran: Ran) -> Self {
        if ran.code == 2 {
            return Reply { verdict: "deny".into(), reason: ran.stderr };
        }
        let ran = ran.exits(0);
        let reply = if ran.stdout.trim().is_empty() {
            Value::Null
        } else {
            ran.json()["hookSpecificOutput"].take()
        };
        let field = |name: &str| reply[name].as_str().map(str::to_owned);
        Reply {
            verdict: field("permissionDecision").unwrap_or("pass".into()),
            reason: [field("permissionDecisionReason"), field("additionalContext")]
                .into_iter()
                .flatten()
                .collect(),
        }
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.reason.contains(text), "holds {text:?}: {}", self.reason);
        self
    }

    #[track_caller]
    pub fn is(self, verdict: &str) -> Self {
        assert_eq!(self.verdict, verdict, "{}", self.reason);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.reason.contains(text), "lacks {text:?}: {}", self.reason);
        self
    }
}
