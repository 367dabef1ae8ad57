//! Runs a real agent client against a scripted model: in a network namespace of its own, with an
//! empty environment, a new home and a dummy key. `.ci/steps/hosts` installs the clients.
//!
//! ```ignore
//! rig::isolated(|| {
//!     let sandbox = Sandbox::armed();
//!     sandbox.sh("firegate init --yes --host claude");
//!     let calls = vec![rig::shell(Host::Claude, "git status")];
//!     let session = rig::run(Host::Claude, &sandbox, calls);
//!     assert!(session.refused().is_empty() && session.heard_after(0).contains("On branch"));
//! });
//! ```

mod clients;
mod model;
mod terminal;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use clients::{claude_code, codex_hook_trust};
pub use firegate::host::Host;
use serde_json::{Value, json};
pub use terminal::Terminal;

use crate::support::{Ran, Sandbox};

const ISOLATED: &str = "FIREGATE_TEST_IS_ISOLATED";

#[derive(Debug, Clone)]
pub struct ToolCall {
    pub tool: &'static str,
    pub input: Value,
}

/// What happened in one run of a client.
pub struct Session {
    pub ran: Ran,
    /// What the client sent to the model, turn by turn.
    requests: Vec<Value>,
}

/// A file under `target/ci-tools/`.
pub fn tool(path: &str) -> PathBuf {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/ci-tools").join(path);
    assert!(file.exists(), "{} is missing: `.ci/steps/hosts install` installs it", file.display());
    file
}

/// Runs the calling test again where nothing but the loopback interface can be reached.
pub fn isolated(test: impl FnOnce()) {
    if env::var_os(ISOLATED).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new("unshare");
    command.args((!rustix::process::geteuid().is_root()).then_some("--map-root-user")).arg("--net");
    command.args(["sh", "-c", "PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec \"$@\"", "sh"]);
    command.arg(env::current_exe().unwrap()).args([&name, "--exact", "--include-ignored"]);
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).env(ISOLATED, "1");
    Ran::of(&mut command, b"").exits(0).says("1 passed");
}

/// Runs `host` in the sandbox's repository until the model has made every call and the client ends.
pub fn run(host: Host, sandbox: &Sandbox, script: Vec<ToolCall>) -> Session {
    run_with(host, sandbox, script, &[])
}

/// As [`run`], with more arguments for the client.
pub fn run_with(
    host: Host,
    sandbox: &Sandbox,
    script: Vec<ToolCall>,
    arguments: &[&str],
) -> Session {
    assert!(env::var_os(ISOLATED).is_some(), "a client runs only inside `rig::isolated`");
    let calls = script.len();
    let model = model::Model::serve(script);
    let ran = Ran::of(clients::command(host, sandbox, &model.url()).args(arguments), b"");
    let requests = model.finish();
    assert!(requests.len() > calls, "{host} stopped after {} turns: {ran:?}", requests.len());
    Session { ran, requests }
}

/// The call that runs `command` in the host's shell.
pub fn shell(host: Host, command: &str) -> ToolCall {
    let (tool, input) = match host {
        Host::Claude => ("Bash", json!({"command": command})),
        Host::Codex => ("exec_command", json!({"cmd": command, "login": false})),
        Host::Gemini => ("run_shell_command", json!({"command": command})),
        _ => ("bash", json!({"command": command, "description": "Run it"})),
    };
    ToolCall { tool, input }
}

/// In place of a call: the agent or sub-agent at work says that it is done.
pub fn end_turn() -> ToolCall {
    ToolCall { tool: "", input: Value::Null }
}

/// The call that writes a new file of one line.
pub fn create(host: Host, file: &Path, line: &str) -> ToolCall {
    let content = format!("{line}\n");
    let (tool, input) = match host {
        Host::Claude => ("Write", json!({"file_path": file, "content": content})),
        Host::Codex => (
            "apply_patch",
            json!(format!(
                "*** Begin Patch\n*** Add File: {}\n+{content}*** End Patch\n",
                file.display()
            )),
        ),
        Host::Gemini => ("write_file", json!({"file_path": file, "content": content})),
        Host::Copilot => ("create", json!({"path": file, "file_text": content})),
        _ => ("write", json!({"filePath": file, "content": content})),
    };
    ToolCall { tool, input }
}

impl Session {
    /// The texts that the model read for the first time in a turn. Turn 0 is the one before any
    /// call.
    pub fn heard_in(&self, turn: usize) -> String {
        let mut new = texts(&self.requests[turn]);
        for old in
            turn.checked_sub(1).map(|earlier| texts(&self.requests[earlier])).unwrap_or_default()
        {
            new.iter().position(|text| *text == old).map(|index| new.remove(index));
        }
        new.join("\n")
    }

    /// The result of the script's call number `call`, with whatever hooks added to it.
    pub fn heard_after(&self, call: usize) -> String {
        self.heard_in(call + 1)
    }

    /// There is one turn more than there are calls, and one more for each stop that was refused.
    pub fn turns(&self) -> usize {
        self.requests.len()
    }

    /// The input of each call that Claude Code denied, or would have prompted for.
    pub fn refused(&self) -> Vec<Value> {
        self.ran.json()["permission_denials"]
            .as_array()
            .unwrap()
            .iter()
            .map(|denial| denial["tool_input"].clone())
            .collect()
    }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
