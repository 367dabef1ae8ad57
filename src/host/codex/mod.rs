//! Codex CLI. A reply with a key or a decision that it does not know fails open.

mod protocol;
mod setup;

pub(super) use protocol::Wire;
pub(super) use setup::Files;
pub use setup::trust_entries;
