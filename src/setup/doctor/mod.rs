//! `doctor`: proof that protection is live. It changes nothing, and no check waits on another's
//! success.

mod check;
mod hosts;
mod probe;
mod state;

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

pub use check::{Check, Status};
use check::{FIND_BINARY, RUN_INIT};
use probe::run;

use super::installed::MARK;
use super::plan::{Plan, mentions};
use super::{Installed, binary, git_hooks};
use crate::confine;
use crate::git::Layout;
use crate::store::RecordKind;

pub fn examine(layout: &Layout, records: &[RecordKind]) -> Vec<Check> {
    let mut checks = vec![check_binary()];
    checks.extend(check_machine(layout));
    checks.push(check_confinement());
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

/// Protection holds either way, so neither outcome is a fault.
fn check_confinement() -> Check {
    let detail = match confine::probe() {
        Ok(()) => "the kernel can hold scripts to the scope, so they need no prompt".to_owned(),
        Err(why) => format!("scripts keep their prompt, and are checked afterwards: {why}"),
    };
    Check::ok("confinement", detail)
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
        "remove the core.hooksPath that `git config --show-origin core.hooksPath` shows, or make \
         the hook executable"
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
