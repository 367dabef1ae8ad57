//! The repositories that are timed. Each is built once and kept under `target/`.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FILES_PER_DIR: usize = 50;
const ISSUE: &str = "## Scope\n- `src/`\n- `docs/guide.md`\n\n## Out of scope\n- `src/d0/f1.ts`\n";

pub fn binary() -> String {
    env::var("FIREGATE_BENCH_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_firegate").into())
}

pub fn peer(path: &str) -> Option<String> {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers").join(path);
    file.exists().then(|| file.display().to_string())
}

/// A work tree inside a home directory of its own.
#[derive(Clone)]
pub struct Repo {
    pub root: PathBuf,
}

/// How much history a repository has.
#[derive(Clone, Copy)]
pub struct Size {
    pub files: usize,
    /// The branch `work` has this many commits on top of `main`.
    pub commits: usize,
    /// Each changes this many files in scope.
    pub changed: usize,
}

pub const SMALL: Size = Size { files: 50, commits: 1, changed: 5 };

impl Repo {
    /// On `work` with a fire armed, after `before_arming` has run.
    pub fn armed(name: &str, size: Size, before_arming: &str) -> Self {
        let repo = Self {
            root: Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench").join(name).join("project"),
        };
        if !repo.home().join("built").exists() {
            let _ = fs::remove_dir_all(repo.home());
            fs::create_dir_all(&repo.root).unwrap();
            fs::write(
                repo.home().join(".gitconfig"),
                "[user]\nname = Dev\nemail = dev@example.com\n",
            )
            .unwrap();
            fs::write(repo.home().join("issue.md"), ISSUE).unwrap();
            fs::write(repo.home().join("history"), history(size)).unwrap();
            repo.sh("git init -q -b work
                 git fast-import --quiet < ~/history
                 rm ~/history
                 git checkout -q work
                 git remote add origin ~/origin.git
                 git update-ref refs/remotes/origin/main main
                 git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
                 git gc -q");
            // Files as new as the index are hashed on every status.
            repo.sh("sleep 1; git status >/dev/null");
            repo.sh(before_arming);
            repo.sh("firegate scope-arm BENCH-1 --from-description ~/issue.md; touch ~/built");
        }
        repo
    }

    pub fn home(&self) -> &Path {
        self.root.parent().unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(&binary()).parent().unwrap().display(),
            env::var("PATH").unwrap()
        );
        // Found here, so that the search is not timed.
        let found =
            env::split_paths(&path).map(|dir| dir.join(program)).find(|file| file.is_file());
        let mut command = Command::new(found.unwrap_or_else(|| program.into()));
        command.current_dir(&self.root).env_clear().env("PATH", path).env("HOME", self.home());
        command
    }

    /// Runs bash that must succeed, and gives its output.
    pub fn sh(&self, script: &str) -> String {
        let output = self.command("bash").args(["-euc", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

/// Source text of `lines` lines that differs with `seed`.
pub fn source(seed: usize, lines: usize) -> String {
    (0..lines).fold(String::new(), |mut text, line| {
        let _ = writeln!(
            text,
            "export function step{line}(order) {{ return total(order.items, {}) }}",
            seed * 31 + line
        );
        text
    })
}

/// A stream for `git fast-import`.
fn history(size: Size) -> String {
    let mut stream = String::new();
    let mut commit = |header: &str, files: &mut dyn Iterator<Item = (String, String)>| {
        stream += header;
        for (path, content) in files {
            let _ = write!(stream, "M 644 inline {path}\ndata {}\n{content}\n", content.len());
        }
    };
    let header = |branch: &str, time: usize| {
        format!(
            "commit refs/heads/{branch}\ncommitter Dev <dev@example.com> {} +0000\ndata 4\nWork\n",
            1_700_000_000 + time
        )
    };
    let path =
        |index: usize| format!("src/d{}/f{}.ts", index / FILES_PER_DIR, index % FILES_PER_DIR);
    let others = [
        ("lib/other.ts", "x\n"),
        ("tests/d0/f3.test.ts", "test('totals', () => {})\n"),
        ("docs/guide.md", "# Guide\n"),
        (".gitignore", "*.log\nnode_modules/\ndist/\n"),
    ];
    let sources = (0..size.files).map(|index| (path(index), source(index, 12)));
    commit(
        &header("main", 0),
        &mut sources.chain(others.map(|(path, content)| (path.into(), content.into()))),
    );
    let stride = ((size.files - 2) / (size.commits * size.changed)).max(1);
    for number in 0..size.commits {
        let from = if number == 0 { "from refs/heads/main\n" } else { "" };
        let changed = (0..size.changed)
            .map(|offset| 2 + (number * size.changed + offset) * stride % (size.files - 2));
        let mut changed =
            changed.map(|index| (path(index), source(index, 12) + &source(number, 1)));
        commit(&(header("work", number + 1) + from), &mut changed);
    }
    stream
}
