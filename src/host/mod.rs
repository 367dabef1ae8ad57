//! The agent hosts: each one's payloads become the same calls, and verdicts become its exact reply.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod fields;
mod gemini;
mod mcp;
pub mod notes;
mod opencode;
pub mod registration;
mod tools;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, bail};
use fields::Fields;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config;
use crate::model::{Call, Decision, Verdict};
use crate::os::dir_from_env;
use crate::policy::settings::RiskyHost;

/// The size past which a payload is refused unread.
pub const PAYLOAD_LIMIT: usize = 64 << 20;
/// How much of an oversized payload is searched for its event.
const HEAD: usize = 64 << 10;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Host {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    OpenCode,
}

impl Host {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor, Self::OpenCode];

    /// The word on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
            Self::OpenCode => "opencode",
        }
    }

    fn protocol(self) -> &'static dyn Protocol {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::Copilot => &copilot::Copilot,
            Self::Cursor => &cursor::Cursor,
            Self::OpenCode => &opencode::OpenCode,
        }
    }
}

/// The product's name.
impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex CLI",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::Cursor => "Cursor",
            Self::OpenCode => "OpenCode",
        })
    }
}

/// The moments at which firegate has something to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    PreTool,
    /// The host is about to prompt for a call that the pre-tool hook let by.
    Permission,
    PostTool,
    /// The agent wants to finish, and has not been sent back yet.
    Stop,
    /// A session or a sub-agent begins.
    Start,
}

/// What firegate says.
#[derive(Debug)]
pub enum Answer {
    Nothing,
    /// The verdict on a call that has yet to run. `note` is for the agent even if the call goes ahead.
    Verdict {
        verdict: Verdict,
        reason: String,
        note: Option<String>,
    },
    /// Text for the agent to read.
    Context(String),
    /// Why the agent must go on.
    Continue(String),
}

/// One host's way of asking and of being answered.
trait Protocol {
    /// `None` for an event that needs no answer. A payload that names no event counts as a pre-tool
    /// one, so that it is refused.
    fn event(&self, payload: &Fields) -> Option<Event>;

    /// The session's directories, with no action yet.
    fn session(&self, payload: &Fields) -> anyhow::Result<Call>;

    /// Adds the tool's name and actions to `call`, and returns whether the host may be told to skip its prompt.
    fn read_tool(&self, payload: &Fields, call: &mut Call) -> anyhow::Result<bool>;

    fn can_ask(&self) -> bool;

    fn reply(&self, payload: &Fields, answer: Answer) -> Option<Value>;
}

/// One run of a hook.
pub struct Request<'a> {
    /// The host that really calls, which is not always the one that the hook was registered for.
    host: Host,
    borrowed: bool,
    payload: Fields<'a>,
    /// Why the payload could be read only in part.
    fault: Option<String>,
    approvable: bool,
}

impl<'a> Request<'a> {
    /// Reads as much of `input` as is sound: a broken payload may still say which reply is due.
    pub fn new(registered: Host, input: &'a [u8]) -> Self {
        let (payload, fault) = if input.len() > PAYLOAD_LIMIT {
            let limit = PAYLOAD_LIMIT >> 20;
            (
                Fields::read(&input[..HEAD]).0,
                Some(format!("it is past the limit of {limit} MB: split the change up")),
            )
        } else {
            let (payload, error) = Fields::read(input);
            (payload, error.map(|error| error.to_string()))
        };
        let host =
            if registered == Host::Claude { claude::real_caller(&payload) } else { registered };
        Self { host, borrowed: host != registered, payload, fault, approvable: false }
    }

    /// The event to answer, if there is one.
    pub fn event(&self) -> Option<Event> {
        let event = self.host.protocol().event(&self.payload)?;
        let answered_elsewhere = self.borrowed && self.has_own_hook();
        let is_moot = event == Event::Permission && !self.may_approve();
        (!answered_elsewhere && !is_moot).then_some(event)
    }

    /// Whether the whole payload was read. If not, a repeated stop cannot be told from a first one.
    pub fn is_sound(&self) -> bool {
        self.fault.is_none()
    }

    /// The call that the event is about. It has no actions where the event is about no tool.
    pub fn call(&mut self, event: Event) -> anyhow::Result<Call> {
        let mut read = || {
            if let Some(fault) = &self.fault {
                bail!("{fault}");
            }
            let mut call = self.host.protocol().session(&self.payload)?;
            if !matches!(event, Event::Stop | Event::Start) {
                self.approvable = self.host.protocol().read_tool(&self.payload, &mut call)?;
            }
            Ok(call)
        };
        read().with_context(|| format!("cannot read the payload from {}", self.host))
    }

    /// The decision, within what this host can safely be told.
    pub fn verdict(&self, decision: &Decision) -> Answer {
        let (verdict, advice) = match decision.verdict {
            Verdict::Allow if !self.approvable || !self.may_approve() => (Verdict::Pass, ""),
            Verdict::Ask if !self.host.protocol().can_ask() => (
                Verdict::Deny,
                " No prompt can be raised here: ask the person to run this in their own terminal.",
            ),
            verdict => (verdict, ""),
        };
        let note = (!decision.notes.is_empty()).then(|| decision.notes.join("\n"));
        Answer::Verdict { verdict, reason: decision.reason() + advice, note }
    }

    /// Whether a note can go with the verdict. If not, it waits for the end of the call.
    pub fn carries_notes(&self) -> bool {
        !matches!(self.host, Host::Gemini | Host::Cursor)
    }

    /// What to print. Every host is answered with exit code 0.
    pub fn reply(&self, answer: Answer) -> String {
        self.host
            .protocol()
            .reply(&self.payload, answer)
            .map(|reply| format!("{reply}\n"))
            .unwrap_or_default()
    }

    /// Approval lifts Codex's sandbox and overrides Copilot's deny rules, so there the user must opt in.
    fn may_approve(&self) -> bool {
        let risky = match self.host {
            Host::Codex => RiskyHost::Codex,
            Host::Copilot => RiskyHost::Copilot,
            _ => return true,
        };
        config::load(None, None).is_ok_and(|policy| policy.settings.hosts.approve.contains(&risky))
    }

    fn has_own_hook(&self) -> bool {
        let session = self.host.protocol().session(&self.payload);
        session.is_ok_and(|call| {
            registration::is_registered(self.host, call.launch_dir.as_ref().unwrap_or(&call.cwd))
        })
    }
}

/// Where a host keeps the user's files: in the folder that `variable` names, or in `default` under the home.
pub fn user_dir(variable: &str, default: &str) -> Option<PathBuf> {
    dir_from_env(variable).or_else(|| Some(dir_from_env("HOME")?.join(default)))
}
