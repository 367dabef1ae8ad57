//! `firegate hook`: what agent hosts and git call.

mod git;

use std::process::ExitCode;

use super::exit;
use crate::report::Format;

/// Answer an agent host or a git hook
#[derive(clap::Args)]
pub(super) struct Hook {
    #[command(subcommand)]
    caller: Caller,
}

#[derive(clap::Subcommand)]
enum Caller {
    #[command(flatten)]
    Git(git::GitHook),
}

impl Hook {
    pub(super) fn run(self) -> ExitCode {
        match self.caller {
            Caller::Git(hook) => hook.run().unwrap_or_else(|error| exit::fail_in(Format::Text, &error)).into(),
        }
    }
}

/// Answers an agent host without building the whole command line, if that is what was asked.
pub(super) fn run_if_agent_hook() -> Option<ExitCode> {
    None
}
