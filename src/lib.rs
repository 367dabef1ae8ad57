//! firegate keeps a coding agent inside the scope of its issue.
//!
//! The product is the binary. This library exists for it and for its tests, and promises no stable
//! interface. Modules import only from lower layers: see `docs/architecture.md`.

mod account;
pub mod check;
pub mod cli;
mod config;
mod confine;
mod diff;
mod engine;
pub mod fire;
pub mod git;
pub mod host;
mod http;
mod learn;
pub mod model;
mod os;
mod parallel;
mod pipeline;
pub mod policy;
mod proof;
mod report;
mod saves;
pub mod scope;
mod session;
pub mod setup;
pub mod shell;
pub mod store;
mod tracker;
mod webhook;
