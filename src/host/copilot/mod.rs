//! GitHub Copilot CLI. Its own payloads name no event; those for hooks in Claude Code's settings
//! have Claude's event and tool names, but Copilot's arguments.

mod protocol;
mod setup;

pub(super) use protocol::Wire;
pub(super) use setup::Files;
