//! Its payloads and its replies.

use std::env;

use serde_json::{Value, json};

use super::confining;
use crate::host::fields::Fields;
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event, Opening, claude};
use crate::model::{Call, Verdict};
use crate::os::user_dir;

const TOOLS: &Table = &[
    (&["bash"], Tool::Shell { dir: &["workdir"] }),
    (&["write"], Tool::Write { path: "filePath", content: "content" }),
    (
        &["edit", "multiedit"],
        Tool::Edit { path: "filePath", old: "oldString", new: "newString", all: "replaceAll" },
    ),
    (&["apply_patch", "patch"], Tool::Patch("patchText")),
    (&["read"], Tool::Read("filePath")),
    (&["grep"], Tool::Grep { path: "path", lists: false }),
    (&["glob", "list"], Tool::List("path")),
];

/// The prompts that an approval answers. Others, such as the one for leaving the project, stay the
/// user's.
const APPROVED_PERMISSIONS: [&str; 2] = ["edit", "bash"];

pub struct Wire;

impl Protocol for Wire {
    fn event(&self, payload: &Fields) -> Option<Event> {
        let input = payload.object("input");
        match input.object("event").text("type").as_deref() {
            Some("session.created") => Some(Event::Start),
            Some("session.idle") => claude::first_stop(payload),
            Some(_) => None,
            None if input.has("args") => Some(Event::PostTool),
            None => Some(Event::PreTool),
        }
    }

    fn session(&self, payload: &Fields) -> anyhow::Result<Call> {
        let cwd = if payload.has("directory") {
            payload.absolute("directory")?
        } else {
            env::current_dir()?
        };
        let host_dirs = Vec::from_iter(
            user_dir("XDG_DATA_HOME", ".local/share").map(|dir| dir.join("opencode/plans")),
        );
        Ok(Call { cwd, host_dirs, ..Call::default() })
    }

    fn ids(&self, payload: &Fields) -> [Option<String>; 3] {
        let input = payload.object("input");
        let session = input
            .text("sessionID")
            .or_else(|| input.object("event").object("properties").text("sessionID"));
        [session, None, input.text("callID")]
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let input = payload.object("input");
        let cwd = call.cwd.clone();
        let args = input.raw("args").or_else(|| payload.object("output").raw("args"));
        tools::read(TOOLS, input.required("tool")?, args, &|path| cwd.join(path), call)
    }

    fn can_ask(&self) -> bool {
        false
    }

    fn opening(&self, payload: &Fields) -> Option<Opening> {
        confining::opening(payload)
    }

    fn reply(&self, _payload: &Fields, answer: Answer) -> Option<Value> {
        Some(match answer {
            Answer::Nothing => json!({}),
            Answer::Verdict { verdict, reason, .. } if verdict.stops() => json!({"deny": reason}),
            Answer::Verdict { verdict: Verdict::Allow, note, .. } => {
                json!({"approve": APPROVED_PERMISSIONS, "context": note})
            }
            Answer::Verdict { note, .. } => json!({"context": note}),
            Answer::Confined { command, approves, note } => {
                json!({
                    "command": command, "approve": approves.then_some(["bash"]), "context": note
                })
            }
            Answer::Context(text) => json!({"context": text}),
            Answer::Continue(reason) => json!({"prompt": reason}),
        })
    }
}
