use std::fmt;

use super::shared::{HOUR, Polling, Step, quote_comments, run_step, warning_lines, write_warnings};
use crate::cli::{Exit, Output};
use crate::model::IssueId;
use crate::pipeline::dispatch::{Decided, Ruling};
use crate::report::{BAD, GOOD, Report};

/// Wait for a person's decision on the dispatch.
///
/// Exits 0 on an approval, which is then used up, 5 on a rejection, and 3 on a halt or a time-out.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate poll-dispatch ACME-42 --timeout 2h")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    #[command(flatten)]
    polling: Polling,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let decided = run_step("poll-dispatch", self.issue, |run| {
            self.polling.wait(24 * HOUR, |when| run.poll_dispatch(when))
        })?;
        self.output.emit(
            &decided,
            if decided.kind == Ruling::Approved { Exit::Ok } else { Exit::Rejected },
        )
    }
}

impl fmt::Display for Decided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Ruling::Approved => {
                let armed = if self.armed { "; its scope is armed" } else { "" };
                writeln!(f, "{GOOD}{} approved{GOOD:#}{armed}", self.issue)?;
            }
            Ruling::Rejected => writeln!(
                f,
                "{BAD}{} rejected:{BAD:#} a revised prompt needs a new dispatch",
                self.issue
            )?,
        }
        quote_comments(f, &self.comments)?;
        write_warnings(f, &self.warnings)
    }
}

impl Report for Decided {
    fn findings(&self) -> Vec<String> {
        if self.kind == Ruling::Rejected {
            vec![self.to_string()]
        } else {
            warning_lines(&self.warnings)
        }
    }
}

impl Step for Decided {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }
}
