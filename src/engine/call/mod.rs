//! The verdict on a tool call, effect by effect.

mod files;
mod losses;
mod pending;
mod place;
mod repository;
mod rewrites;
mod scoped;
mod searches;
mod state;
mod steps;
mod trees;

pub use state::{LOCAL_CODE, SCRATCH, UNKNOWN_PROGRAM};
pub use steps::{Ruling, can_be_confined, judge_call, may_write, may_write_unseen};
