//! Issues, labels and comments behind one interface, and pull requests from GitHub.

pub mod files;
pub mod github;
mod graphql;
mod interface;
mod linear;
pub mod loom;
pub mod mentions;
mod service;

pub use graphql::TransientError;
pub use interface::{Blocker, Child, Comment, Issue, IssueState, NoSuchIssue, Tracker};

use crate::git::Layout;
use crate::policy::Policy;
use crate::policy::settings::TrackerKind;
use crate::store::Store;

/// The tracker that `policy` chooses. Nothing is sent yet.
pub fn open(layout: &Layout, policy: &Policy) -> anyhow::Result<Box<dyn Tracker>> {
    Ok(match policy.settings.tracker.kind {
        TrackerKind::Files => Box::new(files::Files::new(layout, Store::of(layout)?)),
        TrackerKind::GitHub => Box::new(github::Connection::open(layout, policy)?.required()?),
        TrackerKind::Linear => Box::new(linear::Linear::new(policy)?),
    })
}
