//! What a pull request adds to the verdicts on its files.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::comments::Address;
use crate::check::Basis;
use crate::model::allowance::Allowance;
use crate::model::{RepoPath, Timestamp};
use crate::tracker;

/// What a CI job adds to the verdicts.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PullCheck {
    /// The number of the pull request or merge request.
    pub number: u64,
    /// When the issue was last edited, if that was after the pull request opened.
    pub issue_edited_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub widenings: Vec<Widening>,
    /// The offending paths that will pass once those widenings are allowed.
    #[serde(skip)]
    pub asked: BTreeSet<RepoPath>,
    /// The paths outside the scope that no widening asks for.
    #[serde(skip)]
    pub unexplained: Vec<RepoPath>,
    #[serde(skip)]
    pub address: Address,
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// Paths beyond the issue's scope that the branch asks for, or that a person has allowed.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Widening {
    #[serde(flatten)]
    pub allowance: Allowance,
    /// Why, in the words of the branch's author. Nothing vouches for them.
    pub reason: Option<String>,
    /// Null while it waits for a person's comment.
    pub allowed_by: Option<String>,
}

impl PullCheck {
    pub(super) fn at(address: Address) -> Self {
        Self {
            number: address.number,
            issue_edited_at: None,
            widenings: Vec::new(),
            asked: BTreeSet::new(),
            unexplained: Vec::new(),
            address,
            notes: Vec::new(),
        }
    }

    /// Pull request `number` on the repository's own forge.
    pub(in crate::check) fn outside_job(basis: &Basis, number: u64) -> anyhow::Result<Self> {
        let forge = tracker::forge_kind(&basis.workspace().layout, basis.policy())?;
        Ok(Self::at(Address { forge, number, repository: None, starter: None }))
    }
}
