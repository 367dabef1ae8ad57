//! The settings by which a host stops running hooks, without a word.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Check;
use crate::git::Layout;
use crate::host::Host;
use crate::model::text;

/// A JSON pointer, and the test for a value there that switches firegate's hook off.
type Switch = (&'static str, fn(&Value) -> bool);

const ALL_HOOKS: Switch = ("/disableAllHooks", |value| *value == true);
/// Claude Code drops a whole file that has a list of the wrong type.
const MISTYPED: fn(&Value) -> bool = |list| !list.is_array();

/// The host's files in a project, its file in the user's folder, its system-wide files, and its switches.
fn table(
    host: Host,
) -> (&'static [&'static str], &'static str, &'static [&'static str], &'static [Switch]) {
    match host {
        Host::Claude => (
            &[".claude/settings.json", ".claude/settings.local.json"],
            "settings.json",
            &[
                "/etc/claude-code/managed-settings.json",
                "/Library/Application Support/ClaudeCode/managed-settings.json",
            ],
            &[
                ALL_HOOKS,
                ("/allowManagedHooksOnly", |value| *value == true),
                ("/permissions/allow", MISTYPED),
                ("/permissions/ask", MISTYPED),
                ("/permissions/deny", MISTYPED),
            ],
        ),
        Host::Codex => (
            &[".codex/config.toml"],
            "config.toml",
            &[],
            &[
                ("/features/hooks", |value| *value == false),
                ("/features/codex_hooks", |value| *value == false),
            ],
        ),
        Host::Gemini => (
            &[".gemini/settings.json"],
            "settings.json",
            &["/etc/gemini-cli/settings.json"],
            &[
                ("/hooksConfig/enabled", |value| *value == false),
                ("/hooksConfig/disabled", |names| {
                    names.as_array().is_some_and(|names| names.contains(&"firegate".into()))
                }),
            ],
        ),
        Host::Copilot => (
            &[
                ".claude/settings.json",
                ".claude/settings.local.json",
                ".github/copilot/settings.json",
                ".github/copilot/settings.local.json",
            ],
            "settings.json",
            &[],
            &[ALL_HOOKS],
        ),
        Host::Cursor | Host::OpenCode => (&[], "", &[], &[]),
    }
}

pub(super) fn check(host: Host, layout: &Layout) -> Vec<Check> {
    let (project, user, system, switches) = table(host);
    let files = project.iter().map(|name| layout.root.join(name));
    let files = files
        .chain(host.user_dir().map(|dir| dir.join(user)))
        .chain(system.iter().map(PathBuf::from));
    let mut checks = Vec::new();
    for file in files {
        let settings = read_settings(&file);
        for (pointer, _) in switches
            .iter()
            .filter(|(pointer, is_off)| settings.pointer(pointer).is_some_and(is_off))
        {
            let key = pointer[1..].replace('/', ".");
            let detail = format!("`{key}` in {} keeps {host} from running hooks", file.display());
            checks.push(Check::fail(host.name(), detail, format!("mend or remove `{key}`")));
        }
    }
    let link = [".cursor", ".cursor/hooks.json"]
        .into_iter()
        .find(|name| layout.root.join(name).is_symlink());
    if let Some(link) = link.filter(|_| host == Host::Cursor) {
        checks.push(Check::fail(
            host.name(),
            format!("Cursor ignores {link}, as it is a link"),
            "put a copy in its place",
        ));
    }
    checks
}

/// A host's TOML, or its JSON less any comment lines; null if it cannot be read.
pub(super) fn read_settings(file: &Path) -> Value {
    let content = fs::read_to_string(file).unwrap_or_default();
    let content = text::without_bom(&content);
    if file.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(content).unwrap_or_default();
    }
    let json: String =
        content.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    serde_json::from_str(&json).unwrap_or_default()
}
