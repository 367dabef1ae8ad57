//! Checking a diff.

mod diff_verify;

use super::Exit;
use crate::report::diff::DiffReport;
use crate::report::{self};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    DiffVerify(diff_verify::DiffVerify),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::DiffVerify(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![("diff-verify", report::schema::<DiffReport>())]
}
