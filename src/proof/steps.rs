//! What each of these subcommands does before and after its own work.

use crate::fire::Workspace;
use crate::model::{Cause, Refusal, RepoPath};
use crate::store::Fire;
use crate::store::audit::LogEntry;

/// The fire that is armed here, unless it is halted.
pub(super) fn unhalted(workspace: &Workspace) -> anyhow::Result<&Fire> {
    let fire = workspace.armed(None)?;
    workspace
        .halt(Some(&fire.issue))?
        .map_or(Ok(fire), |halt| Err(Refusal::error(Cause::Halted, halt)))
}

pub(super) fn log(workspace: &Workspace, event: &str, outcome: impl ToString) {
    workspace.store.log(&LogEntry::outcome(event, workspace.issue(), outcome));
}

pub(super) fn paths_of(deltas: Vec<crate::git::Delta>) -> Vec<RepoPath> {
    deltas.into_iter().map(|delta| delta.path).collect()
}
