//! `firegate hook HOST`. Hosts read exit codes differently and most carry on after a crash, so
//! every outcome, a panic too, becomes a reply in the host's own protocol.

use std::io::{self, Read};
use std::process::ExitCode;

use anyhow::anyhow;

use super::conversation;
use crate::check::after_call::{self, StopCheck};
use crate::check::before_call;
use crate::cli::exit;
use crate::host::{Answer, Event, Host, PAYLOAD_LIMIT, Request, notes};
use crate::model::Decision;
use crate::os::raw;
use crate::{confine, report};

/// The exit code that every host takes as a refusal, for when the reply cannot be printed.
const REFUSE: u8 = 2;

/// In seconds. Most hosts let a call go ahead when its hook times out, which is after 60 s as
/// firegate registers it, and after 30 s at the least by any host's default.
const TIME_LIMIT: u32 = 20;

/// A subcommand for each host.
pub(super) struct AgentHook(pub Host);

impl clap::FromArgMatches for AgentHook {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let host = matches.subcommand_name().and_then(Host::named);
        host.map(Self).ok_or_else(|| clap::Error::new(clap::error::ErrorKind::InvalidSubcommand))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|hook| *self = hook)
    }
}

impl clap::Subcommand for AgentHook {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        command.subcommands(Host::ALL.map(|host| {
            clap::Command::new(host.name())
                .about(format!("Answer {host}; the payload comes on stdin"))
        }))
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Host::named(name).is_some()
    }
}

pub(super) fn run(host: Host) -> ExitCode {
    let mut input = Vec::with_capacity(8 << 10);
    // A failed read leaves a payload that is cut short, which is refused as such.
    let _ = io::stdin().lock().take(PAYLOAD_LIMIT as u64 + 1).read_to_end(&mut input);
    respond(host, input.leak(), answer).into()
}

/// Prints what `judge` answers, or the answer to its error, panic or lateness. Returns the exit
/// code.
fn respond(
    host: Host,
    input: &'static [u8],
    judge: fn(&mut Request, Event) -> anyhow::Result<Answer>,
) -> u8 {
    let mut request = Request::new(host, input);
    let Some(event) = request.event() else { return deliver(&request, Answer::Nothing) };
    exit::on_panic(move |crash| {
        let request = Request::new(host, input);
        deliver(&request, failure(&request, event, crash))
    });
    let late = anyhow!("it took over {TIME_LIMIT} s: split the call up, or look for a stuck git");
    raw::give_up_after(TIME_LIMIT, request.reply(failure(&request, event, &late)));
    let answer =
        judge(&mut request, event).unwrap_or_else(|error| failure(&request, event, &error));
    raw::keep_going();
    deliver(&request, answer)
}

fn deliver(request: &Request, answer: Answer) -> u8 {
    match report::deliver(request.reply(answer)) {
        Err(error) if request.event() == Some(Event::PreTool) => {
            report::warn(format_args!("firegate: cannot write to stdout: {error}"));
            REFUSE
        }
        _ => 0,
    }
}

fn answer(request: &mut Request, event: Event) -> anyhow::Result<Answer> {
    let call = request.call(event)?;
    let answer = match event {
        // Nothing is known of the tool, so all there is to do is to note that it starts.
        Event::PreTool if call.is_opaque => {
            before_call::decide(&call, || request.opening_plan());
            None
        }
        Event::PreTool | Event::Permission if call.actions.is_empty() => None,
        Event::Permission if request.approves_only_confined() => {
            confine::answer(request, &call, &before_call::review(&call)?)
        }
        Event::PreTool | Event::Permission => {
            let decision = before_call::decide(&call, || request.opening_plan());
            if !request.carries_notes() {
                notes::hold(&call, &decision.notes);
            }
            confine::answer(request, &call, &decision).or_else(|| Some(request.verdict(&decision)))
        }
        Event::PostTool if let Some(plan) = request.accepted_plan() => {
            conversation::accept_plan(request, &call, plan)?.map(Answer::Context)
        }
        Event::PostTool => {
            let mut texts =
                if request.carries_notes() { Vec::new() } else { notes::release(&call) };
            texts.extend(after_call::after_call(&call)?);
            joined(&texts)
        }
        Event::Stop | Event::LastStop => {
            let check = (event == Event::Stop).then(|| after_call::before_stop(&call));
            let StopCheck { objection, status } = check.transpose()?.unwrap_or_default();
            if objection.is_none() {
                // An account that cannot be given keeps nobody from finishing.
                request.notice = conversation::stop(&call, status).unwrap_or_default();
            }
            objection.map(Answer::Continue)
        }
        Event::Prompt => conversation::prompt(&call)?.map(Answer::Context),
        Event::Start => joined(&conversation::start(request, &call)?),
        Event::End => {
            conversation::end(&call)?;
            None
        }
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
        Event::Permission if request.approves_only_confined() => Answer::Nothing,
        Event::PreTool | Event::Permission => request.verdict(&Decision::failure(error)),
        Event::PostTool | Event::Start => Answer::Context(text()),
        Event::Stop if request.is_sound() => Answer::Continue(text()),
        Event::Stop | Event::LastStop | Event::Prompt | Event::End => Answer::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use std::env;
    use std::process::Command;

    use super::*;

    /// A panic ends the process, so the test starts a copy of itself to have it in.
    #[test]
    fn a_panic_denies_the_call() {
        for (host, event) in [
            (Host::Claude, "PreToolUse"),
            (Host::Codex, "PreToolUse"),
            (Host::Gemini, "BeforeTool"),
        ] {
            match env::var("PANIC_IN") {
                Ok(name) if name == host.name() => {
                    let payload = format!(
                        r#"{{"hook_event_name": "{event}", "cwd": "/",
                            "tool_name": "x", "tool_input": {{}}}}"#
                    );
                    respond(host, payload.leak().as_bytes(), |_, _| panic!("a bug"));
                }
                Ok(_) => {}
                Err(_) => {
                    let mut copy = Command::new(env::current_exe().unwrap());
                    copy.arg("a_panic_denies_the_call").env("PANIC_IN", host.name());
                    let output = copy.output().unwrap();
                    let reply = String::from_utf8(output.stdout).unwrap();
                    assert!(output.status.success(), "{reply}");
                    assert!(reply.contains(r#""deny""#), "{reply}");
                    assert!(reply.contains("firegate crashed"), "{reply}");
                }
            }
        }
    }
}
