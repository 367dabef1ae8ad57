//! When Claude Code lets a command be rewritten, and the replies that do it.
//!
//! An approval is given only at `PermissionRequest`. At `PreToolUse`, a slower hook's rewrite would
//! replace firegate's while the approval stood, and the command would run unconfined.

use serde_json::{Value, json};

use crate::host::fields::Fields;
use crate::host::rewrite::{self, Opening};

pub fn is_permission_request(payload: &Fields) -> bool {
    payload.text("hook_event_name").is_some_and(|name| name == "PermissionRequest")
}

pub(super) fn opening(payload: &Fields) -> Option<Opening> {
    let is_prompting = is_permission_request(payload);
    // The client is not known to take a rewritten command at any other event.
    if !is_prompting && payload.text("hook_event_name")? != "PreToolUse" {
        return None;
    }
    // That prompt is about the client's own sandbox.
    if payload.object("tool_input").is_true("dangerouslyDisableSandbox") {
        return None;
    }
    match payload.text("permission_mode")?.as_str() {
        // A prompt in that mode comes from one of the user's own rules.
        "bypassPermissions" => (!is_prompting).then_some(Opening::NoPrompts),
        "default" | "acceptEdits" | "auto" if is_prompting => Some(Opening::Prompt),
        "default" | "acceptEdits" => Some(Opening::Later),
        _ => None,
    }
}

pub(super) fn reply(payload: &Fields, command: String, note: Option<String>) -> Value {
    let input = rewrite::tool_input(payload, command);
    let mut output = json!({"hookEventName": payload.text("hook_event_name")});
    if is_permission_request(payload) {
        output["decision"] = json!({"behavior": "allow", "updatedInput": input});
    } else {
        output["updatedInput"] = input;
        if let Some(note) = note {
            output["additionalContext"] = note.into();
        }
    }
    json!({"hookSpecificOutput": output})
}
