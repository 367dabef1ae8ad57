//! Claude Code.

mod protocol;
mod setup;

pub(super) use protocol::{Wire, context, first_stop, named_event, real_caller, reply};
pub(super) use setup::Files;
