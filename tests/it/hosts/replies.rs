//! Reads a reply as each host does. Whatever a host would not understand is a failure here.

use serde_json::Value;

use super::rig::Host;
use crate::support::{BINARY, Ran, Sandbox};

/// `deny`, `ask`, `allow`, `continue`, `context` or `nothing`, with the text that the model gets.
#[derive(Debug)]
pub struct Heard(pub &'static str, pub String);

impl Heard {
    #[track_caller]
    pub fn is(self, effect: &str, text: &str) {
        assert!(
            self.0 == effect && self.1.contains(text),
            "expected {effect} with {text:?}, got {self:?}"
        );
    }
}

/// Sends `payload` to the hook that is registered for `registered`, and reads the reply as `caller`
/// does.
#[track_caller]
pub fn send_as(caller: Host, registered: Host, sandbox: &Sandbox, payload: &str) -> Heard {
    let mut command = sandbox.command(BINARY);
    command.args(["hook", registered.name()]).env("CLAUDE_PROJECT_DIR", &sandbox.repo);
    let ran = Ran::of(&mut command, sandbox.fill(payload).as_bytes()).exits(0);
    let reply =
        if ran.stdout.is_empty() && caller != Host::Cursor { Value::Null } else { ran.json() };
    read(caller, &serde_json::from_str(payload).unwrap_or_default(), &reply)
}

#[track_caller]
pub fn send(host: Host, sandbox: &Sandbox, payload: impl ToString) -> Heard {
    send_as(host, host, sandbox, &payload.to_string())
}

fn read(host: Host, payload: &Value, reply: &Value) -> Heard {
    let event = payload["hook_event_name"].as_str();
    let nested = &reply["hookSpecificOutput"];
    if !nested.is_null() {
        assert_eq!(nested["hookEventName"], event.unwrap_or("PreToolUse"));
    }
    let heard = |effect, text: &Value| text.as_str().map(|text| Heard(effect, text.to_owned()));
    let decided = |output: &Value| {
        let effect = ["deny", "ask", "allow"]
            .into_iter()
            .find(|effect| output["permissionDecision"] == *effect)?;
        heard(effect, &output["permissionDecisionReason"])
    };
    let blocked = || heard("continue", &reply["reason"]).filter(|_| reply["decision"] == "block");
    let understood = match host {
        Host::Claude => {
            decided(nested).or_else(blocked).or(heard("context", &nested["additionalContext"]))
        }
        Host::Codex => {
            let keys = |value: &Value| value.as_object().map_or(0, serde_json::Map::len);
            let denial = decided(nested)
                .filter(|heard| heard.0 == "deny" && keys(reply) == 1 && keys(nested) == 3);
            let approval =
                heard("allow", &nested["decision"]["behavior"]).filter(|heard| heard.1 == "allow");
            denial.or(approval).or_else(blocked).or(heard("context", &nested["additionalContext"]))
        }
        Host::Gemini if reply["decision"] == "deny" => {
            heard(if event == Some("AfterAgent") { "continue" } else { "deny" }, &reply["reason"])
        }
        Host::Gemini if reply["decision"] == "ask" => heard("ask", &reply["systemMessage"]),
        Host::Gemini => {
            heard("context", &nested["additionalContext"]).filter(|_| event != Some("BeforeTool"))
        }
        Host::Copilot => {
            decided(reply).or_else(blocked).or(heard("context", &reply["additionalContext"]))
        }
        Host::Cursor if reply["permission"] == "deny" => heard("deny", &reply["user_message"]),
        Host::Cursor if reply["permission"] == "allow" => Some(Heard("nothing", String::new())),
        Host::Cursor => heard("continue", &reply["followup_message"])
            .or(heard("context", &reply["additional_context"])),
        Host::OpenCode => heard("deny", &reply["deny"])
            .or(heard("allow", &reply["approve"][0]))
            .or(heard("continue", &reply["prompt"]))
            .or(heard("context", &reply["context"])),
    };
    understood.unwrap_or_else(|| {
        assert!(
            reply.as_object().is_none_or(|reply| reply.values().all(Value::is_null)),
            "{host} cannot read {reply}"
        );
        Heard("nothing", String::new())
    })
}
