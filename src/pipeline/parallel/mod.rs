//! Many fires at once: starting them, watching them, and ordering an epic's children.

mod drawing;
mod epic;
mod graph;
mod list;
mod next;
mod plan;
mod start;
mod survey;

pub use epic::Epic;
pub use list::{List, list};
pub use next::{Next, next};
pub use plan::{Plan, plan};
pub use start::start;

use crate::model::IssueId;

fn joined(issues: &[IssueId], separator: &str) -> String {
    issues.iter().map(IssueId::as_str).collect::<Vec<_>>().join(separator)
}

/// Puts `9` before `10`.
fn sort_key(issue: &IssueId) -> impl Ord {
    (issue.team(), issue.number(), issue)
}
