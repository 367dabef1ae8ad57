//! Cursor, from its documentation alone.

mod protocol;
mod setup;

pub(super) use protocol::Wire;
pub(super) use setup::Files;
