//! What every host's way of asking and of being answered has in common.

use serde_json::Value;

use super::fields::Fields;
use super::rewrite::Opening;
use crate::model::{Call, Verdict};
use crate::policy::settings::RiskyHost;

/// The moments at which firegate has something to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    PreTool,
    /// The host is about to prompt for a call that the pre-tool hook let by.
    Permission,
    PostTool,
    /// The agent wants to finish, and has not been sent back yet.
    Stop,
    /// It wants to finish after having been sent back, and may.
    LastStop,
    /// A person has sent a prompt.
    Prompt,
    /// A session or a sub-agent begins.
    Start,
    /// The conversation is over.
    End,
}

/// What firegate says.
#[derive(Debug)]
pub enum Answer {
    Nothing,
    /// The verdict on a call that has yet to run. `note` is for the agent even if the call goes
    /// ahead.
    Verdict {
        verdict: Verdict,
        reason: String,
        note: Option<String>,
    },
    /// The call is to run this command instead, with no prompt if `approves`.
    Confined {
        command: String,
        approves: bool,
        note: Option<String>,
    },
    /// Text for the agent to read.
    Context(String),
    /// Why the agent must go on.
    Continue(String),
}

/// One host's way of asking and of being answered.
pub(super) trait Protocol {
    /// `None` for an event that needs no answer. A payload that names no event counts as a pre-tool
    /// one, so that it is refused.
    fn event(&self, payload: &Fields) -> Option<Event>;

    /// The session's directories, with no action yet.
    fn session(&self, payload: &Fields) -> anyhow::Result<Call>;

    /// Adds the tool's name and actions to `call`, and returns whether the host may be told to skip
    /// its prompt.
    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool>;

    /// The ids of the conversation, of a sub-agent and of the call, as far as the payload has them.
    fn ids(&self, payload: &Fields) -> [Option<String>; 3] {
        ["session_id", "agent_id", "tool_use_id"].map(|key| payload.text(key))
    }

    /// Whether it can put a question to a person.
    fn can_ask(&self) -> bool;

    /// Whether a note can go with the verdict. If not, it waits for the end of the call.
    fn carries_notes(&self) -> bool {
        true
    }

    /// Whether it shows a reply's `systemMessage` to the person.
    fn shows_notices(&self) -> bool {
        false
    }

    /// The plan that a person has accepted, if this is the end of the call that put it to them.
    fn accepted_plan(&self, _payload: &Fields) -> Option<String> {
        None
    }

    /// The plan that the conversation began with, if accepting one cleared the last.
    fn opening_plan(&self, _payload: &Fields) -> Option<String> {
        None
    }

    /// Its name under `[hosts] approve`, if an approval lifts a protection of its own.
    fn risk(&self) -> Option<RiskyHost> {
        None
    }

    /// Whether the command of this call can be rewritten to run confined.
    fn opening(&self, _payload: &Fields) -> Option<Opening> {
        None
    }

    /// Whether its [`Event::Permission`] is answered only for a command that will run confined.
    fn approves_only_confined(&self) -> bool {
        false
    }

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value>;
}
