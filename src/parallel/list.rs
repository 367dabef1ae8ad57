//! Every fire of the repository, and what holds up those that are not moving.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{fmt, fs, thread};

use schemars::JsonSchema;
use serde::Serialize;

use super::names::{joined, sort_key};
use super::survey::Survey;
use crate::check;
use crate::check::Basis;
use crate::diff::Target;
use crate::fire::{Journal, Note, Progress, Stage, WaitsFor, Workspace, lifecycle};
use crate::git::Layout;
use crate::model::{IssueId, RepoPath, Timestamp, named_enum, text};
use crate::report::{BAD, Report, STRONG};
use crate::tracker::{self, IssueState, Tracker};

/// Each fire costs one `git status`, which mostly waits for the disk.
const THREADS: usize = 8;

/// The outcome of `list`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct List {
    pub kind: ListKind,
    pub fires: Vec<Row>,
    /// What could not be read.
    pub problems: Vec<String>,
}

named_enum! {
    pub enum ListKind { Fires }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub issue: IssueId,
    pub state: Stage,
    /// Absent once the fire is disarmed or its work tree is gone.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    /// How many files differ from the base.
    pub changes: usize,
    /// The changed files that the scope or the ceiling denies.
    pub drift: Vec<RepoPath>,
    pub last_active: Option<Timestamp>,
    /// Why it is not moving.
    pub hold: Option<Hold>,
    /// Why it failed.
    pub reason: Option<String>,
    /// Its agent's latest note.
    pub note: Option<Note>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hold {
    /// `waiting` for a gate or a person, `blocked` by a halt, another issue or what its agent
    /// noted, or `stalled` with no sign of life.
    pub kind: HoldKind,
    pub on: String,
}

named_enum! {
    pub enum HoldKind { Waiting, Blocked, Stalled }
}

pub fn list(workspace: &Workspace, with_done: bool) -> anyhow::Result<List> {
    let survey = Survey::of(workspace)?;
    let in_tree =
        |layout: &Layout, error: &anyhow::Error| format!("{}: {error:#}", layout.root.display());
    let mut problems: Vec<_> =
        survey.unreadable.iter().map(|(layout, error)| in_tree(layout, error)).collect();
    let logged = workspace.store.log_entries()?.into_iter();
    let last_seen = &logged.filter_map(|entry| Some((entry.fire?, entry.at))).collect();
    let mut fires: Vec<_> = survey
        .fires
        .iter()
        .map(|(_, fire)| Row::new(&fire.issue, Stage::InProgress, last_seen))
        .collect();
    let mut unjudged = vec![None; fires.len()];
    let queue = Mutex::new(survey.fires.iter().zip(&mut fires).zip(&mut unjudged));
    let take = || queue.lock().ok()?.next();
    thread::scope(|threads| {
        for _ in 0..THREADS.min(survey.fires.len()) {
            threads.spawn(|| {
                while let Some((((layout, _), row), problem)) = take() {
                    *problem = row.fill(layout).err().map(|error| in_tree(layout, &error));
                }
            });
        }
    });
    problems.extend(unjudged.into_iter().flatten());
    for issue in survey.known.iter().filter(|issue| survey.fire(issue).is_none()) {
        let mut add = || {
            let Some(progress) = Progress::load(&workspace.store, issue)? else {
                return anyhow::Ok(());
            };
            let mut row = Row::new(issue, survey.stage(issue)?, last_seen);
            row.take_in(workspace, Some(progress))?;
            // One that was disarmed before it got anywhere is no fire any more.
            let is_over =
                row.state == Stage::Done || (row.state == Stage::Pending && row.hold.is_none());
            fires.extend((with_done || !is_over).then_some(row));
            Ok(())
        };
        problems.extend(add().err().map(|error| format!("{error:#}")));
    }
    fires.sort_by(|a, b| sort_key(&a.issue).cmp(&sort_key(&b.issue)));
    problems.extend(
        mark_blocked(workspace, &survey, &mut fires)
            .err()
            .map(|error| format!("cannot tell what is blocked: {error:#}")),
    );
    Ok(List { kind: ListKind::Fires, fires, problems })
}

/// Asks the tracker about the fires that show no work, which an open blocker would explain.
fn mark_blocked(workspace: &Workspace, survey: &Survey, rows: &mut [Row]) -> anyhow::Result<()> {
    let mut opened: Option<Box<dyn Tracker>> = None;
    for row in rows {
        let is_idle =
            row.hold.as_ref().map_or(row.changes == 0, |hold| hold.kind == HoldKind::Stalled);
        if !is_idle || !matches!(row.state, Stage::Pending | Stage::InProgress) {
            continue;
        }
        let tracker = match &opened {
            Some(tracker) => tracker,
            None => opened.insert(tracker::open(&workspace.layout, workspace.policy())?),
        };
        let blockers = match tracker.blockers(&row.issue) {
            Err(error) if error.is::<tracker::NoSuchIssue>() => continue,
            blockers => blockers?,
        };
        let mut open = Vec::new();
        for blocker in blockers.into_iter().filter(|blocker| blocker.state == IssueState::Open) {
            open.extend((survey.stage(&blocker.id)? != Stage::Done).then_some(blocker.id));
        }
        if !open.is_empty() {
            row.hold = Some(Hold { kind: HoldKind::Blocked, on: joined(&open, ", ") });
        }
    }
    Ok(())
}

impl Row {
    fn new(issue: &IssueId, state: Stage, last_seen: &HashMap<IssueId, Timestamp>) -> Self {
        let (issue, last_active, drift) =
            (issue.clone(), last_seen.get(issue).copied(), Vec::new());
        Self {
            issue,
            state,
            worktree: None,
            branch: None,
            changes: 0,
            drift,
            last_active,
            hold: None,
            reason: None,
            note: None,
        }
    }

    fn fill(&mut self, layout: &Layout) -> anyhow::Result<()> {
        self.worktree = Some(layout.root.clone());
        self.branch = layout.branch()?;
        let workspace = Workspace::open(layout.clone())?;
        let progress = Progress::load(&workspace.store, &self.issue)?;
        let armed = workspace.store.fire(layout)?;
        self.state =
            lifecycle::stage(&workspace.store, workspace.repo()?, &self.issue, armed.as_ref())?;
        if workspace.fire.is_none() {
            return self.take_in(&workspace, progress);
        }
        let verified = check::verify(&Basis::of(&workspace), Target::WorkTree)?;
        self.changes = verified.files.len();
        self.drift = verified.offending().map(|file| file.path.clone()).collect();
        // An agent whose host has no hooks leaves no line in the log, but it does write files.
        let written = |path: &RepoPath| {
            fs::symlink_metadata(layout.root.join(path.as_path())).ok()?.modified().ok()
        };
        let last_write = verified.files.iter().filter_map(|file| written(&file.path)).max();
        self.last_active = self.last_active.max(last_write.map(Timestamp));
        self.take_in(&workspace, progress)
    }

    fn take_in(&mut self, workspace: &Workspace, progress: Option<Progress>) -> anyhow::Result<()> {
        let waits_for = progress.as_ref().and_then(|progress| progress.waiting).map(|wait| wait.on);
        let blocked = progress.as_ref().and_then(|progress| progress.blocked.clone());
        self.note = Journal::load(&workspace.store, &self.issue)?.notes.pop();
        if let Some(progress) = progress {
            self.last_active = self.last_active.max(Some(progress.heartbeat));
            self.branch = self.branch.take().or(progress.branch);
            self.reason = progress.reason;
        }
        let patience = workspace.policy().settings.pipeline.lock_stale_after.0;
        let hold = |kind, on: &str| Some(Hold { kind, on: on.to_owned() });
        self.hold = match (self.state, workspace.halt(Some(&self.issue))?, waits_for) {
            (Stage::Done | Stage::Failed, ..) => None,
            (_, Some(halt), _) => hold(HoldKind::Blocked, &format!("a halt: {halt}")),
            _ if let Some(why) = blocked => {
                hold(HoldKind::Blocked, &format!("its agent's note: {why}"))
            }
            (_, _, Some(WaitsFor::Approval)) => hold(HoldKind::Waiting, "approval"),
            (_, _, Some(WaitsFor::Ci)) => hold(HoldKind::Waiting, "CI"),
            (_, _, Some(WaitsFor::Merge)) | (Stage::CodeReview, ..) => {
                hold(HoldKind::Waiting, "merge")
            }
            (Stage::InProgress, ..) => (self.last_active.filter(|at| at.age() >= patience))
                .and_then(|at| {
                    hold(HoldKind::Stalled, &format!("its agent, silent for {}", at.rough_age()))
                }),
            (Stage::Pending, ..) => None,
        };
        Ok(())
    }
}

impl Report for List {
    fn findings(&self) -> Vec<String> {
        self.problems.iter().map(|problem| text::plain(problem).into_owned()).collect()
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["ISSUE", "STATE", "CHANGES", "DRIFT", "WORK TREE", "NOTE"].map(str::to_owned);
        let rows = self.fires.iter().map(|row| {
            let note = row
                .hold
                .as_ref()
                .map(|Hold { kind, on }| format!("{kind} on {on}"))
                .or(row.reason.clone())
                .or(row.note.as_ref().map(|note| text::clip(&note.to_string(), 80).into_owned()));
            let worktree =
                row.worktree.as_ref().map_or("-".into(), |root| root.display().to_string());
            let changes = row.changes.to_string();
            let drift = row.drift.len().to_string();
            [
                row.issue.to_string(),
                row.state.to_string(),
                changes,
                drift,
                worktree,
                note.unwrap_or_default(),
            ]
            .map(|cell| text::plain(&cell).into_owned())
        });
        let table: Vec<_> = [header].into_iter().chain(rows).collect();
        let width = |column: usize| {
            table.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
        };
        let widths: Vec<_> = (0..table[0].len()).map(width).collect();
        let line = |row: &[String; 6]| {
            let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
            cells.collect::<String>().trim_end().to_owned()
        };
        match &table[..] {
            [header, rows @ ..] if !rows.is_empty() => {
                writeln!(f, "{STRONG}{}{STRONG:#}", line(header))?;
                rows.iter().try_for_each(|row| writeln!(f, "{}", line(row)))?;
            }
            _ => writeln!(f, "There are no fires. Start one with `firegate start ISSUE`.")?,
        }
        self.findings().iter().try_for_each(|problem| writeln!(f, "{BAD}problem:{BAD:#} {problem}"))
    }
}
