//! What programs do.
//!
//! The knowledge is in `policies/programs/`. `table` finds a program's entry, [`roles`] turns its
//! arguments into effects, and [`grammars`] holds the few programs that need code. [`code`] and
//! [`tasks`] look into one-liners and package scripts for reasons to stop them. What else a script
//! or an unlisted program does is not seen here; the post-tool hook sees the result.

mod changes;
mod code;
pub(super) mod disclosures;
mod elsewhere;
mod encodings;
pub(super) mod entry;
pub(super) mod glob;
mod grammars;
mod invocation;
pub(super) mod local;
pub(super) mod options;
mod packages;
pub(super) mod patch;
pub(super) mod processes;
mod rewrite;
mod roles;
pub(super) mod search;
mod tasks;
pub(super) mod variables;
pub(super) mod walk;

pub(super) use invocation::{Invocation, call_name};
