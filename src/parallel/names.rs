//! Issues in lists.

use crate::model::IssueId;

pub(super) fn joined(issues: &[IssueId], separator: &str) -> String {
    issues.iter().map(IssueId::as_str).collect::<Vec<_>>().join(separator)
}

/// Puts `9` before `10`.
pub(super) fn sort_key(issue: &IssueId) -> impl Ord {
    (issue.team(), issue.number(), issue)
}
