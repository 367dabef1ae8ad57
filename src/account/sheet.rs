//! The record of an account.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::Judged;
use crate::model::{ChangeKind, IssueId, Pattern, RepoPath, Timestamp, Verdict};
use crate::store::audit::LogEntry;
use crate::store::{Record, Widening};

/// The rule of a change that only a widening let in.
pub(super) const WIDENED: &str = "widened";

/// What one issue's fire, or one session, has done.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub of: Subject,
    /// The issue's or the plan's. It may be empty.
    pub title: String,
    pub started_at: Timestamp,
    /// When the changes were last looked at.
    pub at: Timestamp,
    /// The fire is disarmed, or the session has ended.
    pub is_over: bool,
    /// Null for a session with no fire.
    pub scope: Option<Terms>,
    pub changes: Vec<Change>,
    pub counts: Counts,
    pub proof: Vec<Point>,
    /// The checkpoint from before a session's first change, as `rollback` takes it.
    pub way_back: Option<String>,
    /// A digest of the changed files' names and times, which tells whether there is news.
    pub(super) stamp: String,
}

impl Record for Account {
    const NAME: &'static str = "account";
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Issue(IssueId),
    /// The host's id of the conversation.
    Session(String),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Terms {
    /// Where the scope was read.
    pub source: String,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub widenings: Vec<Widening>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub path: RepoPath,
    pub change: ChangeKind,
    pub verdict: Verdict,
    /// `in-scope`, a collateral mapping, or the rule that denies it.
    pub rule: String,
}

impl From<Judged> for Change {
    fn from(Judged { path, kind, finding, .. }: Judged) -> Self {
        Self { path, change: kind, verdict: finding.verdict, rule: finding.rule }
    }
}

/// How calls, commits and pushes were answered.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Approved calls that the host's mode prompts for, unless a rule of the user's allows them.
    pub prompts_saved: usize,
    /// Calls that were put to a person.
    pub questions: usize,
    pub stopped: usize,
}

impl Counts {
    pub fn and(self, entry: &LogEntry) -> Self {
        let is =
            |verdict| usize::from(!entry.is_after_the_fact() && entry.verdict == Some(verdict));
        Self {
            prompts_saved: self.prompts_saved + usize::from(entry.saved_prompt),
            questions: self.questions + is(Verdict::Ask),
            stopped: self.stopped + is(Verdict::Deny),
        }
    }
}

/// One gate, criterion or review.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Point {
    pub label: String,
    pub detail: String,
    pub is_met: bool,
}

impl Account {
    /// The changes that the scope does not allow.
    pub fn beyond(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.verdict.stops())
    }
}
