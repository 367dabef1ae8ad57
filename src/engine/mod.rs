//! Effects, facts, policy and scope to verdicts. It does no I/O of its own.
//!
//! [`Judge`] rules on one changed file, and every checkpoint goes through it. [`judge_call`] first
//! works out which files, in which work trees, a tool call would change.

mod barrel;
mod call;
mod collateral;
mod commands;
pub mod examples;
mod file_facts;
mod judge;
mod lines;
mod path_rules;
mod persons_work;
mod plain;
mod refs;
mod tree_view;
mod world;

pub use call::{
    LOCAL_CODE, Ruling, SCRATCH, UNKNOWN_PROGRAM, can_be_confined, judge_call, may_write,
    may_write_unseen,
};
pub use collateral::ANY_NAME;
pub use commands::logged_subject;
pub use judge::{FireTerms, IN_SCOPE, Judge, NO_FIRE, SCOPE_EXCEEDED, TEMPORARY};
pub use lines::{changed_lines, patch_lines};
pub use persons_work::PERSONS_WORK;
pub use refs::{RefChange, RefUpdate};
pub use tree_view::TreeView;
pub use world::{PersonsChange, WorkTreeFacts, World, WriteBlock};
