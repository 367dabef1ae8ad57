//! The git work behind `finish` and `rollback`: making commits, swapping files and moving branches.

mod branches;
mod combine;
mod files;

pub use combine::{Combined, Signing};
