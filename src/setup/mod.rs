//! Installing firegate in a repository, checking that it is live, and taking it out again.

mod binary;
pub mod doctor;
mod exclude;
mod git_hooks;
mod hosts;
mod init;
mod installed;
mod plan;
mod project;
mod proposal;
mod reach;
mod settings;
mod uninstall;

pub use init::{Init, Options, chosen_hosts, ensure_live, restore_git_hooks};
pub use installed::Installed;
pub use plan::Change;
pub use project::{Choice, starts_afresh};
pub use reach::tell_hosts_of_trees;
pub use uninstall::{Uninstall, own_files};
