//! A change that may travel with the scope, and the answers that it can get.

use super::owners::Owners;
use crate::engine::TreeView;
use crate::model::{Case, FileChange};
use crate::policy::Collateral;
use crate::scope::Scope;

pub(super) const ONLY_TOGETHER: &str = "it may be deleted only together with what it belongs to";

pub enum Travel<'a> {
    /// It travels under this mapping, with this owner.
    With(&'a Collateral, String),
    /// It depends on the new content, which is not known.
    Undecided(&'a Collateral),
    /// It would travel, but this reason prevents it.
    Barred(&'static str),
    Alone,
}

/// One change, with all that a mapping may ask about.
pub struct Candidate<'c> {
    pub change: &'c dyn FileChange,
    pub around: &'c dyn TreeView,
    pub scope: &'c Scope,
    pub case: Case,
    pub owners: &'c Owners,
}
