//! Claude Code.

mod confining;
mod own_files;
mod plans;
mod protocol;
mod setup;

pub(super) use confining::is_permission_request;
pub(super) use protocol::{Wire, context, first_stop, named_event, real_caller, reply};
pub(super) use setup::Files;
