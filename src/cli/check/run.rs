//! `firegate run`.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::cli::exit;
use crate::confine::{self, Terms};
use crate::model::{Cause, Refusal};
use crate::report::Format;

/// Run a command that the kernel holds to the scope (Linux)
///
/// It cannot write outside the scope, read secrets, or reach beyond loopback. Each refusal is named
/// on stderr. The exit code is the command's own, 3 with no fire, 125 if it could not be confined,
/// and 126 or 127 if it could not be started.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate run -- python3 scripts/generate.py")]
pub struct Run {
    #[command(flatten)]
    terms: Terms,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn run(self) -> ExitCode {
        match confine::run(&self.terms, &self.command) {
            Ok(code) => code.into(),
            // Stdout is the command's, so no error goes there as JSON.
            Err(error) if Refusal::cause_of(&error) == Cause::NoScope => {
                exit::fail_in(Format::Text, &error).into()
            }
            Err(error) => {
                exit::fail_in(Format::Text, &error.context("cannot confine a command"));
                confine::CANNOT_CONFINE.into()
            }
        }
    }
}
