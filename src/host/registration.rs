//! Where each host finds firegate's hook, and what is written there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use serde_json::{Value, json};

use super::Host;
use crate::git::Layout;
use crate::model::text;
use crate::os;

/// How a host is told about a hook. Paths are relative to the root of a work tree.
pub struct Registration {
    /// The file for one user, which stays out of git.
    pub personal: &'static str,
    /// The file for the whole team. For most hosts it is the same one.
    pub shared: &'static str,
    /// Whether the file is firegate's alone. If not, the template is merged into its JSON.
    pub is_own_file: bool,
    pub template: &'static str,
    /// The key of the pre-tool event.
    pub pre_tool: &'static str,
    pub skills: &'static str,
    /// What shows that a project uses the host.
    pub signs: &'static [&'static str],
    pub program: &'static str,
    /// What a person must do before the host runs the hook.
    pub trust: Option<&'static str>,
    /// That step is needed again in each new work tree.
    pub trusts_each_folder: bool,
}

/// The settings by which a host stops running hooks without a word, and the files that can hold
/// them.
#[derive(Default)]
pub struct Switches {
    /// Relative to the root of a work tree.
    pub project: &'static [&'static str],
    /// Relative to the host's folder in the user's home.
    pub user: &'static [&'static str],
    pub system: &'static [&'static str],
    pub keys: &'static [Switch],
}

/// A JSON pointer, and the test for a value there that switches firegate's hook off.
pub type Switch = (&'static str, fn(&Value) -> bool);

/// Whether a host trusts the project. One that does not skips the project's hooks without a word.
pub enum Trust {
    /// The host keeps no record that can be read.
    Unknown,
    Given,
    /// What it does not trust.
    Lacking(&'static str),
}

impl Trust {
    pub(super) fn of_folder(is_trusted: bool) -> Self {
        if is_trusted { Self::Given } else { Self::Lacking("this folder") }
    }
}

/// The shell commands that a file registers.
pub struct Commands {
    pub pre_tool: String,
    pub others: BTreeSet<String>,
    /// Those of [`EXTRAS`] that `init` would add.
    pub lacking: Vec<&'static str>,
    /// Whether a teammate's agent can read while firegate is not installed.
    pub lets_teammates_read: bool,
}

/// The events and tools that the gate holds without, each with what it is for.
const EXTRAS: &[(&str, &str)] = &[
    ("UserPromptSubmit", "saving your edits between turns"),
    ("BeforeAgent", "saving your edits between turns"),
    ("ExitPlanMode", "a scope from the plan that you accept"),
    ("SessionEnd", "ending a session's fire"),
    ("PermissionRequest", "running scripts confined in place of a prompt"),
    ("PreSkillShellCommand", "judging the commands in a skill's text"),
    ("ExitWorktree", "guarding a work tree that the agent leaves"),
];

/// What `init`, `uninstall` and `doctor` need to know of one host.
pub trait Setup {
    fn host(&self) -> Host;

    fn registration(&self) -> Registration;

    /// The folder in which the host keeps the user's own settings.
    fn user_dir(&self) -> Option<PathBuf>;

    /// A pre-tool payload that shows the hook `input` as the arguments of the shell tool, in `dir`.
    fn probe(&self, dir: &Path, input: Value) -> Value;

    /// Where one user's hook goes if the project's file is the team's.
    fn user_file(&self) -> Option<PathBuf> {
        let registration = self.registration();
        let has_no_twin = !registration.is_own_file && registration.personal == registration.shared;
        Some(self.user_dir()?.join(Path::new(registration.shared).file_name()?))
            .filter(|_| has_no_twin)
    }

    /// The project's files from which the host reads hooks in `tree`.
    fn project_files(&self, tree: &Layout) -> Vec<PathBuf> {
        vec![tree.root.join(self.registration().personal)]
    }

    /// The template for whoever runs `init`. They have firegate, so its absence is a fault, and a
    /// fault refuses reads too.
    fn personal_template(&self) -> String {
        without_teammates_part(self.registration().template)
    }

    /// The personal template with the binary named by its full path.
    fn template_for(&self, program: &Path) -> anyhow::Result<String> {
        let start = Value::from(os::quoted_path(program)?).to_string();
        let start = start.strip_suffix('"').unwrap_or(&start);
        Ok(self.personal_template().replace("\"firegate hook", &format!("{start} hook")))
    }

    /// The commands in a file that registers the hook, or how it differs from what `init` writes.
    fn commands(&self, content: &[u8]) -> Result<Commands, String> {
        let settings =
            parse_settings(content).map_err(|error| format!("does not parse ({error})"))?;
        registered_commands(self.host(), &settings)
    }

    /// The table and the list in its personal file that name more directories to work in.
    fn further_directories(&self) -> Option<[&'static str; 2]> {
        None
    }

    fn switches(&self) -> Switches {
        Switches::default()
    }

    /// The paths that the host ignores if they are links.
    fn never_links(&self) -> &'static [&'static str] {
        &[]
    }

    /// `files` are those that register firegate with the host.
    fn trust(&self, _tree: &Layout, _files: &[PathBuf]) -> Trust {
        Trust::Unknown
    }

    /// The file, and its content, that lets firegate save its state from inside the host's sandbox.
    fn sandbox_rules(&self) -> Option<(&'static str, &'static str)> {
        None
    }
}

impl Host {
    /// Whether `handler` is a hook that `init` wrote, or the same typed by hand. A user's own
    /// script that calls firegate among other things is not.
    pub fn is_our_handler(self, handler: &Value) -> bool {
        let words = command_of(handler).and_then(shlex::split).unwrap_or_default();
        matches!(words.as_slice(), [program, hook, name, rest @ ..]
            if Path::new(program).ends_with("firegate") && hook == "hook" && name == self.name()
                && rest.first().is_none_or(|word| word == "||"))
    }

    /// firegate's handlers for `event` in a settings document.
    pub fn our_handlers<'a>(self, settings: &'a Value, event: &str) -> Vec<Handler<'a>> {
        let groups = settings["hooks"][event].as_array().into_iter().flatten().enumerate();
        let handlers = groups.flat_map(|(group_index, group)| {
            let handlers =
                group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
            handlers.iter().enumerate().map(move |(index, value)| Handler {
                group,
                group_index,
                index,
                value,
            })
        });
        handlers.filter(|handler| self.is_our_handler(handler.value)).collect()
    }
}

/// One hook in a settings document. Some hosts list handlers in groups; elsewhere each is its own
/// group.
pub struct Handler<'a> {
    pub group: &'a Value,
    pub group_index: usize,
    pub index: usize,
    pub value: &'a Value,
}

/// A template or a command, less the part that lets a teammate's agent read while firegate is not
/// installed (exit code 127).
fn without_teammates_part(text: &str) -> String {
    let parts = text.split_once("[ $? = 127 ] && {");
    let parts = parts.and_then(|(before, rest)| Some([before, rest.split_once("exit 2; }; ")?.1]));
    parts.map_or_else(|| text.to_owned(), |parts| parts.concat())
}

pub fn command_of(handler: &Value) -> Option<&str> {
    handler["command"].as_str().or(handler["bash"].as_str())
}

/// A host's settings. An empty file has none.
pub fn parse_settings(content: &[u8]) -> anyhow::Result<Value> {
    let content = text::without_bom(str::from_utf8(content)?);
    let settings: Value =
        serde_json::from_str(if content.trim().is_empty() { "{}" } else { content })?;
    settings.is_object().then_some(settings).context("it is not a JSON object")
}

/// Whether `host`'s own settings, in the project at `root` or the user's, have firegate's pre-tool
/// hook.
pub(super) fn is_registered(host: Host, root: &Path) -> bool {
    let registration = host.setup().registration();
    let files = [registration.personal, registration.shared].map(|name| root.join(name));
    let files = files.into_iter().chain(host.setup().user_file());
    let mut settings = files.filter_map(|file| parse_settings(&fs::read(file).ok()?).ok());
    settings.any(|settings| !host.our_handlers(&settings, registration.pre_tool).is_empty())
}

/// The command for the pre-tool event, and those for the others. Each must be as `init` writes it,
/// but for where the binary is and how long the host waits.
fn registered_commands(host: Host, settings: &Value) -> Result<Commands, String> {
    let registration = host.setup().registration();
    let template =
        parse_settings(registration.template.as_bytes()).map_err(|error| error.to_string())?;
    let mut pre_tool = String::new();
    let mut others = BTreeSet::new();
    let mut lacking = Vec::new();
    for event in template["hooks"].as_object().into_iter().flat_map(|events| events.keys()) {
        let found = host.our_handlers(settings, event);
        let wanted = host.our_handlers(&template, event);
        if let Some((_, purpose)) =
            EXTRAS.iter().find(|(name, _)| name == event && found.is_empty())
        {
            lacking.push(*purpose);
            continue;
        }
        let (found, wanted) =
            found.first().zip(wanted.first()).ok_or(format!("has no firegate hook for {event}"))?;
        let command = command_of(found.value).unwrap_or_default();
        let tail = |command: &str| {
            command.rsplit_once(&format!(" hook {}", host.name())).map(|(_, tail)| tail.to_owned())
        };
        let keys_agree = ["type", "async", "if", "args", "onFailure", "failClosed"]
            .iter()
            .all(|key| found.value[key] == wanted.value[key]);
        let mut covers = true;
        for tool in unmatched(found.group, wanted.group) {
            match EXTRAS.iter().find(|(name, _)| *name == tool) {
                Some((_, purpose)) => lacking.push(*purpose),
                None => covers = false,
            }
        }
        let shared = command_of(wanted.value).unwrap_or_default();
        let is_current =
            [tail(shared), tail(&without_teammates_part(shared))].contains(&tail(command));
        if !keys_agree || !covers || !is_current {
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
    let lets_teammates_read = without_teammates_part(&pre_tool) != pre_tool;
    Ok(Commands { pre_tool, others, lacking, lets_teammates_read })
}

/// The tools that the group `wanted` is run for, and `found` is not. No matcher stands for all.
fn unmatched<'a>(found: &Value, wanted: &'a Value) -> Vec<&'a str> {
    let Some(found) = found["matcher"].as_str() else { return Vec::new() };
    let wanted = wanted["matcher"].as_str().unwrap_or(".*").split('|');
    wanted.filter(|tool| found.split('|').all(|other| other != *tool)).collect()
}

/// A host's TOML, or its JSON less any comment lines; null if it cannot be read.
pub fn read_settings(file: &Path) -> Value {
    let content = fs::read_to_string(file).unwrap_or_default();
    let content = text::without_bom(&content);
    if file.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(content).unwrap_or_default();
    }
    let json: String =
        content.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    serde_json::from_str(&json).unwrap_or_default()
}

/// Whether the folder `dir`, from a host's list of trusted ones, holds `root`.
pub(super) fn holds(dir: impl AsRef<Path>, root: &Path) -> bool {
    dir.as_ref().canonicalize().is_ok_and(|dir| root.starts_with(dir))
}

/// Whether a variable is set to `true`.
pub(super) fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| value == "true")
}

/// A payload that names its event and its tool, as most hosts' do.
pub(super) fn named_probe(event: &str, tool: &str, dir: &Path, input: Value) -> Value {
    json!({"hook_event_name": event, "cwd": dir, "tool_name": tool, "tool_input": input})
}
