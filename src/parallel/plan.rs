//! An epic's open children in waves, within which nothing is blocked and no scopes overlap.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Epic;
use super::names::joined;
use crate::fire::{Stage, Workspace};
use crate::model::{IssueId, Pattern, named_enum, text};
use crate::report::{BAD, FAINT, Report, STRONG, WARN};

/// The outcome of `plan`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// `plan`, or `cycle` if some children wait for each other.
    pub kind: PlanKind,
    pub epic: Option<IssueId>,
    pub waves: Vec<Vec<IssueId>>,
    /// The longest chain of blockers.
    pub critical_path: Vec<IssueId>,
    /// Groups of children that wait for each other.
    pub cycles: Vec<Vec<IssueId>>,
    /// Children whose overlaps are unknown, since they have no scope to arm.
    pub no_scope: Vec<IssueId>,
    /// Children in no wave, since they wait on a cycle or on an issue outside the epic.
    pub blocked: Vec<IssueId>,
    /// Children that failed, and those that depend on them.
    pub failed: Vec<IssueId>,
    pub done: Vec<IssueId>,
    pub issues: Vec<Planned>,
}

named_enum! {
    pub enum PlanKind { Plan, Cycle }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    pub issue: IssueId,
    pub title: String,
    pub state: Stage,
    /// Counted from 1.
    pub wave: Option<usize>,
    pub blocked_by: Vec<IssueId>,
    /// The child in an earlier wave whose scope overlaps this one's, where that is what put it
    /// off.
    pub overlaps: Option<IssueId>,
    /// The issue whose failure failed it, which may be itself.
    pub failed_by: Option<IssueId>,
    pub include: Vec<Pattern>,
    /// Why it has no scope.
    pub problem: Option<String>,
}

pub fn plan(workspace: &Workspace, epic: &Epic) -> Plan {
    let cycles = epic.graph.cycles();
    let heights = epic.heights(&cycles);
    let footprints = epic.footprints(workspace, epic.children.iter().map(|child| &child.scope));
    let is_under_way: Vec<_> = epic.children.iter().map(|child| child.is_under_way()).collect();
    let schedule = epic.graph.schedule(&heights, &is_under_way, &footprints);
    let mut waves = vec![None; heights.len()];
    for (number, wave) in schedule.waves.iter().enumerate() {
        wave.iter().for_each(|at| waves[*at] = Some(number + 1));
    }
    let planned = epic.children.iter().enumerate().map(|(at, child)| Planned {
        issue: child.id.clone(),
        title: child.title.clone(),
        state: child.stage,
        wave: waves[at],
        blocked_by: child.blocked_by.clone(),
        overlaps: schedule.gave_way_to[at].map(|holder| epic.children[holder].id.clone()),
        failed_by: child.failed_by.clone(),
        include: child.scope.include().to_vec(),
        problem: child.no_scope.clone(),
    });
    let issues: Vec<_> = planned.collect();
    let is_blocked = |child: &&Planned| {
        child.wave.is_none() && !matches!(child.state, Stage::Done | Stage::Failed)
    };
    Plan {
        kind: if cycles.is_empty() { PlanKind::Plan } else { PlanKind::Cycle },
        epic: epic.id.clone(),
        waves: schedule.waves.iter().map(|wave| epic.ids(wave)).collect(),
        critical_path: epic.ids(&epic.graph.critical_path(&heights)),
        cycles: cycles.iter().map(|cycle| epic.ids(cycle)).collect(),
        no_scope: epic.ids_where(|child| child.no_scope.is_some()),
        blocked: issues.iter().filter(is_blocked).map(|child| child.issue.clone()).collect(),
        failed: epic.ids_where(|child| child.stage == Stage::Failed),
        done: epic.ids_where(|child| child.stage == Stage::Done),
        issues,
    }
}

pub(super) fn cycle_findings(cycles: &[Vec<IssueId>]) -> impl Iterator<Item = String> {
    cycles.iter().map(|cycle| match &cycle[..] {
        [only] => format!("cycle: {only} waits for itself; remove that blocker"),
        _ => format!(
            "cycle: {} wait for each other; remove one of those blockers",
            joined(cycle, ", ")
        ),
    })
}

impl Report for Plan {
    fn findings(&self) -> Vec<String> {
        let problems =
            self.issues.iter().filter_map(|child| Some((&child.issue, child.problem.as_ref()?)));
        let problems =
            problems.map(|(issue, problem)| format!("no scope: {issue}: {}", text::plain(problem)));
        cycle_findings(&self.cycles).chain(problems).collect()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.issues.is_empty() {
            return writeln!(f, "There are no children to plan.");
        }
        let mut by_wave: Vec<_> =
            self.issues.iter().filter(|child| child.state != Stage::Done).collect();
        by_wave.sort_by_key(|child| (child.wave.is_none(), child.wave));
        for wave in by_wave.chunk_by(|a, b| a.wave == b.wave) {
            match wave[0].wave {
                Some(number) => writeln!(f, "{STRONG}Wave {number}{STRONG:#}")?,
                None => writeln!(f, "{BAD}In no wave{BAD:#}")?,
            }
            wave.iter().try_for_each(|child| child.fmt(f))?;
        }
        if !self.done.is_empty() {
            writeln!(f, "{STRONG}Done:{STRONG:#} {}", joined(&self.done, ", "))?;
        }
        if !self.critical_path.is_empty() {
            writeln!(
                f,
                "{STRONG}Critical path:{STRONG:#} {}",
                joined(&self.critical_path, " -> ")
            )?;
        }
        self.findings().iter().try_for_each(|finding| writeln!(f, "{WARN}{finding}{WARN:#}"))
    }
}

impl fmt::Display for Planned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let notes = [
            match &self.failed_by {
                Some(cause) if *cause != self.issue => Some(format!("failed with {cause}")),
                _ => (self.state != Stage::Pending).then(|| self.state.to_string()),
            },
            (!self.blocked_by.is_empty())
                .then(|| format!("after {}", joined(&self.blocked_by, ", "))),
            self.overlaps.as_ref().map(|other| format!("overlaps {other}")),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let notes = if notes.is_empty() { notes } else { format!("  {FAINT}({notes}){FAINT:#}") };
        writeln!(
            f,
            "  {}{notes}",
            format!("{}  {}", self.issue, text::plain(&self.title)).trim_end()
        )
    }
}
