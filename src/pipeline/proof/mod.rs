//! Proof before done, and landing the work.

use crate::gate::Workspace;

/// What a fresh or compacted agent needs to know; `None` where there is nothing to say.
pub fn session_context(_workspace: &Workspace) -> anyhow::Result<Option<String>> {
    Ok(None)
}
