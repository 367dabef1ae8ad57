//! What differs between a base and a target, and the commands that take a change back.
//!
//! Nothing here gives a verdict: `check` puts these changes to the engine.

pub mod base;
mod change_set;
mod changed_file;
mod dirty_at_arming;
mod repair;
mod undo;

pub use base::{Base, default_base};
pub use change_set::{Change, ChangeSet, Target};
pub use changed_file::ChangedFile;
pub use dirty_at_arming::DirtyAtArming;
pub use repair::{OnDisk, Repair};
pub use undo::Undo;
