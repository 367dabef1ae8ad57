//! Work with no issue: a conversation's own fire, and the account of what it did.

mod accounts;
mod fires;
mod logs;
mod own_files;

use serde_json::{Value, json};

use crate::support::{BINARY, Ran, Reply, Sandbox};

const PLAN: &str = "# Renew loans\n\n## Files to change\n- `src/loans/renew.ts`\n";
const RENEW: &str = "src/loans/renew.ts";
const RATE: &str = "src/fines/rate.ts";

/// One conversation with Claude Code.
#[derive(Clone, Copy)]
struct Talk<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    mode: &'a str,
    entry_point: &'a str,
}

impl<'a> Talk<'a> {
    fn start(sandbox: &'a Sandbox, id: &'a str) -> Self {
        let talk = Self { sandbox, id, mode: "default", entry_point: "cli" };
        talk.send("SessionStart", json!({"source": "startup"}));
        talk
    }

    /// A conversation whose person has accepted [`PLAN`].
    fn planned(sandbox: &'a Sandbox) -> Self {
        let talk = Self::start(sandbox, "one");
        talk.accept(PLAN);
        talk
    }

    fn send(&self, event: &str, fields: Value) -> Ran {
        let mut payload = self.sandbox.payload(event, "", "", json!({}));
        payload["session_id"] = self.id.into();
        payload["permission_mode"] = self.mode.into();
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let mut hook = self.sandbox.command(BINARY);
        hook.args(["hook", "claude"]).env("CLAUDE_CODE_ENTRYPOINT", self.entry_point);
        Ran::of(&mut hook, payload.to_string().as_bytes()).exits(0)
    }

    fn accept(&self, plan: &str) -> Ran {
        let result = json!({"plan": plan, "isAgent": false});
        self.send("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": result}))
    }

    fn writing(&self, path: &str) -> Value {
        let input = json!({
            "file_path": self.sandbox.repo.join(self.sandbox.fill(path)), "content": "// new\n"
        });
        json!({"tool_name": "Write", "tool_input": input})
    }

    fn show_write(&self, path: &str) -> Reply {
        Reply::of(self.send("PreToolUse", self.writing(path)))
    }

    fn show_bash(&self, command: &str) -> Reply {
        Reply::of(
            self.send(
                "PreToolUse",
                json!({"tool_name": "Bash", "tool_input": {"command": command}}),
            ),
        )
    }

    /// A whole call, to which the person says yes if they are asked.
    fn writes(&self, path: &str) -> Reply {
        let reply = self.show_write(path);
        assert_ne!(reply.verdict, "deny", "{}", reply.reason);
        self.sandbox.write(path, "// new\n");
        assert_eq!(self.send("PostToolUse", self.writing(path)).stdout, "");
        reply
    }

    /// The same for a harmless command.
    fn runs(&self, command: &str) -> Ran {
        assert_ne!(self.show_bash(command).verdict, "deny");
        let ran = self.sandbox.run(command);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        self.send("PostToolUse", call);
        ran
    }

    /// The line that the person sees at a stop, which must not be refused.
    fn stops(&self) -> Option<String> {
        let ran = self.send("Stop", json!({"stop_hook_active": false})).never_says("block");
        (!ran.stdout.is_empty()).then(|| ran.json()["systemMessage"].as_str().unwrap().to_owned())
    }

    fn ends(&self) {
        self.send("SessionEnd", json!({"reason": "prompt_input_exit"}));
    }
}
