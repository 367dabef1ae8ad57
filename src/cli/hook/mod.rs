//! `firegate hook`: what agent hosts and git call.

mod agent;
mod conversation;
mod git;

use std::env;
use std::process::ExitCode;

use super::exit;
use crate::host::Host;
use crate::report::Format;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Hook(Hook),
}

/// Answer an agent host or a git hook
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate hook claude < payload.json")]
pub(super) struct Hook {
    #[command(subcommand)]
    caller: Caller,
}

#[derive(clap::Subcommand)]
enum Caller {
    #[command(flatten)]
    Agent(agent::AgentHook),
    #[command(flatten)]
    Git(git::GitHook),
}

impl Hook {
    pub(super) fn run(self) -> ExitCode {
        match self.caller {
            Caller::Agent(hook) => agent::run(hook.0),
            Caller::Git(hook) => {
                hook.run().unwrap_or_else(|error| exit::fail_in(Format::Text, &error)).into()
            }
        }
    }
}

/// Answers an agent host without building the whole command line, if that is what was asked.
pub(super) fn run_if_agent_hook() -> Option<ExitCode> {
    let words: Vec<_> = env::args_os().skip(1).collect();
    let [command, name] = words.as_slice() else { return None };
    Host::named(name.to_str()?).filter(|_| command == "hook").map(agent::run)
}
