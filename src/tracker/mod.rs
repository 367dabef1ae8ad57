//! The services that a team works with. A *tracker* holds issues, labels and comments; a *forge*
//! holds pull requests and their checks. Any tracker works with any forge.

mod bitbucket;
mod choice;
pub mod files;
mod forge;
mod github;
mod gitlab;
mod graphql;
mod hosting;
mod interface;
mod jira;
mod linear;
mod link;
pub mod loom;
pub mod mentions;
mod service;

pub use choice::{
    forge_kind, full_name, is_local, may_have, of_origin, open, open_as, open_forge, open_forge_at,
};
pub use forge::{Account, Checks, CiState, Forge, PullRequest, PullState, Remark};
pub use interface::{Blocker, Child, Comment, Issue, IssueState, NoSuchIssue, Tracker};
pub use link::IssueLink;
pub use service::{NoRemote, NoToken};
