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
}

/// An issue's text.
#[derive(Clone)]
pub struct Description {
    /// Where it was read.
    pub origin: String,
    pub text: String,
}
