//! Its payloads and its replies.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::confining;
use crate::host::fields::Fields;
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event, Host, Opening};
use crate::model::{Action, Call, Effect, Verdict};
use crate::os::{dir_from_env, user_dir};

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
        Some("PreToolUse") | None => Some(Event::PreTool),
        Some("PostToolUse" | "PostToolUseFailure") => Some(Event::PostTool),
        Some("Stop" | "SubagentStop") => first_stop(payload),
        Some("UserPromptSubmit") => Some(Event::Prompt),
        Some("SessionStart" | "SubagentStart") => Some(Event::Start),
        Some(_) => None,
    }
}

/// A stop is refused once: the next one carries this flag.
pub fn first_stop(payload: &Fields) -> Option<Event> {
    (!payload.is_true("stop_hook_active")).then_some(Event::Stop)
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
            let mut output = json!({
                "hookEventName": "PreToolUse", "permissionDecision": verdict,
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
        let mut host_dirs = Vec::from_iter(payload.absolute("scratchpad_dir"));
        if let Some(own) = user_dir("CLAUDE_CONFIG_DIR", ".claude") {
            let projects = own.join("projects");
            let transcript =
                payload.absolute("transcript_path").ok().filter(|path| path.starts_with(&projects));
            host_dirs.extend(transcript.map(|path| path.with_file_name("memory")));
            host_dirs.push(own.join("plans"));
        }
        Ok(Call { cwd, launch_dir, host_dirs, ..Call::default() })
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let is_monitor = payload.text("tool_name").is_some_and(|name| name == "Monitor");
        if is_monitor && !payload.object("tool_input").has("command") {
            return Ok(false);
        }
        let is_known = tools::read_named(TOOLS, payload, call)?;
        if let [Action::Direct(Effect::Write { path, .. })] = call.actions.as_slice() {
            call.host_dirs.extend(memory_around(path));
        }
        let is_shell = is_monitor || call.tool == "Bash";
        Ok(is_known
            && !(is_shell && payload.object("tool_input").is_true("dangerouslyDisableSandbox")))
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn opening(&self, payload: &Fields) -> Option<Opening> {
        confining::opening(payload)
    }

    /// Any other prompt comes from the user's own rules or the client's protected paths.
    fn approves_only_confined(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value> {
        reply(payload, answer)
    }
}

/// The memory folder that holds `path`, if one does. In a subfolder or a linked work tree it is not
/// the one beside the transcript, and the payload does not name it.
fn memory_around(path: &Path) -> Option<PathBuf> {
    let projects = user_dir("CLAUDE_CONFIG_DIR", ".claude")?.join("projects");
    let Component::Normal(project) = path.strip_prefix(&projects).ok()?.components().next()? else {
        return None;
    };
    Some(projects.join(project).join("memory"))
}
