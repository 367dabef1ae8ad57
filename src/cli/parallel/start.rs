use crate::cli::fire::Arming;
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::parallel;

/// Make a branch and a work tree for an issue, and arm it there
///
/// The work tree lies beside the repository. With neither --from-description nor --path, the issue
/// is read from the tracker.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate start ACME-42")]
pub struct Start {
    #[command(flatten)]
    arming: Arming,
    #[command(flatten)]
    output: Output,
}

impl Start {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output.emit(&parallel::start(&Workspace::here()?, self.arming.request()?)?, Exit::Ok)
    }
}
