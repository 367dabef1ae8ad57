//! Issues, labels and comments behind one interface, and pull requests from GitHub.

pub mod files;
mod interface;

pub use interface::{Blocker, Child, Comment, Issue, IssueState, NoSuchIssue, Tracker};

use crate::git::Layout;
use crate::policy::Policy;
use crate::policy::settings::TrackerKind;
use crate::store::Store;

/// The tracker that `policy` chooses.
pub fn open(layout: &Layout, policy: &Policy) -> anyhow::Result<Box<dyn Tracker>> {
    match policy.settings.tracker.kind {
        TrackerKind::Files => Ok(Box::new(files::Files::new(layout, Store::of(layout)?))),
        TrackerKind::GitHub | TrackerKind::Linear => anyhow::bail!("only the files tracker is built yet"),
    }
}
