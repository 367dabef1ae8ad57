//! The report of a `finish`.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::super::verify::{self, GateRun};
use super::plan::{Destination, Method, Plan};
use crate::git::Oid;
use crate::model::text::listed;
use crate::model::{Finding, IssueId, RepoPath, named_enum, text};
use crate::report::{BAD, GOOD, Report};
use crate::store::Fire;

/// How a `finish` ended. Unless it pushed or merged, every branch is as it was.
#[derive(Serialize, JsonSchema)]
pub struct Finished {
    pub kind: Outcome,
    pub issue: IssueId,
    pub branch: String,
    /// What the branch was brought up to date with.
    pub base: String,
    pub method: Method,
    /// The remote that takes the branch; missing with `--merge`.
    pub remote: Option<String>,
    /// The local branch that `--merge` fast-forwards.
    pub into: Option<String>,
    /// What was pushed or merged.
    pub commit: Option<Oid>,
    pub conflicts: Vec<RepoPath>,
    /// The denials of the result's diff.
    pub findings: Vec<Finding>,
    pub gates: Vec<GateRun>,
    pub notes: Vec<String>,
}

impl Finished {
    pub(super) fn new(fire: &Fire, plan: &Plan) -> Self {
        let (remote, into) = match plan.destination.clone() {
            Destination::Remote { remote } => (Some(remote), None),
            Destination::Base { branch, .. } => (None, Some(branch)),
        };
        Self {
            kind: Outcome::DryRun,
            issue: fire.issue.clone(),
            branch: plan.branch.clone(),
            base: plan.base.clone(),
            method: plan.method,
            remote,
            into,
            commit: None,
            conflicts: Vec::new(),
            findings: Vec::new(),
            gates: Vec::new(),
            notes: plan.notes.clone(),
        }
    }

    fn summary(&self) -> String {
        let branch = text::plain(&self.branch);
        let base = text::plain(&self.base);
        let target =
            text::plain(self.remote.as_ref().or(self.into.as_ref()).map_or("", String::as_str));
        let (to_update, updated) = match self.method {
            Method::UpToDate => (String::new(), format!("up to date with {base}")),
            Method::Rebase => (format!("rebase on {base}, "), format!("rebased on {base}")),
            Method::Merge => (format!("merge {base} in, "), format!("with {base} merged in")),
        };
        let has_changed = self.gates.iter().any(|run| !run.changed.is_empty());
        let unchanged = format!(
            "{BAD}Nothing was {}.{BAD:#}",
            if has_changed { "pushed or merged" } else { "changed" }
        );
        match self.kind {
            Outcome::Pushed => format!("{GOOD}Pushed{GOOD:#} {branch}, {updated}, to {target}."),
            Outcome::Merged => format!(
                "{GOOD}Merged{GOOD:#} {branch}, {updated}, into {}.",
                if self.into.is_some() { &target } else { &base }
            ),
            Outcome::DryRun => {
                let publish = if self.remote.is_some() { "push to" } else { "fast-forward" };
                format!(
                    "{branch} is in scope and has no conflict. This would {to_update}run the \
                     gates and {publish} {target}."
                )
            }
            Outcome::Conflict => format!(
                "{unchanged} {branch} conflicts with {base} in {}.\nRun `git {} {}`, resolve \
                 that, and finish again.",
                listed(&self.conflicts),
                if self.method == Method::Merge { "merge" } else { "rebase" },
                text::shell_word(&self.base),
            ),
            Outcome::GatesFailed => {
                format!("{unchanged} The gates are not green on {branch}, {updated}.")
            }
            Outcome::ScopeExceeded => {
                format!("{unchanged} `firegate diff-verify` shows how to undo the drift.")
            }
        }
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        self.findings
            .iter()
            .map(ToString::to_string)
            .chain(self.notes.iter().map(|note| text::plain(note).into_owned()))
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.gates
            .iter()
            .map(ToString::to_string)
            .chain(self.remarks())
            .try_for_each(|line| writeln!(f, "{line}"))?;
        f.write_str(&self.summary())
    }
}

impl Report for Finished {
    fn findings(&self) -> Vec<String> {
        let has_failed = !matches!(self.kind, Outcome::Pushed | Outcome::Merged | Outcome::DryRun);
        verify::failures(&self.gates)
            .chain(self.remarks())
            .chain(has_failed.then(|| self.summary()))
            .collect()
    }
}

named_enum! {
    pub enum Outcome {
        Pushed,
        Merged,
        /// Nothing that can be checked without the gates stands in the way.
        DryRun,
        Conflict,
        GatesFailed,
        ScopeExceeded,
    }
}
