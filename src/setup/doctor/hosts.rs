//! Checks of each agent host: its hook is registered, answers a probe, and is trusted and switched on.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Check, FIND_BINARY, RUN_INIT, run, switches, trust};
use crate::git::{Layout, Repo};
use crate::host::Host;
use crate::host::registration::{command_of, parse_settings};
use crate::model::RepoPath;
use crate::setup::{Installed, binary, hosts};

/// The probe's command. It is only shown to the hook, in an empty scratch directory.
const PROBE: &str = "cat .env";

pub(super) fn check(layout: &Layout, installed: &Installed) -> Vec<Check> {
    let (detected, mut checks, mut is_any_set_up) =
        (hosts::detect(&layout.root), Vec::new(), false);
    for host in Host::ALL {
        let (name, files) = (host.name(), hosts::registered_in(host, layout));
        let init = format!("run `firegate init --host {name}`");
        is_any_set_up |= !files.is_empty() || installed.hosts.contains(&host);
        if files.is_empty() && installed.hosts.contains(&host) {
            let registration = host.registration();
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
            checks.extend(switches::check(host, layout));
            checks.extend(trust::check(host, layout, &files));
        }
    }
    if !is_any_set_up {
        checks.push(Check::fail("agent hosts", "no agent host has firegate's hook", RUN_INIT));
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
    let commands = if host == Host::OpenCode {
        plugin_command(&String::from_utf8_lossy(&content)).map(|command| (command, BTreeSet::new()))
    } else {
        let settings = parse_settings(&content)
            .map_err(|error| failure(&format!("does not parse ({error})"), "mend its JSON"))?;
        registered_commands(host, &settings)
    };
    let (pre_tool, others) = commands.map_err(|what| failure(&what, &reinstall))?;
    if is_tracked
        && others.iter().chain([&pre_tool]).any(|command| !command.starts_with("firegate hook "))
    {
        return Err(failure("is committed, but names firegate by a path", &reinstall));
    }
    let cannot_run =
        |error: String| failure(&format!("has a hook that cannot run ({error})"), FIND_BINARY);
    let reply = probe(&pre_tool, |dir| pre_tool_payload(host, dir)).map_err(cannot_run)?;
    if !(reply.contains("\"deny\"") && reply.contains(".env")) {
        return Err(failure(
            "has a hook that let the probe through",
            "check which firegate is on the PATH",
        ));
    }
    for command in others {
        probe(&command, |_| json!({"hook_event_name": "Probe"})).map_err(cannot_run)?;
    }
    Ok(Check::ok(
        host.name(),
        format!("the hook in {} refused the probe, as it should", file.display()),
    ))
}

/// The command for the pre-tool event, and those for the others. Each must be as `init` writes it, but
/// for where the binary is and how long the host waits.
fn registered_commands(host: Host, settings: &Value) -> Result<(String, BTreeSet<String>), String> {
    let registration = host.registration();
    let template =
        parse_settings(registration.template.as_bytes()).map_err(|error| error.to_string())?;
    let (mut pre_tool, mut others) = (String::new(), BTreeSet::new());
    for event in template["hooks"].as_object().into_iter().flat_map(|events| events.keys()) {
        let (found, wanted) =
            (host.our_handlers(settings, event), host.our_handlers(&template, event));
        let (found, wanted) =
            found.first().zip(wanted.first()).ok_or(format!("has no firegate hook for {event}"))?;
        let command = command_of(found.value).unwrap_or_default();
        let tail = |command: &str| {
            command.rsplit_once(&format!(" hook {}", host.name())).map(|(_, tail)| tail.to_owned())
        };
        let keys_agree = ["type", "async", "if", "args", "onFailure", "failClosed"]
            .iter()
            .all(|key| found.value[key] == wanted.value[key]);
        let covers =
            found.group["matcher"].is_null() || found.group["matcher"] == wanted.group["matcher"];
        if !keys_agree || !covers || tail(command) != command_of(wanted.value).and_then(tail) {
            return Err(format!(
                "has a firegate hook for {event} that was changed or is out of date"
            ));
        }
        if event == registration.pre_tool {
            pre_tool = command.to_owned();
        } else {
            others.insert(command.to_owned());
        }
    }
    Ok((pre_tool, others))
}

/// The command that the plugin runs. OpenCode silently drops a plugin that does not load, so it must be whole.
fn plugin_command(plugin: &str) -> Result<String, String> {
    const START: &str = "const PROGRAM = ";
    let rest =
        |text: &str| text.lines().filter(|line| !line.starts_with(START)).collect::<String>();
    let program = plugin
        .lines()
        .find_map(|line| serde_json::from_str::<String>(line.strip_prefix(START)?).ok());
    let program = program.filter(|_| rest(plugin) == rest(Host::OpenCode.registration().template));
    let program = program.and_then(|program| binary::quoted(Path::new(&program)).ok());
    program
        .map(|program| format!("{program} hook opencode"))
        .ok_or("was changed or is out of date".into())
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

fn pre_tool_payload(host: Host, dir: &Path) -> Value {
    let (event, input) = (host.registration().pre_tool, json!({"command": PROBE}));
    let named = |tool| json!({"hook_event_name": event, "cwd": dir, "tool_name": tool, "tool_input": input});
    match host {
        Host::Claude | Host::Codex => named("Bash"),
        Host::Gemini => named("run_shell_command"),
        Host::Cursor => named("Shell"),
        Host::Copilot => json!({"cwd": dir, "toolName": "bash", "toolArgs": input}),
        Host::OpenCode => {
            json!({"directory": dir, "input": {"tool": "bash"}, "output": {"args": input}})
        }
    }
}
