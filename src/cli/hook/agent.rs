//! `firegate hook HOST`. Hosts read exit codes differently and most carry on after a crash, so every
//! outcome, a panic too, becomes a reply in the host's own protocol.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use anyhow::anyhow;

use crate::gate::{post_tool, pre_tool};
use crate::host::{Answer, Event, Host, PAYLOAD_LIMIT, Request, notes};
use crate::model::Decision;
use crate::pipeline::proof;
use crate::{report, setup};

/// The exit code that every host takes as a refusal, for when the reply cannot be printed.
const REFUSE: u8 = 2;

#[derive(clap::Subcommand)]
pub(super) enum AgentHook {
    /// Answer Claude Code; the payload comes on stdin
    Claude,
    /// Answer Codex CLI; the payload comes on stdin
    Codex,
    /// Answer Gemini CLI; the payload comes on stdin
    Gemini,
    /// Answer Copilot CLI; the payload comes on stdin
    Copilot,
    /// Answer Cursor; the payload comes on stdin
    Cursor,
    /// Answer the OpenCode plugin; the payload comes on stdin
    Opencode,
}

impl AgentHook {
    pub(super) fn run(self) -> ExitCode {
        run(match self {
            Self::Claude => Host::Claude,
            Self::Codex => Host::Codex,
            Self::Gemini => Host::Gemini,
            Self::Copilot => Host::Copilot,
            Self::Cursor => Host::Cursor,
            Self::Opencode => Host::OpenCode,
        })
    }
}

pub(super) fn run(host: Host) -> ExitCode {
    let mut input = Vec::with_capacity(8 << 10);
    // A failed read leaves a payload that is cut short, which is refused as such.
    let _ = io::stdin().lock().take(PAYLOAD_LIMIT as u64 + 1).read_to_end(&mut input);
    let mut request = Request::new(host, &input);
    let event = request.event();
    let answer = event.map_or(Answer::Nothing, |event| guarded(&mut request, event, answer));
    match report::deliver(request.reply(answer)) {
        Err(error) if event == Some(Event::PreTool) => {
            report::warn(format_args!("firegate: cannot write to stdout: {error}"));
            REFUSE.into()
        }
        _ => ExitCode::SUCCESS,
    }
}

/// What `judge` answers, or the answer to its error or panic.
fn guarded(
    request: &mut Request,
    event: Event,
    judge: fn(&mut Request, Event) -> anyhow::Result<Answer>,
) -> Answer {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| judge(request, event)));
    let outcome = outcome
        .unwrap_or_else(|_| Err(anyhow!("firegate crashed, which is a bug: please report it")));
    outcome.unwrap_or_else(|error| failure(request, event, &error))
}

fn answer(request: &mut Request, event: Event) -> anyhow::Result<Answer> {
    let call = request.call(event)?;
    let answer = match event {
        Event::PreTool | Event::Permission if call.actions.is_empty() => None,
        Event::PreTool | Event::Permission => {
            let decision = pre_tool::decide(&call);
            if !request.carries_notes() {
                notes::hold(&call, &decision.notes);
            }
            Some(request.verdict(&decision))
        }
        Event::PostTool => {
            let mut texts =
                if request.carries_notes() { Vec::new() } else { notes::release(&call) };
            texts.extend(post_tool::after_call(&call)?);
            joined(&texts)
        }
        Event::Stop => post_tool::before_stop(&call)?.map(Answer::Continue),
        Event::Start => match pre_tool::session(&call)? {
            Some(workspace) => {
                let failure = setup::restore_git_hooks(&workspace.layout).err();
                let warning =
                    failure.map(|error| format!("firegate's git hooks are off: {error:#}"));
                joined(&Vec::from_iter(
                    proof::session_context(&workspace)?.into_iter().chain(warning),
                ))
            }
            None => None,
        },
    };
    Ok(answer.unwrap_or(Answer::Nothing))
}

fn joined(texts: &[String]) -> Option<Answer> {
    (!texts.is_empty()).then(|| Answer::Context(texts.join("\n")))
}

/// A call that cannot be judged is denied. Later events cannot undo anything, so they only tell.
fn failure(request: &Request, event: Event, error: &anyhow::Error) -> Answer {
    let text = || {
        format!(
            "firegate cannot check this work tree: {error:#} (`firegate doctor` checks the set-up)"
        )
    };
    match event {
        Event::PreTool | Event::Permission => request.verdict(&Decision::failure(error)),
        Event::PostTool | Event::Start => Answer::Context(text()),
        Event::Stop if request.is_sound() => Answer::Continue(text()),
        Event::Stop => Answer::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_denies_the_call() {
        for (host, event) in [
            (Host::Claude, "PreToolUse"),
            (Host::Codex, "PreToolUse"),
            (Host::Gemini, "BeforeTool"),
        ] {
            let payload = format!(
                r#"{{"hook_event_name": "{event}", "cwd": "/", "tool_name": "x", "tool_input": {{}}}}"#
            );
            let mut request = Request::new(host, payload.as_bytes());
            let answer = guarded(&mut request, Event::PreTool, |_, _| panic!("a bug"));
            let reply = request.reply(answer);
            assert!(reply.contains(r#""deny""#) && reply.contains("firegate crashed"), "{reply}");
        }
    }
}
