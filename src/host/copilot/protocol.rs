//! Its payloads and its replies.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::host::fields::{self, Fields};
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event, claude};
use crate::model::{Call, Verdict};
use crate::os::{dir_from_env, user_dir};
use crate::policy::settings::RiskyHost;

const TOOLS: &Table = &[
    (&["bash", "Bash"], Tool::Shell { dir: &[] }),
    (&["create", "Write"], Tool::Write { path: "path", content: "file_text" }),
    (&["edit", "Edit"], Tool::Edit { path: "path", old: "old_str", new: "new_str", all: "" }),
    (&["apply_patch"], Tool::Patch("input")),
    (&["view", "Read"], Tool::Read("path")),
    (&["grep", "rg", "Grep"], Tool::Grep { path: "paths", lists: false }),
    (&["glob", "Glob"], Tool::List("paths")),
    (&["powershell", "PowerShell"], Tool::PowerShell),
];

pub struct Wire;

impl Protocol for Wire {
    fn event(&self, payload: &Fields) -> Option<Event> {
        let has = |key| payload.has(key);
        if has("hook_event_name") {
            claude::named_event(payload)
        } else if has("hookName") {
            None
        } else if has("toolName") {
            Some(if has("toolResult") || has("error") { Event::PostTool } else { Event::PreTool })
        } else if has("stopReason") {
            claude::first_stop(payload)
        } else if has("source") || has("agentName") {
            Some(Event::Start)
        } else {
            Some(Event::PreTool)
        }
    }

    fn session(&self, payload: &Fields) -> anyhow::Result<Call> {
        let ids = ["sessionId", "session_id", "parentAgentId", "parent_agent_id"]
            .map(|key| payload.text(key));
        let ids = ids.into_iter().flatten().filter(|id| !id.is_empty() && !id.contains(['/', '.']));
        let own = user_dir("COPILOT_HOME", ".copilot");
        Ok(Call {
            cwd: payload.absolute("cwd")?,
            launch_dir: dir_from_env("COPILOT_PROJECT_DIR"),
            host_dirs: ids
                .filter_map(|id| Some(own.as_ref()?.join("session-state").join(id)))
                .collect(),
            ..Call::default()
        })
    }

    /// A sub-agent has a session id of its own, and names its parent.
    fn ids(&self, payload: &Fields) -> [Option<String>; 3] {
        let first = |keys: [&str; 2]| keys.into_iter().find_map(|key| payload.text(key));
        let own = first(["sessionId", "session_id"]);
        match first(["parentAgentId", "parent_agent_id"]) {
            Some(parent) => [Some(parent), own, None],
            None => [own, None, None],
        }
    }

    /// An approval overrides the user's deny rules.
    fn risk(&self) -> Option<RiskyHost> {
        Some(RiskyHost::Copilot)
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let Some(name) = payload.text("toolName") else {
            return tools::read_named(TOOLS, payload, call);
        };
        let input = payload.raw("toolArgs");
        let cwd = call.cwd.clone();
        // Earlier releases send the arguments as JSON inside a string.
        let inner = input.and_then(fields::text).and_then(|text| RawValue::from_string(text).ok());
        tools::read(TOOLS, name, inner.as_deref().or(input), &|path| cwd.join(path), call)
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value> {
        match answer {
            Answer::Nothing | Answer::Confined { .. } => None,
            Answer::Verdict { verdict: Verdict::Pass, note, .. } => {
                note.map(|note| json!({"additionalContext": note}))
            }
            Answer::Verdict { verdict, reason, note } => {
                let mut reply =
                    json!({"permissionDecision": verdict, "permissionDecisionReason": reason});
                if let Some(note) = note {
                    reply["additionalContext"] = note.into();
                }
                // A refusal in both shapes holds even if the caller was Claude Code after all.
                if verdict.stops() && payload.has("hook_event_name") {
                    let mut nested = reply.clone();
                    nested["hookEventName"] = "PreToolUse".into();
                    reply["hookSpecificOutput"] = nested;
                }
                Some(reply)
            }
            Answer::Context(text) => Some(json!({"additionalContext": text})),
            Answer::Continue(reason) => Some(json!({"decision": "block", "reason": reason})),
        }
    }
}
