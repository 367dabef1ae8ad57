//! OpenCode, through the plugin in `hooks/opencode/`. The plugin sends a callback's two arguments as
//! `input` and `output`, with the session's `directory`.

use std::env;

use serde_json::{Value, json};

use super::fields::Fields;
use super::tools::{self, Table, Tool};
use super::{Answer, Event, Protocol};
use crate::model::{Call, Verdict};

const TOOLS: &Table = &[
    (&["bash"], Tool::Shell { dir: &["workdir"] }),
    (&["write"], Tool::Write { path: "filePath", content: "content" }),
    (
        &["edit", "multiedit"],
        Tool::Edit { path: "filePath", old: "oldString", new: "newString", all: "replaceAll" },
    ),
    (&["apply_patch", "patch"], Tool::Patch("patchText")),
    (&["read"], Tool::Read("filePath")),
    (&["grep"], Tool::Search("path")),
    (&["glob", "list"], Tool::List("path")),
];

/// The prompts that an approval answers. Others, such as the one for leaving the project, stay the user's.
const APPROVED_PERMISSIONS: [&str; 2] = ["edit", "bash"];

pub(super) struct OpenCode;

impl Protocol for OpenCode {
    fn event(&self, payload: &Fields) -> Option<Event> {
        let input = payload.object("input");
        match input.object("event").text("type").as_deref() {
            Some("session.created") => Some(Event::Start),
            Some("session.idle") => super::claude::first_stop(payload),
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
            super::user_dir("XDG_DATA_HOME", ".local/share").map(|dir| dir.join("opencode/plans")),
        );
        Ok(Call { cwd, host_dirs, ..Call::default() })
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let (input, cwd) = (payload.object("input"), call.cwd.clone());
        let args = input.raw("args").or_else(|| payload.object("output").raw("args"));
        tools::read(TOOLS, input.required("tool")?, args, &|path| cwd.join(path), call)
    }

    fn can_ask(&self) -> bool {
        false
    }

    fn reply(&self, _payload: &Fields, answer: Answer) -> Option<Value> {
        Some(match answer {
            Answer::Nothing => json!({}),
            Answer::Verdict { verdict, reason, .. } if verdict.stops() => json!({"deny": reason}),
            Answer::Verdict { verdict: Verdict::Allow, note, .. } => {
                json!({"approve": APPROVED_PERMISSIONS, "context": note})
            }
            Answer::Verdict { note, .. } => json!({"context": note}),
            Answer::Context(text) => json!({"context": text}),
            Answer::Continue(reason) => json!({"prompt": reason}),
        })
    }
}
