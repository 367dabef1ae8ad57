use std::fmt;
use std::path::PathBuf;

use super::shared::{Step, read_text, run_step};
use crate::cli::{Exit, Output};
use crate::model::{IssueId, text};
use crate::pipeline::dispatch::Dispatched;
use crate::report::{GOOD, Report};

/// Post the dispatch prompt for a person's review.
///
/// Any earlier approval or rejection is cleared, so a rejected prompt can be revised and posted
/// again.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate dispatch ACME-42 --from /tmp/prompt.md")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    /// The prompt, or - for stdin
    #[arg(long, value_name = "FILE")]
    from: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output.emit(
            &run_step("dispatch", self.issue, |run| run.dispatch(&read_text(&self.from)?))?,
            Exit::Ok,
        )
    }
}

impl fmt::Display for Dispatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{GOOD}{} dispatched:{GOOD:#} {}", self.issue, text::plain(&self.link))?;
        write!(f, "Wait for the decision with `firegate poll-dispatch {}`.", self.issue)
    }
}

impl Report for Dispatched {}

impl Step for Dispatched {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }
}
