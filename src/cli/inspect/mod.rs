//! Looking into the policy and its past decisions. Nothing here changes a repository.

mod coloured;
pub mod examples;
pub mod explain;
pub mod history;
pub mod layers;
pub mod overview;
pub mod rules;
mod status;
