//! The gates between an issue and its merge.

mod progress;

pub use progress::{Progress, Stage, Wait, WaitsFor};
