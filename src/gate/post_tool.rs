//! The checkpoint after a tool call and before a stop: what really changed on disk.

use crate::model::Call;

/// What to tell the agent about drift that is new since its last call, if there is any.
pub fn after_call(_call: &Call) -> anyhow::Result<Option<String>> {
    Ok(None)
}

/// Why the agent may not finish yet, if drift remains. `call` has no actions.
pub fn before_stop(_call: &Call) -> anyhow::Result<Option<String>> {
    Ok(None)
}
