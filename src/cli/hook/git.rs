//! The git hooks.

use crate::cli::Exit;

#[derive(clap::Subcommand)]
pub(super) enum GitHook {}

impl GitHook {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {}
    }
}
