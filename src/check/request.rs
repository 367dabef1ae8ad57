//! What `diff-verify` is asked to check.

use crate::diff::Target;
use crate::model::IssueId;

/// What to check.
#[derive(Clone)]
pub struct Request {
    pub issue: Option<IssueId>,
    pub base: Option<String>,
    pub target: Target,
    /// It takes the place of an armed fire's scope.
    pub description: Option<Description>,
    /// With no scope, secrets alone are checked.
    pub optional: bool,
    /// The number of the pull request, in a job of a service that firegate does not know.
    pub pull_request: Option<u64>,
}

/// An issue's text.
#[derive(Clone)]
pub struct Description {
    /// Where it was read.
    pub origin: String,
    pub text: String,
}
