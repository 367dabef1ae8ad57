//! Running the git program.

use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::process::{Child, Command, Output, Stdio};
use std::thread;

use anyhow::{Context, anyhow, bail};
use bstr::ByteSlice;

use super::Layout;

/// What git exports to a hook to name its repository. A command for another work tree must not
/// inherit it.
const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// One git command, run at the root of a work tree: `layout.git().args(["fetch",
/// "origin"]).text()`.
#[must_use]
pub(super) struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

/// A git command that has been started.
pub(super) struct Running {
    git: Git,
    child: Child,
}

impl Layout {
    pub(super) fn git(&self) -> Git {
        let mut command = Command::new("git");
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        if self.root == self.git_dir {
            command.env("GIT_DIR", &self.git_dir);
        } else if !self.root.join(".git").exists() {
            command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root);
        }
        // Without optional locks, a command that only reads leaves the index alone.
        command.current_dir(&self.root).env("GIT_OPTIONAL_LOCKS", "0");
        Git { command, input: None }
    }
}

impl Git {
    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// Runs it. Any exit code is an answer; only failing to start is an error.
    pub fn output(self) -> anyhow::Result<Output> {
        self.start()?.wait().map(|(_, output)| output)
    }

    /// Its stdout. Failure is an error that quotes git.
    pub fn bytes(self) -> anyhow::Result<Vec<u8>> {
        self.start()?.bytes()
    }

    /// Its stdout as text, without the last line's end.
    pub fn text(self) -> anyhow::Result<String> {
        Ok(as_text(&self.bytes()?))
    }

    pub fn run(self) -> anyhow::Result<()> {
        self.bytes().map(drop)
    }

    /// For commands that say "no" by exit code 1: `None` then, else as [`Self::text`].
    pub fn answer(self) -> anyhow::Result<Option<String>> {
        let (git, output) = self.start()?.wait()?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        git.checked(output).map(|stdout| Some(as_text(&stdout)))
    }

    pub(super) fn start(mut self) -> anyhow::Result<Running> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let started =
            self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child = started.map_err(|error| {
            match self.command.get_current_dir().filter(|dir| !dir.is_dir()) {
                Some(dir) => anyhow!("cannot run git in {}: the directory is gone", dir.display()),
                None if error.kind() == ErrorKind::NotFound => {
                    anyhow!("cannot find git: install it, or add it to PATH")
                }
                None => anyhow!("cannot run git: {error}"),
            }
        })?;
        Ok(Running { git: self, child })
    }

    fn checked(&self, output: Output) -> anyhow::Result<Vec<u8>> {
        if output.status.success() {
            return Ok(output.stdout);
        }
        // Only the subcommand is named: an argument may be a URL with a password in it.
        let mut words = self.command.get_args().map(OsStr::to_string_lossy);
        let subcommand =
            words.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default();
        let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        bail!("`git {subcommand}` failed ({}): {}", output.status, as_text(said))
    }
}

impl Running {
    pub(super) fn bytes(self) -> anyhow::Result<Vec<u8>> {
        let (git, output) = self.wait()?;
        git.checked(output)
    }

    fn wait(self) -> anyhow::Result<(Git, Output)> {
        let Self { mut git, mut child } = self;
        let output = thread::scope(|threads| {
            if let Some((mut pipe, input)) = child.stdin.take().zip(git.input.take()) {
                // If git stops reading, its exit code says why.
                threads.spawn(move || pipe.write_all(&input).ok());
            }
            child.wait_with_output()
        });
        Ok((git, output.context("cannot read git's output")?))
    }
}

fn as_text(bytes: &[u8]) -> String {
    bytes.to_str_lossy().trim_end_matches(['\n', '\r']).to_owned()
}
