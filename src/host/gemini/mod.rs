//! Gemini CLI. It tidies a path after the hook has seen it, so the same is done here first.

mod protocol;
mod setup;

pub(super) use protocol::Wire;
pub(super) use setup::Files;
