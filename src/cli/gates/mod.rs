//! The gates between an issue and its merge.

use super::Exit;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {}
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    Vec::new()
}
