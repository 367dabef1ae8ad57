//! Proof before done, and landing the work.

pub mod context;
pub mod done;
mod evidence;
pub mod finish;
mod gaps;
mod markdown;
mod process;
mod records;
pub mod reopen;
pub mod review;
pub mod rollback;
pub mod snapshots;
mod steps;
pub mod undo;
pub mod verify;

pub use context::session_context;
pub use gaps::{GapKind, Proof};
pub use markdown::markdown_text;
pub use records::Evidence;
