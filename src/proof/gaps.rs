//! What has been proved of the work tree as it is now, and what has not.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Evidence;
use super::records::Criterion;
use super::review::{ReviewStanding, ReviewState};
use super::verify::{GateResults, GateState};
use crate::check::Verified;
use crate::fire::{IssueText, Workspace};
use crate::git::Oid;
use crate::model::text;
use crate::model::text::listed;
use crate::scope;
use crate::store::Fire;

/// The gates, the criteria and the review, as they stand on one tree.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    /// The work tree, untracked files included, as a git tree id.
    pub tree: Oid,
    pub gates: Vec<GateStanding>,
    /// The project has more gates, which cannot run until a person trusts them.
    pub has_untrusted_gates: bool,
    pub criteria: Vec<Criterion>,
    /// Where a read-only fire's result is.
    pub link: Option<String>,
    pub review: ReviewStanding,
    /// `done` has passed on this very tree.
    pub is_done: bool,
    /// Why `done` was last taken back, until it passes again.
    pub reopened: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GateStanding {
    pub name: String,
    pub state: GateState,
}

/// One thing that stands between a fire and `done`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    /// The path, gate or criterion, where there is one.
    pub subject: Option<String>,
    /// What is lacking, and what to do.
    pub message: String,
}

/// In the order in which to see to them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GapKind {
    Scope,
    Changes,
    Trust,
    Gate,
    Review,
    Evidence,
}

impl Proof {
    /// `changes` are those of the work tree, so that both are of one moment.
    pub fn of(workspace: &Workspace, changes: &Verified) -> anyhow::Result<Self> {
        let tree = workspace.repo()?.work_tree_id_with(&changes.status)?;
        Self::with(workspace, tree, &Evidence::load(workspace)?)
    }

    pub(super) fn with(
        workspace: &Workspace,
        tree: Oid,
        recorded: &Evidence,
    ) -> anyhow::Result<Self> {
        let results = GateResults::load(workspace)?;
        let gates = workspace.policy().settings.gate.iter();
        let gates = gates.map(|gate| GateStanding {
            name: gate.name.clone(),
            state: results.state_of(gate, tree),
        });
        let is_current = recorded.tree == Some(tree);
        let criteria = criteria(workspace)?.into_iter().zip(1..).map(|(text, number)| {
            let given =
                recorded.criteria.get(number - 1).filter(|given| is_current && given.text == text);
            Criterion { number, text, evidence: given.and_then(|given| given.evidence.clone()) }
        });
        Ok(Self {
            tree,
            gates: gates.collect(),
            has_untrusted_gates: workspace.policy().require_trusted("gate").is_err(),
            criteria: criteria.collect(),
            link: recorded.link.clone(),
            review: ReviewStanding::of(workspace, tree)?,
            is_done: is_current && recorded.has_passed,
            reopened: recorded.reopened.clone(),
        })
    }

    /// Everything that keeps `done` from passing, given the verdicts on the fire's changes.
    pub(super) fn gaps(&self, fire: &Fire, changes: &Verified) -> Vec<Gap> {
        let mut gaps = Vec::new();
        let mut add = |kind, subject: Option<&str>, message| {
            gaps.push(Gap { kind, subject: subject.map(Into::into), message })
        };
        for file in changes.offending() {
            let undo = file
                .undo
                .as_ref()
                .map(|undo| format!(" To undo it: {}", undo.command(&[&file.path], None)));
            add(
                GapKind::Scope,
                Some(&file.finding.subject),
                format!("{}{}", file.finding, undo.unwrap_or_default()),
            );
        }
        changes.budget.iter().for_each(|finding| add(GapKind::Scope, None, finding.to_string()));
        if changes.files.is_empty() && !fire.read_only {
            add(
                GapKind::Changes,
                None,
                "The diff is empty: do the work that the issue asks for.".into(),
            );
        }
        if self.has_untrusted_gates {
            let repair = "a person reads .firegate.toml and runs `firegate trust`";
            add(
                GapKind::Trust,
                None,
                format!("The project's gates are not trusted yet: {repair}."),
            );
        }
        for GateStanding { name, state } in &self.gates {
            let lack = match state {
                GateState::Passed => continue,
                GateState::NotRun => "has not run:",
                GateState::Stale => "is stale, since the tree or the gate has changed:",
                GateState::Failed => "failed: mend that, and",
                GateState::TimedOut => "timed out: mend that, and",
            };
            add(
                GapKind::Gate,
                Some(name),
                format!("The gate {name:?} {lack} run `firegate verify`."),
            );
        }
        if let Some(gap) = self.review.gap() {
            add(GapKind::Review, None, gap);
        }
        if !fire.read_only || self.link.is_none() {
            for Criterion { number, text, .. } in self.open_criteria() {
                add(
                    GapKind::Evidence,
                    Some(text),
                    format!("Criterion {number} has no evidence: {}", text::plain(text)),
                );
            }
        }
        if fire.read_only && self.link.is_none() && self.criteria.is_empty() {
            add(
                GapKind::Evidence,
                None,
                "A read-only fire needs a link to its result: `firegate done --evidence URL`."
                    .into(),
            );
        }
        gaps
    }

    fn open_criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.criteria.iter().filter(|criterion| criterion.evidence.is_none())
    }

    /// One line on the review, unless there is none and none is required.
    pub fn review_line(&self) -> Option<String> {
        match (&self.review.last, self.review.state) {
            (Some(last), ReviewState::Stale) => Some(format!("stale: {last}")),
            (Some(last), _) => Some(last.to_string()),
            (None, _) => self.review.required.then(|| "required, and none so far".into()),
        }
    }
}

/// The issue's acceptance criteria, as they were at arming.
pub(super) fn criteria(workspace: &Workspace) -> anyhow::Result<Vec<String>> {
    let settings = &workspace.policy().settings.scope;
    Ok(IssueText::load(workspace)?
        .map(|issue| scope::criteria(&issue.text, settings))
        .unwrap_or_default())
}

/// A line for each part that applies, in plain text.
impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gates =
            self.gates.iter().map(|gate| format!("{} {}", text::plain(&gate.name), gate.state));
        let gates =
            listed(gates.chain(
                self.has_untrusted_gates.then(|| "the project's are not trusted yet".into()),
            ));
        if !gates.is_empty() {
            writeln!(f, "Gates: {gates}")?;
        }
        if !self.criteria.is_empty() {
            writeln!(
                f,
                "Criteria ({} of {} open):",
                self.open_criteria().count(),
                self.criteria.len()
            )?;
        }
        for Criterion { number, text, evidence } in &self.criteria {
            writeln!(
                f,
                "  {number}. [{}] {}",
                if evidence.is_some() { 'x' } else { ' ' },
                text::plain(text)
            )?;
        }
        let done = self.is_done.then(|| format!("on tree {}", self.tree.short()));
        let lines = [
            ("Link", &self.link),
            ("Review", &self.review_line()),
            ("Reopened", &self.reopened),
            ("Done", &done),
        ];
        let mut lines = lines.into_iter().filter_map(|(label, line)| Some((label, line.as_ref()?)));
        lines.try_for_each(|(label, line)| writeln!(f, "{label}: {}", text::plain(line)))
    }
}
