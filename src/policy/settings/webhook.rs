//! Settings of the webhook. A project's need `firegate trust`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::named_enum;

/// Where to tell a person who is away. A project's keys need `firegate trust`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WebhookSettings {
    /// The address, such as that of a Slack incoming webhook. It is a secret: do not commit it.
    pub url: Option<String>,
    /// The variable that holds the address. It wins over `url`.
    pub url_env: Option<String>,
    /// The variable that holds the signing secret. The default is a secret that firegate makes.
    pub secret_env: Option<String>,
    /// The kinds of event to leave out.
    pub mute: Vec<EventKind>,
}

impl WebhookSettings {
    pub fn is_set(&self) -> bool {
        self.url.is_some() || self.url_env.is_some()
    }
}

named_enum! {
    pub enum EventKind {
        /// A dispatch waits for approval, or a pull request for its merge.
        Waiting,
        /// Under a fire, the agent's host shows a prompt.
        Asking,
        Halted,
        /// The agent has noted that it cannot go on.
        Blocked,
        /// CI or a gate failed, or the run was given up.
        Red,
        /// `done` passed, CI is green, or the work is merged.
        Done,
        Test,
    }
}
