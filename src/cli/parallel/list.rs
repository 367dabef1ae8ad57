use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::parallel;

/// List the repository's fires with their state, changes and drift
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate list")]
pub struct List {
    /// Also list the fires that are disarmed and done or given up
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

impl List {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output.emit(&parallel::list(&Workspace::here()?, self.all)?, Exit::Ok)
    }
}
