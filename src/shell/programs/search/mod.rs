//! Programs that search files: which files they go through, and whether they would print from one.

mod files;
mod lines;
mod programs;
mod tool;

pub use lines::{Dialect, Query};
pub use programs::{grep, ripgrep, silver};
pub use tool::ToolSearch;
