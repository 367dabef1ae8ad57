//! The `--format` of every subcommand that prints a plain report.

use clap::Args;

use super::exit::Exit;
use crate::report;
use crate::report::{Format, Report};

#[derive(Args, Debug, Clone, Copy)]
pub(super) struct Output {
    /// Print text or JSON [default: text on a terminal, JSON in a pipe]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
}

impl Output {
    pub(super) fn format(self) -> Format {
        self.format.unwrap_or_else(Format::for_stdout)
    }

    /// Prints the report and ends with `exit`.
    pub(super) fn emit(self, report: &impl Report, exit: Exit) -> anyhow::Result<Exit> {
        report::emit(self.format(), report).map(|()| exit)
    }
}
