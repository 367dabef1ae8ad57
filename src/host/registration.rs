//! Where each host finds firegate's hook, and what is written there.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use super::{Host, user_dir};
use crate::model::text;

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
}

impl Host {
    pub fn registration(self) -> Registration {
        let one_file = |file, template, pre_tool, signs, program, trust| Registration {
            personal: file,
            shared: file,
            is_own_file: matches!(self, Self::Copilot | Self::OpenCode),
            template,
            pre_tool,
            skills: ".agents/skills",
            signs,
            program,
            trust,
        };
        match self {
            Self::Claude => Registration {
                shared: ".claude/settings.json",
                skills: ".claude/skills",
                ..one_file(
                    ".claude/settings.local.json",
                    include_str!("../../hooks/hosts/claude.json"),
                    "PreToolUse",
                    &[".claude", "CLAUDE.md"],
                    "claude",
                    Some("trust this folder if it asks"),
                )
            },
            Self::Codex => one_file(
                ".codex/hooks.json",
                include_str!("../../hooks/hosts/codex.json"),
                "PreToolUse",
                &[".codex"],
                "codex",
                Some(
                    "start `codex` here, trust the project, then review and trust each firegate hook under /hooks",
                ),
            ),
            Self::Gemini => one_file(
                ".gemini/settings.json",
                include_str!("../../hooks/hosts/gemini.json"),
                "BeforeTool",
                &[".gemini", "GEMINI.md"],
                "gemini",
                Some(
                    "start `gemini` in the repository's root, never below it, and trust the folder",
                ),
            ),
            Self::Copilot => one_file(
                ".github/hooks/firegate.json",
                include_str!("../../hooks/hosts/copilot.json"),
                "preToolUse",
                &[".github/copilot", ".github/copilot-instructions.md", ".github/hooks"],
                "copilot",
                Some(
                    "start `copilot` here and trust the folder; for `-p`, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
                ),
            ),
            Self::Cursor => one_file(
                ".cursor/hooks.json",
                include_str!("../../hooks/hosts/cursor.json"),
                "preToolUse",
                &[".cursor", ".cursorrules"],
                "cursor-agent",
                Some("trust the workspace, and restart any running agent"),
            ),
            Self::OpenCode => one_file(
                ".opencode/plugins/firegate.js",
                include_str!("../../hooks/hosts/opencode.js"),
                "tool.execute.before",
                &[".opencode", "opencode.json", "opencode.jsonc"],
                "opencode",
                None,
            ),
        }
    }

    /// The folder in which the host keeps the user's own settings.
    pub fn user_dir(self) -> Option<PathBuf> {
        let under_home = |name| Some(super::dir_from_env("HOME")?.join(name));
        match self {
            Self::Claude => user_dir("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => user_dir("CODEX_HOME", ".codex"),
            Self::Gemini => super::dir_from_env("GEMINI_CLI_HOME")
                .map(|home| home.join(".gemini"))
                .or(under_home(".gemini")),
            Self::Copilot => user_dir("COPILOT_HOME", ".copilot"),
            Self::Cursor => under_home(".cursor"),
            Self::OpenCode => Some(user_dir("XDG_CONFIG_HOME", ".config")?.join("opencode")),
        }
    }

    /// The user's own counterpart of the project's file, for hosts whose project file has no personal twin.
    pub fn user_file(self) -> Option<PathBuf> {
        let registration = self.registration();
        let name = Path::new(registration.shared).file_name()?;
        Some(self.user_dir()?.join(name))
            .filter(|_| !registration.is_own_file && self != Self::Claude)
    }

    /// Whether `handler` is a hook that `init` wrote, or the same typed by hand. A user's own script
    /// that calls firegate among other things is not.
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

/// One hook in a settings document. Some hosts list handlers in groups; elsewhere each is its own group.
pub struct Handler<'a> {
    pub group: &'a Value,
    pub group_index: usize,
    pub index: usize,
    pub value: &'a Value,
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

/// Whether `host`'s own settings, in the project at `root` or the user's, have firegate's pre-tool hook.
pub(super) fn is_registered(host: Host, root: &Path) -> bool {
    let registration = host.registration();
    let files = [root.join(registration.personal)].into_iter().chain(host.user_file());
    let mut settings = files.filter_map(|file| parse_settings(&fs::read(file).ok()?).ok());
    settings.any(|settings| !host.our_handlers(&settings, registration.pre_tool).is_empty())
}
