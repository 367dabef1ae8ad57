//! Its payloads and its replies.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use super::{confining, own_files, plans};
use crate::git::Layout;
use crate::host::fields::Fields;
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event, Host, Opening};
use crate::model::{Action, Call, Effect, Prompts, Verdict};
use crate::os::dir_from_env;

const TOOLS: &Table = &[
    (&["Bash", "Monitor"], Tool::Shell { dir: &[] }),
    (&["Write"], Tool::Write { path: "file_path", content: "content" }),
    (
        &["Edit", "MultiEdit"],
        Tool::Edit { path: "file_path", old: "old_string", new: "new_string", all: "replace_all" },
    ),
    (&["NotebookEdit"], Tool::Insert { path: "notebook_path", text: "new_source" }),
    (&["Read"], Tool::Read("file_path")),
    (&["Grep"], Tool::Grep { path: "path", lists: true }),
    (&["Glob"], Tool::List("path")),
    (&["PowerShell"], Tool::PowerShell),
];

/// The event before a command that stands in a skill's text.
const IN_SKILL: &str = "PreSkillShellCommand";

pub struct Wire;

/// Copilot and Cursor run the hooks in Claude Code's settings too, with payloads of their own.
pub fn real_caller(payload: &Fields) -> Host {
    if payload.has("cursor_version") {
        Host::Cursor
    } else if payload.has("timestamp") && !payload.has("permission_mode") {
        Host::Copilot
    } else {
        Host::Claude
    }
}

/// The event of a payload that uses Claude Code's names.
pub fn named_event(payload: &Fields) -> Option<Event> {
    match payload.text("hook_event_name").as_deref() {
        Some("PreToolUse" | IN_SKILL) | None => Some(Event::PreTool),
        Some("PostToolUse" | "PostToolUseFailure") => Some(Event::PostTool),
        Some("Stop" | "SubagentStop") => first_stop(payload),
        Some("UserPromptSubmit") => Some(Event::Prompt),
        Some("SessionStart" | "SubagentStart") => Some(Event::Start),
        Some("SessionEnd") => Some(Event::End),
        Some(_) => None,
    }
}

/// A stop is refused once: the next one carries this flag.
pub fn first_stop(payload: &Fields) -> Option<Event> {
    Some(if payload.is_true("stop_hook_active") { Event::LastStop } else { Event::Stop })
}

/// The reply that gives the agent `text`.
pub fn context(payload: &Fields, text: String) -> Value {
    let event = payload.text("hook_event_name");
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
}

/// The reply in Claude Code's shape, which has no word for `pass`.
pub fn reply(payload: &Fields, answer: Answer) -> Option<Value> {
    match answer {
        Answer::Nothing => None,
        Answer::Verdict { verdict: Verdict::Pass, note, .. } => {
            note.map(|note| context(payload, note))
        }
        Answer::Verdict { verdict, reason, note } => {
            let event = if is_in_skill(payload) { IN_SKILL } else { "PreToolUse" };
            let mut output = json!({
                "hookEventName": event, "permissionDecision": verdict,
                "permissionDecisionReason": reason
            });
            if let Some(note) = note {
                output["additionalContext"] = note.into();
            }
            Some(json!({"hookSpecificOutput": output}))
        }
        Answer::Confined { command, note, .. } => Some(confining::reply(payload, command, note)),
        Answer::Context(text) => Some(context(payload, text)),
        Answer::Continue(reason) => Some(json!({"decision": "block", "reason": reason})),
    }
}

impl Protocol for Wire {
    fn event(&self, payload: &Fields) -> Option<Event> {
        confining::is_permission_request(payload)
            .then_some(Event::Permission)
            .or(named_event(payload))
    }

    fn session(&self, payload: &Fields) -> anyhow::Result<Call> {
        let cwd = payload.absolute("cwd")?;
        let launch_dir = dir_from_env("CLAUDE_PROJECT_DIR");
        let host_dirs = own_files::of_session(payload);
        Ok(Call { cwd, launch_dir, host_dirs, prompts: prompts(payload), ..Call::default() })
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let is_monitor = payload.text("tool_name").is_some_and(|name| name == "Monitor");
        if is_monitor && !payload.object("tool_input").has("command") {
            return Ok(false);
        }
        let is_known = tools::read_named(TOOLS, payload, call)?;
        if let [Action::Direct(Effect::Write { path, .. })] = call.actions.as_slice() {
            call.host_dirs.extend(own_files::memory_around(path, call));
            if own_files::is_plan(payload, path, call) {
                call.actions.clear();
            }
        }
        if call.tool == "ExitWorktree" {
            call.actions.extend(forced_removal(&payload.object("tool_input"), &call.cwd)?);
        }
        let is_shell = is_monitor || call.tool == "Bash";
        Ok(is_known
            && !is_in_skill(payload)
            && !(is_shell && payload.object("tool_input").is_true("dangerouslyDisableSandbox")))
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn opening(&self, payload: &Fields) -> Option<Opening> {
        confining::opening(payload).filter(|_| !is_in_skill(payload))
    }

    /// Any other prompt comes from the user's own rules or the client's protected paths.
    fn approves_only_confined(&self) -> bool {
        true
    }

    fn shows_notices(&self) -> bool {
        true
    }

    fn accepted_plan(&self, payload: &Fields) -> Option<String> {
        plans::accepted(payload)
    }

    fn opening_plan(&self, payload: &Fields) -> Option<String> {
        plans::opening(payload)
    }

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value> {
        reply(payload, answer)
    }
}

fn is_in_skill(payload: &Fields) -> bool {
    payload.text("hook_event_name").is_some_and(|name| name == IN_SKILL)
}

fn prompts(payload: &Fields) -> Prompts {
    // `claude -p` and the SDKs.
    if env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk")) {
        return Prompts::Nobody;
    }
    match payload.text("permission_mode").as_deref() {
        Some("default" | "plan") => Prompts::EditsAndCommands,
        Some("acceptEdits") => Prompts::Commands,
        Some("bypassPermissions" | "dontAsk") => Prompts::Off,
        _ => Prompts::Unknown,
    }
}

/// The command that does the same, where leaving the work tree discards what is uncommitted in it.
fn forced_removal(input: &Fields, cwd: &Path) -> anyhow::Result<Option<Action>> {
    if input.text("action").is_none_or(|action| action != "remove")
        || !input.is_true("discard_changes")
    {
        return Ok(None);
    }
    let dir = Layout::discover(cwd)?.map_or_else(|| cwd.to_owned(), |layout| layout.root);
    Ok(Some(Action::Shell { script: "git worktree remove --force .".into(), dir }))
}
