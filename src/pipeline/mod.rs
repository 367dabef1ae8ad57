//! The steps between an issue and its merge.

pub mod ci;
pub mod cleanup;
pub mod dispatch;
pub mod halting;
mod health;
pub mod labels;
mod lock;
mod poll;
pub mod preflight;
mod run;
mod salvage;

pub use health::health;
pub use lock::Lock;
pub use poll::Schedule;
pub use run::{Run, issue_here, named_or_here};
pub use salvage::Salvaged;
