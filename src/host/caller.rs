//! Whose command firegate is running as: an agent's, or a person's.

use std::env;
use std::io::{self, IsTerminal};

use crate::model::Actor;
use crate::session::Calls;

/// The variables in which hosts tell a command the id of its conversation.
const SESSION_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SESSION_ID", "COPILOT_AGENT_SESSION_ID"];
/// Set by the one host that gives its commands a terminal.
const AGENTS_TERMINAL: &str = "GEMINI_CLI";

/// The conversation that the environment names.
pub fn named_session() -> Option<Actor> {
    let id = SESSION_VARIABLES.iter().find_map(|name| env::var(name).ok())?;
    Some(Actor::new(Some(&id), None))
}

/// The conversation from which this command was started, if it was from one.
pub fn calling_session(calls: &Calls) -> Option<Actor> {
    let named = named_session();
    // A call that a person has just turned down still looks open while they type their own.
    let is_typed =
        named.is_none() && io::stdin().is_terminal() && env::var_os(AGENTS_TERMINAL).is_none();
    if is_typed { None } else { calls.caller(named.as_ref()) }
}
