use super::shared::run_step;
use crate::cli::{Exit, Output};
use crate::model::IssueId;

/// Approve a dispatch. This is a person's command.
///
/// The approval covers the issue and the posted prompt as they are now; `firegate issue` shows
/// both.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate approve ACME-42")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    /// Withdraw a rejection, which would otherwise beat the approval
    #[arg(long)]
    overrule: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output
            .emit(&run_step("approve", self.issue, |run| run.approve(self.overrule))?, Exit::Ok)
    }
}
