//! A work tree opened with whatever of its config and state can be read, for the commands that must
//! not fail.

use crate::fire::{Unreadable, Workspace};
use crate::git::Layout;

pub struct Salvaged {
    pub workspace: Workspace,
    /// Why the default settings stand in for the config.
    pub config_fault: Option<String>,
    /// Why the fire's record cannot be read.
    pub fire_fault: Option<String>,
}

impl Salvaged {
    pub fn open(layout: Layout) -> Self {
        let (workspace, Unreadable { state, config }) = Workspace::open_leniently(layout);
        let words = |error: anyhow::Error| format!("{error:#}");
        Self { workspace, config_fault: config.map(words), fire_fault: state.map(words) }
    }
}
