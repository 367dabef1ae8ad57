//! `context`: what an agent needs to carry on with a fire that it knows nothing about.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::done::EVIDENCE_FORM;
use super::gaps::{Gap, GapKind};
use super::{Proof, finish};
use crate::check;
use crate::check::Basis;
use crate::diff::Target;
use crate::fire::{IssueText, Journal, Note, Progress, Workspace, baseline};
use crate::model::text::listed;
use crate::model::{IssueId, Pattern, RepoPath, named_enum, text};
use crate::report::Report;
use crate::store::{Ending, Fire};

/// The drifted files that the text explains one by one.
const DRIFT_SHOWN: usize = 5;
/// The latest notes that the text repeats.
const NOTES_SHOWN: usize = 10;

/// A fire as it stands.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub kind: ContextKind,
    pub issue: IssueId,
    pub title: String,
    /// The checked-out branch.
    pub branch: Option<String>,
    pub base: String,
    pub read_only: bool,
    pub scope: Vec<Pattern>,
    pub exclusions: Vec<Pattern>,
    /// What the fire has changed, committed or not.
    pub changes: Vec<RepoPath>,
    /// The changes that it may not make.
    pub drift: Vec<RepoPath>,
    /// What was uncommitted at arming and still is.
    pub persons_changes: Vec<RepoPath>,
    #[serde(flatten)]
    pub proof: Proof,
    /// What keeps `done` from passing.
    pub missing: Vec<Gap>,
    /// What the agent has noted on the issue, oldest first.
    pub notes: Vec<Note>,
    /// Why the agent cannot go on, if it has noted that.
    pub blocked: Option<String>,
    /// The one thing to do now.
    pub next: String,
}

named_enum! {
    pub enum ContextKind { Context }
}

pub fn context(workspace: &Workspace) -> anyhow::Result<Context> {
    let fire = workspace.armed(None)?;
    let changes = check::verify(&Basis::of(workspace), Target::WorkTree)?;
    let proof = Proof::of(workspace, &changes)?;
    let missing =
        if fire.ended == Some(Ending::Merged) { Vec::new() } else { proof.gaps(fire, &changes) };
    Ok(Context {
        kind: ContextKind::Context,
        issue: fire.issue.clone(),
        title: IssueText::load(workspace)?.map(|issue| issue.title).unwrap_or_default(),
        branch: workspace.layout.branch()?,
        base: fire.base.name.clone(),
        read_only: fire.read_only,
        scope: fire.scope.include().to_vec(),
        exclusions: fire.scope.exclude().to_vec(),
        changes: changes.files.iter().map(|file| file.path.clone()).collect(),
        drift: changes.offending().map(|file| file.path.clone()).collect(),
        persons_changes: baseline::persons_changes(workspace)?.iter().cloned().collect(),
        notes: Journal::load(&workspace.store, &fire.issue)?.notes,
        blocked: blocked(workspace, fire),
        next: next_step(workspace, fire, &proof, &missing)?,
        proof,
        missing,
    })
}

fn blocked(workspace: &Workspace, fire: &Fire) -> Option<String> {
    Progress::load(&workspace.store, &fire.issue).ok()??.blocked
}

fn next_step(
    workspace: &Workspace,
    fire: &Fire,
    proof: &Proof,
    missing: &[Gap],
) -> anyhow::Result<String> {
    if let Some(halt) = workspace.halt(Some(&fire.issue))? {
        return Ok(format!("Stop and report: {}.", text::plain(&halt)));
    }
    if finish::is_under_way(workspace)? {
        return Ok("A `firegate finish` is running or was cut short: run it again before \
                   anything else."
            .into());
    }
    if blocked(workspace, fire).is_some() {
        return Ok("You noted that the work is blocked. If it still is, stop and report; if not, \
                   say so with `firegate note`."
            .into());
    }
    Ok(match missing.first() {
        _ if fire.ended == Some(Ending::Merged) => {
            "The work is merged: run `firegate cleanup`.".into()
        }
        Some(gap) if gap.kind == GapKind::Scope => "Run `firegate undo` on the drift, or \
                                                    `firegate scope-widen` if the task needs it."
            .into(),
        Some(gap) if gap.kind == GapKind::Evidence && fire.read_only => {
            "Publish the result, then run `firegate done --evidence URL`.".into()
        }
        Some(gap) if gap.kind == GapKind::Evidence => {
            format!("When the work is complete, give `firegate done --evidence -` {EVIDENCE_FORM}.")
        }
        Some(gap) => gap.message.clone(),
        None if !proof.is_done => "When the work is complete, run `firegate done`.".into(),
        None if fire.read_only => "The work is done: run `firegate cleanup`.".into(),
        None => "The work is done: commit it and run `firegate finish`, unless it is pushed \
                 already."
            .into(),
    })
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = if self.title.is_empty() {
            String::new()
        } else {
            format!(" ({})", text::plain(&self.title))
        };
        let branch = text::plain(self.branch.as_deref().unwrap_or("a detached HEAD"));
        writeln!(
            f,
            "firegate: {}{title} is armed on {branch}, to land on {}.",
            self.issue,
            text::plain(&self.base)
        )?;
        // An agent needs all of its scope, however long.
        let all = |patterns: &[Pattern]| {
            Vec::from_iter(patterns.iter().map(ToString::to_string)).join(", ")
        };
        let or_none =
            |paths: &[RepoPath]| if paths.is_empty() { "none".into() } else { listed(paths) };
        let lines = [
            (
                "Scope",
                if self.read_only {
                    "read-only, so change no file".into()
                } else {
                    all(&self.scope)
                },
            ),
            ("Excluded", all(&self.exclusions)),
            ("Changes", or_none(&self.changes)),
            ("A person's changes, to leave alone", listed(&self.persons_changes)),
            ("Drift", or_none(&self.drift)),
        ];
        for (label, line) in lines.iter().filter(|(_, line)| !line.is_empty()) {
            writeln!(f, "{label}: {}", text::plain(line))?;
        }
        for gap in self.missing.iter().filter(|gap| gap.kind == GapKind::Scope).take(DRIFT_SHOWN) {
            writeln!(f, "  {}", gap.message)?;
        }
        for note in &self.notes[self.notes.len().saturating_sub(NOTES_SHOWN)..] {
            writeln!(f, "Your note, {note}")?;
        }
        write!(f, "{}Next: {}", self.proof, self.next)
    }
}

impl Report for Context {}

/// What a fresh or compacted agent needs to know; `None` where there is nothing to say.
pub fn session_context(workspace: &Workspace) -> anyhow::Result<Option<String>> {
    let Some(fire) = &workspace.fire else {
        return Ok(workspace.halt(None)?.map(|halt| format!("firegate: {}.", text::plain(&halt))));
    };
    // The agent must hear of its scope even where the rest cannot be worked out.
    let scope_alone = |error: anyhow::Error| {
        let scope = listed(fire.scope.include());
        let excluded = listed(fire.scope.exclude());
        let told = format!(
            "{} is armed. Scope: {scope}. Excluded: {excluded}. No more is known: {error:#}",
            fire.issue
        );
        format!("firegate: {}", text::plain(&told))
    };
    Ok(Some(context(workspace).map_or_else(scope_alone, |context| context.to_string())))
}
