//! The work tree as whoever runs a subcommand meets it.

use crate::fire::Workspace;
use crate::git::Layout;
use crate::host::caller::calling_session;
use crate::model::Actor;
use crate::session::Calls;
use crate::store::Store;

/// The conversation that runs this command; `None` for a person's terminal or a script.
pub(super) fn session(layout: &Layout) -> anyhow::Result<Option<Actor>> {
    Ok(calling_session(&Calls::of(&Store::of(layout)?)))
}

/// The work tree around the current directory, under the calling session's fire if it has no other.
pub(super) fn workspace() -> anyhow::Result<Workspace> {
    let layout = Workspace::layout_here()?;
    let actor = session(&layout)?;
    Workspace::open_for(layout, actor)
}
