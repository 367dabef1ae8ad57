use super::here::Here;
use crate::cli::{Exit, Output};
use crate::proof::review::{self, ReviewVerdict};

/// Record a review of the work tree as it is now
///
/// Any later change makes the review stale. The executor cannot pass its own work, and after
/// --revise the work must change before it can pass.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate review --revise --reviewer security --note 'The \
                        limit is not checked'")]
#[command(group(clap::ArgGroup::new("verdict").required(true).args(["pass", "revise"])))]
pub(in crate::cli) struct Review {
    #[command(flatten)]
    here: Here,
    /// Accept the work
    #[arg(long)]
    pass: bool,
    /// Ask for changes
    #[arg(long)]
    revise: bool,
    /// Who reviewed it
    #[arg(long, value_name = "NAME")]
    reviewer: String,
    /// What the executor should know
    #[arg(long, value_name = "TEXT", visible_alias = "reason")]
    note: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Review {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let verdict = if self.pass { ReviewVerdict::Pass } else { ReviewVerdict::Revise };
        self.output.emit(
            &review::review(&self.here.workspace()?, verdict, &self.reviewer, self.note)?,
            Exit::Ok,
        )
    }
}
