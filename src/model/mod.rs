//! The vocabulary that every other module shares.

pub mod actor;
pub mod allowance;
mod call;
mod change;
mod effect;
mod facts;
mod issue;
mod named;
mod path;
mod pattern;
mod profile;
pub mod quick_actions;
mod refusal;
pub mod statements;
mod sweep;
pub mod text;
mod time;
mod verdict;
mod walk;

pub use actor::{Actor, Author};
pub use call::{Action, Call, Prompts};
pub use change::{ChangeKind, FileChange};
pub use effect::{
    Act, Content, Control, Doubt, Effect, Extent, Heed, Push, Replacement, RunKind, Step, Writer,
};
pub use facts::{Facts, FileKind, RepoFacts};
pub use issue::IssueId;
pub(crate) use named::named_enum;
pub use path::RepoPath;
pub use pattern::{Case, Pattern, PatternError, Token, composed, leading_group, name_matches};
pub use profile::Profile;
pub use refusal::{Cause, Refusal};
pub use sweep::{Among, Candidate, Sweep};
pub use time::Timestamp;
pub use verdict::{Confinable, Decision, Finding, Layer, Verdict, strictest};
pub use walk::{Next, walk};
