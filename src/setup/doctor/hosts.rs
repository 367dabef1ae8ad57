//! Checks of each agent host: its hook is registered, answers a probe, and is trusted and switched
//! on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::Check;
use super::check::{FIND_BINARY, RUN_INIT};
use super::probe::run;
use crate::git::{Layout, Repo};
use crate::host::Host;
use crate::host::registration::{Commands, Switches, Trust, read_settings};
use crate::model::RepoPath;
use crate::setup::{Installed, hosts};

/// The probe's command. It is only shown to the hook, in an empty scratch directory.
const PROBE: &str = "cat .env";

pub(super) fn check(layout: &Layout, installed: &Installed) -> Vec<Check> {
    let detected = hosts::detect(&layout.root);
    let mut checks = Vec::new();
    let mut is_any_set_up = false;
    for host in Host::ALL {
        let name = host.name();
        let files = hosts::registered_in(host, layout);
        let init = format!("run `firegate init --host {name}`");
        is_any_set_up |= !files.is_empty() || installed.hosts.contains(&host);
        if files.is_empty() && installed.hosts.contains(&host) {
            let registration = host.setup().registration();
            let file = if installed.shared { registration.shared } else { registration.personal };
            checks.push(Check::fail(
                name,
                format!("{host} has no hook: {file} is missing, broken or lacks it"),
                init,
            ));
        } else if files.is_empty() && detected.contains(&host) {
            checks.push(Check::warn(
                name,
                format!("{host} seems to be in use, and has no hook of its own"),
                init,
            ));
        } else if !files.is_empty() {
            checks.extend(
                files
                    .iter()
                    .map(|file| check_file(host, file, layout).unwrap_or_else(|failure| failure)),
            );
            checks.extend(check_switches(host, layout));
            checks.extend(check_trust(host, layout, &files));
        }
    }
    if !is_any_set_up {
        checks.push(Check::fail("agent hosts", "no agent host has firegate's hook", RUN_INIT));
    }
    let skills = Vec::from_iter(hosts::outdated_skills(layout, installed));
    if !skills.is_empty() {
        let detail = format!("this version adds or renews {}", skills.join(", "));
        checks.push(Check::warn("skills", detail, RUN_INIT));
    }
    checks
}

fn check_file(host: Host, file: &Path, layout: &Layout) -> Result<Check, Check> {
    let failure =
        |what: &str, fix: &str| Check::fail(host.name(), format!("{} {what}", file.display()), fix);
    let content = fs::read(file)
        .map_err(|error| failure(&format!("cannot be read ({error})"), "mend its permissions"))?;
    // A committed file is anybody's to write, so no program that it names is run.
    let is_tracked = RepoPath::under(&layout.root, file).is_some_and(|path| {
        Repo::open(layout).and_then(|repo| repo.is_tracked(&path)).unwrap_or(true)
    });
    let reinstall = format!(
        "run `firegate init --host {}{}`",
        host.name(),
        if is_tracked { " --shared" } else { "" }
    );
    let fix_for =
        |what: &str| if what.starts_with("does not parse") { "mend its JSON" } else { &reinstall };
    let Commands { pre_tool, others, mut lacking, lets_teammates_read } =
        host.setup().commands(&content).map_err(|what| failure(&what, fix_for(&what)))?;
    if is_tracked
        && others.iter().chain([&pre_tool]).any(|command| !command.starts_with("firegate hook "))
    {
        return Err(failure("is committed, but names firegate by a path", &reinstall));
    }
    let cannot_run =
        |error: String| failure(&format!("has a hook that cannot run ({error})"), FIND_BINARY);
    let reply = probe(&pre_tool, |dir| host.setup().probe(dir, json!({"command": PROBE})))
        .map_err(cannot_run)?;
    if !(reply.contains("\"deny\"") && reply.contains(".env")) {
        return Err(failure(
            "has a hook that let the probe through",
            "check which firegate is on the PATH",
        ));
    }
    for command in others {
        probe(&command, |_| json!({"hook_event_name": "Probe"})).map_err(cannot_run)?;
    }
    if is_tracked && !lets_teammates_read {
        lacking.push("letting a teammate without firegate read");
    }
    if !lacking.is_empty() {
        let detail = format!(
            "the hook in {} works, but has no part for {}",
            file.display(),
            lacking.join("; ")
        );
        return Ok(Check::warn(host.name(), detail, reinstall));
    }
    Ok(Check::ok(
        host.name(),
        format!("the hook in {} refused the probe, as it should", file.display()),
    ))
}

/// Runs a hook's command away from the repository and the user's config, so that nothing is logged.
fn probe(command: &str, payload: impl Fn(&Path) -> Value) -> Result<String, String> {
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(scratch.path());
    let variables =
        ["XDG_CONFIG_HOME", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR"];
    run(
        shell.envs(variables.map(|name| (name, scratch.path()))),
        &payload(scratch.path()).to_string(),
    )
}

fn check_switches(host: Host, layout: &Layout) -> Vec<Check> {
    let Switches { project, user, system, keys } = host.setup().switches();
    let user_dir = host.setup().user_dir();
    let files = (project.iter().map(|name| layout.root.join(name)))
        .chain(user.iter().filter_map(|name| Some(user_dir.as_ref()?.join(name))))
        .chain(system.iter().map(PathBuf::from));
    let mut checks = Vec::new();
    for file in files {
        let settings = read_settings(&file);
        for (pointer, _) in
            keys.iter().filter(|(pointer, is_off)| settings.pointer(pointer).is_some_and(is_off))
        {
            let key = pointer[1..].replace('/', ".");
            let detail = format!("`{key}` in {} keeps {host} from running hooks", file.display());
            checks.push(Check::fail(host.name(), detail, format!("mend or remove `{key}`")));
        }
    }
    if let Some(link) =
        host.setup().never_links().iter().find(|name| layout.root.join(name).is_symlink())
    {
        let detail = format!("{host} ignores {link}, as it is a link");
        checks.push(Check::fail(host.name(), detail, "put a copy in its place"));
    }
    checks
}

fn check_trust(host: Host, layout: &Layout, files: &[PathBuf]) -> Option<Check> {
    let name = format!("{} trust", host.name());
    match host.setup().trust(layout, files) {
        Trust::Unknown => None,
        Trust::Given => Some(Check::ok(&name, format!("{host} trusts the hooks here"))),
        Trust::Lacking(what) => {
            let detail = format!("{host} does not trust {what}, so it skips firegate");
            Some(Check::fail(&name, detail, host.setup().registration().trust?))
        }
    }
}
