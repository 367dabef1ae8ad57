//! firegate keeps a coding agent inside the scope of its issue.
//!
//! The product is the binary; this library exists for it and for its tests and promises no stable
//! interface. Modules import only from lower layers: see `docs/architecture.md`.

pub mod cli;
mod config;
mod engine;
pub mod gate;
pub mod git;
pub mod host;
mod inspect;
pub mod model;
mod os;
mod pipeline;
pub mod policy;
mod report;
pub mod scope;
pub mod setup;
pub mod shell;
pub mod store;
mod tracker;
