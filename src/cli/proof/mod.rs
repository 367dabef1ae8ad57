//! Proof before done, and landing the work.

mod checkpoint;
mod context;
mod done;
mod finish;
mod here;
mod reopen;
mod review;
mod rollback;
mod undo;
mod verify;

use super::Exit;
use crate::proof;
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
    Undo(undo::Undo),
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
            Self::Undo(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("checkpoint", schema::<proof::snapshots::Taken>()),
        ("checkpoint-list", schema::<proof::snapshots::Listing>()),
        ("context", schema::<proof::context::Context>()),
        ("done", schema::<proof::done::Done>()),
        ("finish", schema::<proof::finish::Finished>()),
        ("reopen", schema::<proof::reopen::Reopened>()),
        ("review", schema::<proof::review::Reviewed>()),
        ("rollback", schema::<proof::rollback::RolledBack>()),
        ("undo", schema::<proof::undo::Undone>()),
        ("verify", schema::<proof::verify::Verification>()),
    ]
}
