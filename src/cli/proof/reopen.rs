use super::here::Here;
use crate::cli::{Exit, Output};
use crate::proof::reopen;

/// Take back `done`, so that the work goes on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate reopen --reason 'A third renewal still goes through'")]
pub(in crate::cli) struct Reopen {
    #[command(flatten)]
    here: Here,
    /// What is still to do. `firegate context` shows it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    output: Output,
}

impl Reopen {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        self.output.emit(&reopen::reopen(&self.here.workspace()?, &self.reason)?, Exit::Ok)
    }
}
