//! What a fire or a session did: its changes, how its calls were answered, and its proof.
//!
//! An account is brought up to date at each stop and before a fire ends, and outlasts both.

mod gather;
pub mod page;
mod sheet;
mod wording;

pub use gather::{
    bring_up_to_date, close_session, counts, current, decisions, has_session, keep, last_session,
    of_ended_fire, without_git,
};
pub use sheet::{Account, Change, Counts};
pub use wording::write_changes;
