//! Its payloads and its replies.

use std::env;

use serde_json::{Value, json};

use crate::git::Layout;
use crate::host::claude::is_permission_request;
use crate::host::fields::Fields;
use crate::host::protocol::Protocol;
use crate::host::tools::{self, Table, Tool};
use crate::host::{Answer, Event, Opening, claude, rewrite};
use crate::model::{Call, Verdict};
use crate::policy::settings::RiskyHost;

const TOOLS: &Table = &[
    (&["Bash"], Tool::Shell { dir: &[] }),
    (&["apply_patch"], Tool::Patch("command")),
    (&["view_image"], Tool::Read("path")),
];

pub struct Wire;

impl Protocol for Wire {
    fn event(&self, payload: &Fields) -> Option<Event> {
        if is_permission_request(payload) {
            Some(Event::Permission)
        } else {
            claude::named_event(payload)
        }
    }

    fn session(&self, payload: &Fields) -> anyhow::Result<Call> {
        Ok(Call { cwd: payload.absolute("cwd")?, ..Call::default() })
    }

    /// An approval lifts its sandbox.
    fn risk(&self) -> Option<RiskyHost> {
        Some(RiskyHost::Codex)
    }

    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
        let is_known = tools::read_named(TOOLS, payload, call)?;
        // The payload's `cwd` follows a command's `workdir`, which must not lead out from under the
        // fire. The hook itself runs in the session's directory.
        let session = payload.absolute("workspace_cwd").or_else(|_| env::current_dir())?;
        if session != call.cwd && Layout::discover(&session)?.is_some() {
            call.cwd = session;
        }
        Ok(is_known && is_permission_request(payload) && !payload.is_true("tool_target_is_remote"))
    }

    fn can_ask(&self) -> bool {
        false
    }

    /// A rewritten command skips no prompt, and an approval takes no rewritten command.
    fn opening(&self, payload: &Fields) -> Option<Opening> {
        let is_unprompted = payload.text("permission_mode")? == "bypassPermissions";
        let is_local = !payload.is_true("tool_target_is_remote");
        (is_unprompted && is_local && !is_permission_request(payload)).then_some(Opening::NoPrompts)
    }

    fn shows_notices(&self) -> bool {
        true
    }

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value> {
        if let Answer::Confined { command, note, .. } = answer {
            let mut output = json!({
                "hookEventName": "PreToolUse", "permissionDecision": "allow",
                "updatedInput": rewrite::tool_input(payload, command)
            });
            if let Some(note) = note {
                output["additionalContext"] = note.into();
            }
            return Some(json!({"hookSpecificOutput": output}));
        }
        if !is_permission_request(payload) {
            return claude::reply(payload, answer);
        }
        let decision = match answer {
            Answer::Verdict { verdict: Verdict::Allow, .. } => json!({"behavior": "allow"}),
            Answer::Verdict { verdict: Verdict::Deny, reason, .. } => {
                json!({"behavior": "deny", "message": reason})
            }
            _ => return None,
        };
        Some(json!({
            "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}
        }))
    }
}
