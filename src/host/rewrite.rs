//! Putting a line in front of a host's command, so that it runs confined.

use serde_json::{Value, json};

use super::fields::Fields;
use crate::model::{Action, Call};

pub const SCRIPT_NAME: &str = "confine.sh";
const ENDING: &str = " || exit 125";

/// What a host lets firegate do with a command that could run confined.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// It is about to prompt, and takes a rewritten command with an approval.
    Prompt,
    /// It will come back with that opening if it has to prompt.
    Later,
    /// It will run the command unasked, and takes a rewritten one.
    NoPrompts,
}

/// The line that reads the script, given as the first of `words`, with the rest as its arguments.
pub fn first_line(words: &[String]) -> String {
    format!(". {}{ENDING}", words.join(" "))
}

/// After a call, a host shows the rewritten command. This gives the call its own again.
pub(super) fn undo(call: &mut Call) {
    if let [Action::Shell { script, .. }] = call.actions.as_mut_slice()
        && let Some((line, original)) = script.split_once('\n')
        && line.starts_with(". ")
        && line.contains(SCRIPT_NAME)
        && line.ends_with(ENDING)
    {
        *script = original.to_owned();
    }
}

/// The tool's whole input with another command, since a host replaces all of it.
pub(super) fn tool_input(payload: &Fields, command: String) -> Value {
    let input = payload.raw("tool_input").and_then(|raw| serde_json::from_str(raw.get()).ok());
    let mut input: Value = input.filter(Value::is_object).unwrap_or_else(|| json!({}));
    input["command"] = command.into();
    input
}
