use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::shared::{Step, logged};
use crate::cli::{Exit, Output};
use crate::fire::{Journal, Note, Workspace};
use crate::model::{IssueId, named_enum};
use crate::pipeline::named_or_here;
use crate::report::{GOOD, Report, WARN};

/// Record progress on an issue, or that work on it is blocked and why.
///
/// `context` and `list` show the notes, so they survive a compaction. They stay on this machine,
/// except that --blocked raises the webhook. The next plain note lifts the block.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate note --blocked 'The staging database is down'")]
pub struct Args {
    /// What is done and what is next, or what stands in the way
    text: String,
    /// The work cannot go on without a person
    #[arg(long)]
    blocked: bool,
    /// The issue [default: the one running here]
    #[arg(long)]
    issue: Option<IssueId>,
    #[command(flatten)]
    output: Output,
}

/// A note that is on the record.
#[derive(Serialize, JsonSchema)]
pub struct Noted {
    kind: NotedKind,
    issue: IssueId,
    note: Note,
}

named_enum! {
    pub enum NotedKind { Noted, Blocked }
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        let issue = named_or_here(&workspace, self.issue)?;
        let kind = if self.blocked { NotedKind::Blocked } else { NotedKind::Noted };
        let noted = Journal::add(&workspace, &issue, &self.text, self.blocked).map(|note| Noted {
            kind,
            issue: issue.clone(),
            note,
        });
        self.output.emit(&logged(&workspace.store, "note", Some(&issue), noted)?, Exit::Ok)
    }
}

impl fmt::Display for Noted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            NotedKind::Noted => write!(f, "{GOOD}{} noted{GOOD:#}", self.issue),
            NotedKind::Blocked => {
                write!(f, "{WARN}{} is blocked{WARN:#} until its next note.", self.issue)
            }
        }
    }
}

impl Report for Noted {}

impl Step for Noted {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }
}
