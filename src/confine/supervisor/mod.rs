//! Answering the system calls of a confined command.

mod caller;
mod files;
mod git_dir;
mod ledger;
mod lookup;
mod network;
mod reply;
mod secrets;
mod serve;
mod voice;

pub use serve::Supervisor;
