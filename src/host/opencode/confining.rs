//! Whether OpenCode will prompt for a command. It must be rewritten before the host says so, and so
//! the plugin sends the user's `permission` settings along.

use std::path::Path;

use serde_json::Value;

use crate::host::fields::Fields;
use crate::host::rewrite::Opening;
use crate::model::{Case, name_matches};
use crate::os;

/// The shells that can start over, and those in whose place OpenCode runs bash.
const SHELLS: [&str; 4] = ["bash", "zsh", "fish", "nu"];

pub(super) fn opening(payload: &Fields) -> Option<Opening> {
    // An earlier plugin sends none, and would approve without rewriting.
    let config: Value = serde_json::from_str(payload.raw("config")?.get()).ok()?;
    let shell = config["shell"].as_str().map(String::from).or_else(|| os::variable("SHELL"));
    if shell.is_some_and(|shell| !SHELLS.iter().any(|name| Path::new(&shell).ends_with(name))) {
        return None;
    }
    let command = payload.object("output").object("args").text("command")?;
    let all = &config["permission"];
    let general = [&all["bash"]["*"], &all["bash"], &all["*"], all];
    let mut rules =
        all["bash"].as_object().into_iter().flatten().filter(|(words, _)| *words != "*");
    let has_own_rule = rules.any(|(words, action)| match action.as_str() {
        Some("allow") => name_matches(words, &command, Case::Sensitive),
        // The host tries each part of a command, so the words count wherever they stand.
        _ => words.split(['*', '?']).all(|piece| command.contains(piece.trim())),
    });
    match general.into_iter().find_map(Value::as_str).unwrap_or("allow") {
        "allow" => Some(Opening::NoPrompts),
        "ask" if !has_own_rule => Some(Opening::Prompt),
        _ => None,
    }
}
