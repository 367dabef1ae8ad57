//! Proof before done, and landing the work.

pub mod checkpoints;
pub mod context;
pub mod done;
mod evidence;
pub mod finish;
pub mod gates;
mod markdown;
mod process;
pub mod review;
pub mod rollback;
mod standing;

pub use context::session_context;
pub use markdown::markdown_text;
pub use standing::{GapKind, Proof};

use crate::gate::Workspace;
use crate::model::{Refusal, RepoPath};
use crate::store::audit::LogEntry;
use crate::store::{Fire, RecordDir};

/// Items that a sentence names before it only counts the rest.
const ITEMS_SHOWN: usize = 20;

/// The fire that is armed here, unless it is halted.
fn unhalted(workspace: &Workspace) -> anyhow::Result<&Fire> {
    let fire = workspace.armed(None)?;
    workspace
        .halt(Some(&fire.issue))?
        .map_or(Ok(fire), |halt| Err(Refusal::stopped("halted", halt)))
}

fn fire_records(workspace: &Workspace) -> RecordDir {
    workspace.store.fire_records(&workspace.layout.tree_id())
}

fn tree_records(workspace: &Workspace) -> RecordDir {
    workspace.store.tree(&workspace.layout.tree_id())
}

fn log(workspace: &Workspace, event: &str, outcome: &str) {
    workspace.store.log(&LogEntry::outcome(event, workspace.issue(), outcome));
}

/// `a, b and 3 more`.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(ITEMS_SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn paths_of(deltas: Vec<crate::git::Delta>) -> Vec<RepoPath> {
    deltas.into_iter().map(|delta| delta.path).collect()
}
