//! Checking a diff, or a command as it runs.

mod diff_verify;
mod run;

use std::process::ExitCode;

use crate::report::diff::DiffReport;
use crate::report::{self};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    DiffVerify(diff_verify::DiffVerify),
    Run(run::Run),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::DiffVerify(command) => command.run().map(ExitCode::from),
            Self::Run(command) => Ok(command.run()),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![("diff-verify", report::schema::<DiffReport>())]
}
