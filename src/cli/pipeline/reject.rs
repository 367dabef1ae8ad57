use super::shared::run_step;
use crate::cli::{Exit, Output};
use crate::model::IssueId;

/// Reject a dispatch.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate reject ACME-42 --reason 'Leave the schema alone.'")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    /// What to change; it is posted as a comment, and the agent reads it
    #[
        arg(
            long, short = 'm', value_name = "TEXT", aliases = ["comment", "message"],
            allow_hyphen_values = true
        )
    ]
    reason: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output.emit(
            &run_step("reject", self.issue, |run| run.reject(self.reason.as_deref()))?,
            Exit::Ok,
        )
    }
}
