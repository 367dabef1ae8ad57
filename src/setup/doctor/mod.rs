//! `doctor`: proof that protection is live. It changes nothing, and no check waits on another's success.

mod hosts;
mod state;
mod switches;
pub(super) mod trust;

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use schemars::JsonSchema;
use serde::Serialize;

use super::plan::{Plan, mentions};
use super::{Installed, MARK, binary, git_hooks};
use crate::git::Layout;
use crate::store::RecordKind;

const RUN_INIT: &str = "run `firegate init`";
const FIND_BINARY: &str = "put firegate on the PATH, then run `firegate init`";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Worth knowing, but protection holds.
    Warn,
    Fail,
}

/// One thing that was looked at.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub status: Status,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Check {
    pub fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Ok, detail: detail.into(), fix: None }
    }

    pub fn warn(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warn, fix: Some(fix.into()), ..Self::ok(name, detail) }
    }

    pub fn fail(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Fail, ..Self::warn(name, detail, fix) }
    }

    /// An error's own words end with its repair, after the last colon. The system's and git's start with a capital.
    pub fn of_error(name: &str, error: &str) -> Self {
        let (detail, fix) = error
            .rsplit_once(": ")
            .filter(|(_, end)| end.starts_with(char::is_lowercase))
            .unwrap_or((error, "mend this, then run `firegate doctor` again"));
        Self::fail(name, detail, fix)
    }
}

pub fn examine(layout: &Layout, records: &[RecordKind]) -> Vec<Check> {
    let mut checks = vec![check_binary()];
    checks.extend(check_machine(layout));
    checks.extend(state::check_config(layout));
    checks.extend(state::check_state(layout, records));
    let mend_git = |error| vec![Check::of_error("git hooks", &format!("{error:#}"))];
    checks.extend(check_git_hooks(layout).unwrap_or_else(mend_git));
    checks.extend(hosts::check(layout, &Installed::load(layout).unwrap_or_default()));
    checks
}

fn check_binary() -> Check {
    let Some(found) = binary::on_path("firegate") else {
        return Check::warn(
            "binary",
            "firegate is not on the PATH, where agents look for it",
            FIND_BINARY,
        );
    };
    let version = concat!("firegate ", env!("CARGO_PKG_VERSION"));
    match Command::new(&found).arg("--version").output() {
        Ok(output) if output.stdout.trim_ascii() == version.as_bytes() => {
            Check::ok("binary", format!("{} is {version}", found.display()))
        }
        _ => Check::warn(
            "binary",
            format!("{}, which hooks run, is not {version}", found.display()),
            "remove or upgrade it",
        ),
    }
}

/// What the checks of changes rest on. Only faults are listed.
fn check_machine(layout: &Layout) -> impl Iterator<Item = Check> {
    let git = layout.status().err().map(|error| Check::of_error("git", &format!("{error:#}")));
    let temp_dir =
        tempfile::tempfile().and_then(|mut file| file.write_all(b"probe")).err().map(|error| {
            let detail = format!("{} cannot be written ({error})", env::temp_dir().display());
            Check::fail("temp dir", detail, "make room there, or set TMPDIR")
        });
    let name = layout.root.to_str().is_none().then(|| {
        let detail = format!(
            "{} is not named in UTF-8, so no agent host can name it",
            layout.root.display()
        );
        Check::fail("work tree", detail, "rename it")
    });
    [git, temp_dir, name].into_iter().flatten()
}

fn check_git_hooks(layout: &Layout) -> anyhow::Result<Vec<Check>> {
    let dir = git_hooks::live_dir(layout)?;
    let mut plan = Plan::default();
    git_hooks::install(layout, &mut plan)?;
    let fix = if plan.is_empty() {
        "remove the core.hooksPath that `git config --show-origin core.hooksPath` shows, or make the hook executable"
    } else {
        RUN_INIT
    };
    let check = |name: &str| match git_hooks::entry_point(layout, &dir, name) {
        Err(fault) => Check::fail(name, fault, fix),
        Ok(script) if mentions(&script, MARK) => probe_shim(name, &script, layout),
        Ok(script)
            if mentions(&script, "LEFTHOOK")
                && env::var_os("LEFTHOOK").is_some_and(|value| value == "0") =>
        {
            Check::fail(
                name,
                format!("LEFTHOOK=0 switches {} off", script.display()),
                "unset LEFTHOOK",
            )
        }
        Ok(script) => Check::ok(name, format!("{} runs firegate", script.display())),
    };
    let mut checks = Vec::from(git_hooks::HOOKS.map(check));
    if let Some(change) = plan
        .changes(&layout.root)
        .first()
        .filter(|_| checks.iter().all(|check| check.status == Status::Ok))
    {
        checks.push(Check::warn(
            "git hooks",
            format!("{} is not as `init` would write it", change.path),
            RUN_INIT,
        ));
    }
    Ok(checks)
}

/// Runs the shim as git would, but asks only for help and leaves out the user's own hook.
fn probe_shim(name: &str, shim: &Path, layout: &Layout) -> Check {
    let script = fs::read_to_string(shim).unwrap_or_default();
    let script: Vec<_> = script
        .lines()
        .map(|line| if line.starts_with("earlier=") { "earlier=" } else { line })
        .collect();
    let mut command = Command::new("sh");
    command.args(["-c", &script.join("\n")]).arg(shim).arg("--help").current_dir(&layout.root);
    match run(&mut command, "") {
        Ok(help) if help.contains(&format!("firegate hook {name}")) => {
            Check::ok(name, format!("{} reaches firegate", shim.display()))
        }
        Ok(_) => {
            Check::fail(name, format!("{} ends before it runs firegate", shim.display()), RUN_INIT)
        }
        Err(error) => Check::fail(
            name,
            format!("{} cannot run firegate: {error}", shim.display()),
            FIND_BINARY,
        ),
    }
}

/// What the command prints, or how it failed.
fn run(command: &mut Command, input: &str) -> Result<String, String> {
    let mut run = || -> std::io::Result<Output> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
        command.stdin(stdin).output()
    };
    let output = run().map_err(|error| error.to_string())?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(String::from_utf8_lossy(&output.stderr)
        .lines()
        .next()
        .map_or(output.status.to_string(), str::to_owned))
}
