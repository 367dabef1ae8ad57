//! Who makes a call, and who made a change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text;

/// One conversation with an agent, or one of its sub-agents. Both names are safe as file names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Actor {
    pub session: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Actor {
    /// From the ids that a host gives.
    pub fn new(session: Option<&str>, agent: Option<&str>) -> Self {
        Self { session: file_name(session.unwrap_or("unnamed")), agent: agent.map(file_name) }
    }

    /// As much of a session's id as a person is shown.
    pub fn short_id(session: &str) -> String {
        super::text::plain(session).chars().take(8).collect()
    }

    /// A session answers for its sub-agents, and a sub-agent for itself alone.
    pub fn answers_for(&self, other: &Self) -> bool {
        self.session == other.session && (self.agent.is_none() || self.agent == other.agent)
    }
}

impl Default for Actor {
    fn default() -> Self {
        Self::new(None, None)
    }
}

/// `id` if it is short and plain, else its digest.
pub fn file_name(id: &str) -> String {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    match is_plain && (1..=64).contains(&id.len()) {
        true => id.to_owned(),
        false => text::digest(id)["sha256:".len()..][..32].to_owned(),
    }
}

/// Who last changed a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// A call of the actor who asks.
    Own,
    /// A call of another.
    OtherAgent,
    /// It changed while a call ran that has not ended.
    RunningCall,
    /// It changed while no tool call ran.
    Person,
    /// No calls were on record at that time.
    Unknown,
}

impl Author {
    /// Whether it is certain to be an agent.
    pub fn is_agent(self) -> bool {
        matches!(self, Self::Own | Self::OtherAgent)
    }
}
