//! Effects, facts, policy and scope to verdicts. It does no I/O of its own.

mod judge;

pub use judge::{Armed, IN_SCOPE, Judge, SCOPE_EXCEEDED, Surroundings};
