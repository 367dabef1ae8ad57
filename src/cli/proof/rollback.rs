use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::proof::rollback;
use crate::report;

/// Put the files back as a checkpoint has them
///
/// It first takes a checkpoint of what it replaces, and leaves alone whatever that cannot hold.
/// Commits and branches stay as they are.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate rollback armed --yes")]
pub(in crate::cli) struct Rollback {
    /// The checkpoint's name or commit [default: the last one that was asked for, else arming's]
    name: Option<String>,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    output: Output,
}

impl Rollback {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let confirm = |question: &str| Ok(self.yes || report::confirm(question)?);
        self.output.emit(
            &rollback::rollback(&Workspace::here()?, self.name.as_deref(), confirm)?,
            Exit::Ok,
        )
    }
}
