//! The verdict on a changed file, the same at every checkpoint.
#![allow(dead_code)]

use crate::model::{Case, FileChange, Finding, IssueId, RepoPath};
use crate::policy::{Policy, Waiver};
use crate::scope::Scope;

pub const IN_SCOPE: &str = "in-scope";
pub const SCOPE_EXCEEDED: &str = "scope-exceeded";

/// What the engine needs of a fire.
#[derive(Debug, Clone, Copy)]
pub struct Armed<'a> {
    pub issue: &'a IssueId,
    pub scope: &'a Scope,
    pub waivers: &'a [Waiver],
    pub read_only: bool,
}

/// The rest of the tree around a change. Only collateral asks, and rarely.
pub trait Surroundings {
    /// Every path that is deleted in the same change.
    fn deleted(&self) -> &[RepoPath];

    /// Every file under `dir` (the root is empty) after the change, less those that git ignores.
    fn files_under(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>>;
}

/// A policy with the fire that it is applied to, if any. It can be shared between threads.
pub struct Judge<'a> {
    policy: &'a Policy,
    fire: Option<Armed<'a>>,
    case: Case,
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, fire: Option<Armed<'a>>, case: Case) -> Self {
        Self { policy, fire, case }
    }

    /// The verdict on a change that is on disk, staged or committed: `allow` by [`IN_SCOPE`] or by a
    /// collateral mapping's id, else `deny`. With no fire only the rules that bind everyone hold, and
    /// the rest is `pass`.
    pub fn change(&self, _change: &dyn FileChange, _around: &dyn Surroundings) -> anyhow::Result<Finding> {
        anyhow::bail!("not built")
    }

    /// The denial by a rule that binds everyone (the secrets), for a change in any one commit.
    pub fn secret(&self, _change: &dyn FileChange) -> anyhow::Result<Option<Finding>> {
        anyhow::bail!("not built")
    }

    /// The denials by budget rules on all of a fire's changes. It reads nothing unless one is on.
    pub fn budget(&self, _changes: &[&dyn FileChange]) -> anyhow::Result<Vec<Finding>> {
        anyhow::bail!("not built")
    }

    /// The ceiling's denial of a write to `path`, whatever the scope says.
    pub fn overrules(&self, _path: &RepoPath) -> Option<Finding> {
        None
    }
}
