//! Its payloads and its replies.

use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};

use crate::host::fields::Fields;
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event};
use crate::model::{Action, Call, Effect};
use crate::os::dir_from_env;

const TOOLS: &Table = &[
    (&["Shell"], Tool::Shell { dir: &["cwd", "working_directory"] }),
    (&["Write"], Tool::Write { path: "file_path", content: "content" }),
    (&["Delete"], Tool::Delete(&["file_path", "path", "target_file"])),
    (&["Read"], Tool::Search("file_path")),
    (&["Grep"], Tool::Grep { path: "path", lists: false }),
];

pub struct Wire;

impl Protocol for Wire {
    fn event(&self, payload: &Fields) -> Option<Event> {
        match payload.text("hook_event_name").as_deref() {
            Some("preToolUse" | "beforeShellExecution" | "beforeReadFile") | None => {
                Some(Event::PreTool)
            }
            Some("postToolUse") => Some(Event::PostTool),
            // Cursor sets no limit on the turns that a hook from Claude Code's settings may add.
            Some("stop" | "subagentStop") => {
                let is_first = payload.raw("loop_count").is_some_and(|count| count.get() == "0");
                let was_cut_short =
                    payload.text("status").is_some_and(|status| status != "completed");
                (is_first && !was_cut_short).then_some(Event::Stop)
            }
            Some("sessionStart") => Some(Event::Start),
            Some(_) => None,
        }
    }

    fn session(&self, payload: &Fields) -> anyhow::Result<Call> {
        let root = payload
            .texts("workspace_roots")
            .into_iter()
            .map(PathBuf::from)
            .find(|root| root.is_absolute());
        let launch_dir = root.or_else(|| dir_from_env("CURSOR_PROJECT_DIR"));
        let cwd = payload
            .absolute("cwd")
            .ok()
            .or_else(|| launch_dir.clone())
            .context("it names no directory")?;
        let host_dirs = Vec::from_iter(dir_from_env("HOME").map(|home| home.join(".cursor/plans")));
        Ok(Call { cwd, launch_dir, host_dirs, ..Call::default() })
    }

    fn ids(&self, payload: &Fields) -> [Option<String>; 3] {
        [
            payload.text("conversation_id").or_else(|| payload.text("session_id")),
            None,
            payload.text("tool_use_id"),
        ]
    }

    fn carries_notes(&self) -> bool {
        false
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let (tool, action) = match payload.text("hook_event_name").as_deref() {
            Some("beforeShellExecution") => (
                "Shell",
                Action::Shell { script: payload.required("command")?, dir: call.cwd.clone() },
            ),
            Some("beforeReadFile") => (
                "Read",
                Action::Direct(Effect::Read(call.cwd.join(payload.required("file_path")?))),
            ),
            _ => return tools::read_named(TOOLS, payload, call),
        };
        call.tool = tool.into();
        call.actions = vec![action];
        Ok(true)
    }

    fn can_ask(&self) -> bool {
        false
    }

    /// Silence counts as a failure, and `allow` leaves Cursor's own approval in place, so it
    /// abstains.
    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value> {
        let is_permission = payload.text("hook_event_name").is_some_and(|name| {
            name.starts_with("before") || name == "preToolUse" || name == "subagentStart"
        });
        Some(match answer {
            Answer::Verdict { verdict, reason, .. } if verdict.stops() => {
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            Answer::Verdict { note: Some(note), .. } => {
                json!({"permission": "allow", "agent_message": note})
            }
            Answer::Context(text) => json!({"additional_context": text}),
            Answer::Continue(reason) => json!({"followup_message": reason}),
            _ if is_permission => json!({"permission": "allow"}),
            _ => json!({}),
        })
    }
}
