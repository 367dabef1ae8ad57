//! The fire that is armed here, its scope and its changes so far.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::account::{self, Change, Counts};
use crate::check::Verified;
use crate::fire::{IssueText, Workspace, baseline};
use crate::model::{Finding, IssueId, Pattern, RepoPath, Timestamp, named_enum, text};
use crate::policy::Waiver;
use crate::report::fire::{write_entries, write_widenings};
use crate::report::{BAD, FAINT, Report, STRONG, WARN};
use crate::store::{Ending, Widening};

/// The outcome of `status`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Status {
    pub kind: StatusKind,
    /// What halts work here, if anything does.
    pub halt: Option<String>,
    #[serde(flatten)]
    pub fire: Option<FireStatus>,
}

named_enum! {
    pub enum StatusKind { Armed, NotArmed }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FireStatus {
    pub issue: IssueId,
    /// Empty unless a tracker gave it.
    pub title: String,
    pub armed_at: Timestamp,
    pub ended: Option<Ending>,
    pub worktree: PathBuf,
    pub branch: Option<String>,
    pub base: String,
    /// Where the scope was read.
    pub source: String,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub widenings: Vec<Widening>,
    pub waivers: Vec<Waiver>,
    pub read_only: bool,
    pub unattended: bool,
    /// What differs from the base, committed or not.
    pub changes: Vec<Change>,
    /// The denials among the changes, and of their size.
    pub drift: Vec<Finding>,
    /// What a person had changed before arming, and has not committed.
    pub earlier_changes: Vec<RepoPath>,
    pub counts: Counts,
}

/// `verified` are the changes of the issue's fire, if there is one.
pub fn status(workspace: &Workspace, verified: Option<Verified>) -> anyhow::Result<Status> {
    let halt = workspace.halt(workspace.issue())?;
    let Some((fire, verified)) = workspace.issues_fire().cloned().zip(verified) else {
        return Ok(Status { kind: StatusKind::NotArmed, halt, fire: None });
    };
    let drift = verified.denials().cloned().collect();

    let fire = FireStatus {
        issue: fire.issue,
        title: IssueText::load(workspace)?.map(|issue| issue.title).unwrap_or_default(),
        armed_at: fire.armed_at,
        ended: if workspace.is_merged()? { Some(Ending::Merged) } else { fire.ended },
        worktree: workspace.layout.root.clone(),
        branch: workspace.layout.branch()?,
        base: fire.base.name,
        source: fire.source.name,
        include: fire.scope.include().to_vec(),
        exclude: fire.scope.exclude().to_vec(),
        widenings: fire.widenings,
        waivers: fire.waivers,
        read_only: fire.read_only,
        unattended: fire.unattended,
        changes: verified.files.into_iter().map(Change::from).collect(),
        drift,
        earlier_changes: baseline::persons_changes(workspace)?.iter().cloned().collect(),
        counts: account::counts(workspace)?,
    };
    Ok(Status { kind: StatusKind::Armed, halt, fire: Some(fire) })
}

impl Report for Status {
    fn findings(&self) -> Vec<String> {
        self.fire.iter().flat_map(|fire| &fire.drift).map(ToString::to_string).collect()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(halt) = &self.halt {
            writeln!(f, "{BAD}Halted:{BAD:#} {}", text::plain(halt))?;
        }
        self.fire.iter().try_for_each(|fire| fire.fmt(f))
    }
}

impl fmt::Display for FireStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ended = self.ended.map(|ending| match ending {
            Ending::CiGreen => "ended with green CI",
            Ending::Merged => "merged",
            Ending::Done => "done",
        });
        let marks =
            [self.read_only.then_some("read-only"), self.unattended.then_some("unattended"), ended];
        let marks: String = marks.into_iter().flatten().flat_map(|mark| [", ", mark]).collect();
        let branch = text::plain(self.branch.as_deref().unwrap_or("a detached head"));
        let base = text::plain(&self.base);
        writeln!(
            f,
            "{STRONG}{}{STRONG:#}",
            format!("{} {}", self.issue, text::plain(&self.title)).trim_end()
        )?;
        writeln!(
            f,
            "Armed {} ago on {branch}, to land on {base}{marks}",
            self.armed_at.rough_age()
        )?;
        writeln!(f, "{FAINT}{}{FAINT:#}", self.counts)?;

        writeln!(
            f,
            "\n{STRONG}Scope{STRONG:#} {FAINT}from {}{FAINT:#}",
            text::plain(&self.source)
        )?;
        write_entries(f, &self.include, &self.exclude)?;
        let list = |paths: &[Pattern]| {
            paths.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        };
        write_widenings(f, &self.widenings)?;
        for Waiver { rule, paths, .. } in &self.waivers {
            writeln!(f, "  {WARN}waived{WARN:#} {} on {}", text::plain(rule), list(paths))?;
        }

        account::write_changes(f, &self.changes)?;
        self.drift.iter().try_for_each(|finding| writeln!(f, "  {BAD}!{BAD:#} {finding}"))?;
        if !self.earlier_changes.is_empty() {
            let files = text::counted(self.earlier_changes.len(), "file");
            writeln!(f, "  {FAINT}not the fire's: {files} changed before arming{FAINT:#}")?;
        }
        Ok(())
    }
}
