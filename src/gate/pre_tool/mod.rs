//! The checkpoint before a tool call.

use super::Workspace;
use crate::model::{Call, Decision};

/// Judges a call and logs the verdict. It cannot fail: what cannot be judged is denied.
pub fn decide(_call: &Call) -> Decision {
    Decision::failure(&anyhow::anyhow!("the engine is not built"))
}

/// The work tree whose fire governs the call's session.
pub fn session(call: &Call) -> anyhow::Result<Option<Workspace>> {
    Workspace::around(&call.cwd)
}

/// False only if the call provably changed nothing.
pub fn may_write(_call: &Call) -> bool {
    true
}
