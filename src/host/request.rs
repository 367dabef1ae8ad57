//! One run of a hook: from the bytes on stdin to a call, and from an answer to the reply.

use anyhow::{Context, bail};

use super::fields::Fields;
use super::{Answer, Event, Host, Opening, claude, registration, rewrite};
use crate::model::{Action, Actor, Call, Decision, Effect, Verdict, actor, text};
use crate::{config, os};

/// The size past which a payload is refused unread.
pub const PAYLOAD_LIMIT: usize = 64 << 20;

/// How much of an oversized payload is searched for its event.
const HEAD: usize = 64 << 10;

/// One run of a hook.
pub struct Request<'a> {
    /// The host that really calls, which is not always the one that the hook was registered for.
    host: Host,
    borrowed: bool,
    payload: Fields<'a>,
    /// Why the payload could be read only in part.
    fault: Option<String>,
    approvable: bool,
    /// A line for the person, which the agent does not get.
    pub notice: Option<String>,
}

impl<'a> Request<'a> {
    /// Reads as much of `input` as is sound: a broken payload may still say which reply is due.
    pub fn new(registered: Host, input: &'a [u8]) -> Self {
        let (payload, fault) = if input.len() > PAYLOAD_LIMIT {
            let limit = PAYLOAD_LIMIT >> 20;
            (
                Fields::read(&input[..HEAD]).0,
                Some(format!("it is past the limit of {limit} MiB: split the change up")),
            )
        } else {
            let (payload, error) = Fields::read(input);
            (payload, error.map(|error| error.to_string()))
        };
        let host =
            if registered == Host::Claude { claude::real_caller(&payload) } else { registered };
        Self { host, borrowed: host != registered, payload, fault, approvable: false, notice: None }
    }

    /// The event to answer, if there is one.
    pub fn event(&self) -> Option<Event> {
        let event = self.host.protocol().event(&self.payload)?;
        // Claude Code runs a plugin's hook as well as the same one in the project's settings.
        // Another plugin's variable may be inherited, so the folder must be that of firegate's.
        let is_plugin = os::dir_from_env("CLAUDE_PLUGIN_ROOT")
            .is_some_and(|root| root.join("hosts/claude.json").exists());
        let answered_elsewhere = (self.borrowed || is_plugin) && self.has_own_hook();
        let is_moot = event == Event::Permission && !self.may_approve();
        (!answered_elsewhere && !is_moot).then_some(event)
    }

    /// Whether a start is that of a new conversation, and not of a sub-agent or after a compaction.
    pub fn starts_afresh(&self) -> bool {
        let is_sub_agent =
            self.host.protocol().ids(&self.payload)[1].is_some() || self.payload.has("agentName");
        !is_sub_agent && self.payload.text("source").is_none_or(|source| source != "compact")
    }

    /// Whether a start is that of a conversation which takes the place of a cleared one.
    pub fn follows_clearing(&self) -> bool {
        self.payload.text("source").is_some_and(|source| source == "clear")
    }

    pub fn accepted_plan(&self) -> Option<String> {
        self.host.protocol().accepted_plan(&self.payload)
    }

    pub fn opening_plan(&self) -> Option<String> {
        self.host.protocol().opening_plan(&self.payload)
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
            if matches!(event, Event::PreTool | Event::Permission | Event::PostTool) {
                self.approvable = self.host.protocol().read_tool(&self.payload, &mut call)?;
            }
            if event == Event::PostTool {
                rewrite::undo(&mut call);
            }
            let [session, agent, id] = self.host.protocol().ids(&self.payload);
            call.actor = Actor::new(session.as_deref(), agent.as_deref());
            call.id = actor::file_name(&id.unwrap_or_else(|| likeness(&call)));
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

    /// Whether the call's command can be rewritten to run confined.
    pub fn opening(&self) -> Option<Opening> {
        self.host.protocol().opening(&self.payload)
    }

    /// Whether [`Event::Permission`] is answered only for a command that will run confined.
    pub fn approves_only_confined(&self) -> bool {
        self.host.protocol().approves_only_confined()
    }

    /// Whether a note can go with the verdict. If not, it waits for the end of the call.
    pub fn carries_notes(&self) -> bool {
        self.host.protocol().carries_notes()
    }

    /// What to print. Every host is answered with exit code 0.
    pub fn reply(&self, answer: Answer) -> String {
        let mut reply = self.host.protocol().reply(&self.payload, answer);
        if let Some(notice) =
            self.notice.as_deref().filter(|_| self.host.protocol().shows_notices())
        {
            reply.get_or_insert_default()["systemMessage"] = notice.into();
        }
        reply.map(|reply| format!("{reply}\n")).unwrap_or_default()
    }

    /// Where an approval lifts one of the host's own protections, the user must opt in.
    fn may_approve(&self) -> bool {
        let Some(risky) = self.host.protocol().risk() else { return true };
        config::load(None, None).is_ok_and(|policy| policy.settings.hosts.approve.contains(&risky))
    }

    fn has_own_hook(&self) -> bool {
        let session = self.host.protocol().session(&self.payload);
        session.is_ok_and(|call| {
            registration::is_registered(self.host, call.launch_dir.as_ref().unwrap_or(&call.cwd))
        })
    }
}

/// Stands in for the id of a call that has none. It is the same before the call and after it.
fn likeness(call: &Call) -> String {
    let named = call.actions.iter().map(|action| match action {
        Action::Shell { script: text, .. } | Action::Patch { text, .. } => {
            text::clip(text, 2000).into_owned()
        }
        Action::Direct(Effect::Write { path, .. } | Effect::Delete { path, .. }) => {
            path.display().to_string()
        }
        Action::Direct(_) => String::new(),
    });
    format!("{} {}", call.tool, named.collect::<String>())
}
