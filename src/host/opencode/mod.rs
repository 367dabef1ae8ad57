//! OpenCode, through the plugin in `hooks/hosts/opencode.js`. The plugin sends a callback's two
//! arguments as `input` and `output`, with the session's `directory`.

mod confining;
mod protocol;
mod setup;

pub(super) use protocol::Wire;
pub(super) use setup::Files;
