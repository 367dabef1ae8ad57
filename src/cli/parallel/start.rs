use crate::cli::fire::Arming;
use crate::cli::issue_name::{self, NamedIssue};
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
    /// The issue: ACME-42, 42, #42, a slug or its web address
    #[arg(value_parser = issue_name::read_or_link)]
    issue: NamedIssue,
    #[command(flatten)]
    arming: Arming,
    #[command(flatten)]
    output: Output,
}

impl Start {
    pub fn run(self) -> anyhow::Result<Exit> {
        let started =
            parallel::start(&Workspace::here()?, self.arming.applied_to(self.issue.into())?)?;
        let has_failed = started.setup.kind == PreparedKind::SetupFailed;
        self.output.emit(&started, if has_failed { Exit::Failed } else { Exit::Ok })
    }
}
