use crate::cli::fire::Arming;
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::parallel::{self, PreparedKind};

/// Make a branch and a work tree for an issue, and arm it there
///
/// The work tree lies beside the repository, and is set up as by `prepare`. With neither
/// --from-description nor --path, the issue is read from the tracker.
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
        let started = parallel::start(&Workspace::here()?, self.arming.request()?)?;
        let has_failed = started.setup.kind == PreparedKind::SetupFailed;
        self.output.emit(&started, if has_failed { Exit::Failed } else { Exit::Ok })
    }
}
