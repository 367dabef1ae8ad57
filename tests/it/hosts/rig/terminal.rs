//! Claude Code on a terminal, which tmux provides, with the test as the person at the keys.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::model::Model;
use super::{ToolCall, clients};
use crate::support::{Ran, Sandbox};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Terminal<'a> {
    sandbox: &'a Sandbox,
    _model: Model,
}

impl<'a> Terminal<'a> {
    /// Starts the client in `mode`, past its first-run questions, and waits for its input box.
    pub fn open(sandbox: &'a Sandbox, mode: &str, script: Vec<ToolCall>) -> Self {
        assert!(
            std::env::var_os(super::ISOLATED).is_some(),
            "a client runs only inside `rig::isolated`"
        );
        let answered = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {sandbox.fill("{repo}"): {"hasTrustDialogAccepted": true}},
        });
        sandbox.write("../.claude.json", answered.to_string());
        let model = Model::serve(script);
        let headless = clients::command(super::Host::Claude, sandbox, &model.url());
        let client = headless.get_args().nth(1).unwrap();
        let terminal = Self { sandbox, _model: model };
        let mut tmux = terminal.tmux(&["new-session", "-d", "-x", "200", "-y", "150"]);
        tmux.envs(headless.get_envs().filter_map(|(name, value)| Some((name, value?))));
        tmux.env("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false");
        Ran::of(tmux.arg(client).args(["--permission-mode", mode]), b"").exits(0);
        terminal.wait_for("❯");
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> std::process::Command {
        let mut tmux = self.sandbox.command("tmux");
        tmux.arg("-S").arg(self.sandbox.root.join("tmux")).args(arguments);
        tmux
    }

    /// `None` once the client has ended.
    fn screen(&self) -> Option<String> {
        let ran = Ran::of(&mut self.tmux(&["capture-pane", "-p", "-J"]), b"");
        (ran.code == 0).then_some(ran.stdout)
    }

    #[track_caller]
    fn wait_until(&self, what: &str, is_there: impl Fn(Option<&str>) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.screen();
            if is_there(screen.as_deref()) {
                return screen.unwrap_or_default();
            }
            let screen = screen.unwrap_or_else(|| panic!("the client ended before {what}"));
            assert!(start.elapsed() < PATIENCE, "no {what} on:\n{}", screen.trim_end());
            thread::sleep(Duration::from_millis(100));
        }
    }

    /// Returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.is_some_and(|screen| screen.contains(text)))
    }

    fn press(&self, keys: &[&str]) {
        // The client ignores keys that come right after a dialog opens, and takes fast ones for a
        // paste.
        thread::sleep(Duration::from_secs(1));
        Ran::of(self.tmux(&["send-keys"]).args(keys), b"").exits(0);
    }

    pub fn enter(&self, line: &str) {
        self.press(&["-l", line]);
        self.wait_for(line);
        self.press(&["Enter"]);
    }

    /// Picks the numbered answer that holds `text`.
    #[track_caller]
    pub fn choose(&self, text: &str) {
        let screen = self.wait_for(text);
        let line = screen.lines().rfind(|line| line.contains(text)).unwrap();
        self.press(&[line.matches(|c: char| c.is_ascii_digit()).next().unwrap()]);
    }

    pub fn exit(self) {
        self.enter("/exit");
        self.wait_until("exit", |screen| screen.is_none());
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]).output().ok();
    }
}
