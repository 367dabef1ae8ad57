//! Checking a diff.

mod diff_verify;

use super::Exit;
use crate::gate::changes::Earlier;
use crate::gate::post_tool::Told;
use crate::report::{self, diff::DiffReport};
use crate::store::Stored;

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
    vec![
        ("diff-verify", report::schema::<DiffReport>()),
        ("state-earlier", schemars::schema_for!(Stored<Earlier>)),
        ("state-told", schemars::schema_for!(Stored<Told>)),
    ]
}
