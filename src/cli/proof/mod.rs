//! Proof before done, and landing the work.

mod checkpoint;
mod context;
mod done;
mod finish;
mod reopen;
mod review;
mod rollback;
mod verify;

use super::Exit;
use crate::gate::Workspace;
use crate::model::IssueId;
use crate::pipeline::proof;
use crate::report::schema;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Context(context::Context),
    Verify(verify::Verify),
    Review(review::Review),
    Done(done::Done),
    Reopen(reopen::Reopen),
    Finish(finish::Finish),
    Checkpoint(checkpoint::Checkpoint),
    Rollback(rollback::Rollback),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Context(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Review(command) => command.run(),
            Self::Done(command) => command.run(),
            Self::Reopen(command) => command.run(),
            Self::Finish(command) => command.run(),
            Self::Checkpoint(command) => command.run(),
            Self::Rollback(command) => command.run(),
        }
    }
}

// The optional ISSUE of a subcommand that works on the fire armed here.
#[derive(clap::Args)]
struct Here {
    /// The issue, which must be the one armed here
    issue: Option<IssueId>,
}

impl Here {
    fn workspace(&self) -> anyhow::Result<Workspace> {
        let workspace = Workspace::here()?;
        if self.issue.is_some() {
            workspace.armed(self.issue.as_ref())?;
        }
        Ok(workspace)
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("checkpoint", schema::<proof::checkpoints::Taken>()),
        ("checkpoint-list", schema::<proof::checkpoints::Listing>()),
        ("context", schema::<proof::context::Context>()),
        ("done", schema::<proof::done::Done>()),
        ("finish", schema::<proof::finish::Finished>()),
        ("reopen", schema::<proof::done::Reopened>()),
        ("review", schema::<proof::review::Reviewed>()),
        ("rollback", schema::<proof::rollback::RolledBack>()),
        ("verify", schema::<proof::gates::Verification>()),
    ]
}
