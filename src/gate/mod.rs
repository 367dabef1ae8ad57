//! The four checkpoints. Each gathers effects, asks the engine and logs the answer.

pub mod changes;
pub mod ci;
pub mod post_tool;
pub mod pre_tool;
mod workspace;

pub use workspace::Workspace;
