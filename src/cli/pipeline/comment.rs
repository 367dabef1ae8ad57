use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::shared::{Step, read_text, run_step};
use crate::cli::{Exit, Output};
use crate::model::{IssueId, named_enum, text};
use crate::report::{GOOD, Report};

/// Post a comment on an issue, such as a document that is its deliverable.
///
/// The same text is posted only once, however often this runs.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate comment ACME-42 --from /tmp/findings.md")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    /// The comment, or - for stdin
    #[arg(long, value_name = "FILE")]
    from: PathBuf,
    #[command(flatten)]
    output: Output,
}

/// A comment that is on its issue.
#[derive(Serialize, JsonSchema)]
pub struct Commented {
    kind: CommentedKind,
    issue: IssueId,
    /// Where to read it.
    link: String,
}

named_enum! {
    pub enum CommentedKind { Commented }
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let commented = run_step("comment", self.issue, |run| {
            Ok(Commented {
                kind: CommentedKind::Commented,
                issue: run.issue.clone(),
                link: run.comment(&read_text(&self.from)?)?,
            })
        })?;
        self.output.emit(&commented, Exit::Ok)
    }
}

impl fmt::Display for Commented {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{GOOD}{} commented:{GOOD:#} {}", self.issue, text::plain(&self.link))
    }
}

impl Report for Commented {}

impl Step for Commented {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }
}
