use std::fmt;

use super::shared::{Step, logged, warning_lines, write_warnings};
use crate::account;
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::{IssueId, text};
use crate::pipeline::Salvaged;
use crate::pipeline::cleanup::{Cleaned, Request};
use crate::report::{BAD, GOOD, Report};

/// Close a run: release the lock and the in-flight label, and disarm a fire that has ended.
///
/// It is safe to repeat, and works under a halt. Exits 1 if something could not be released.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate cleanup ACME-42 --remove-worktree")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    /// Mark the issue as failed, and with it those that it blocks
    #[arg(long)]
    failed: bool,
    /// Why it failed
    #[arg(long, value_name = "TEXT", requires = "failed")]
    reason: Option<String>,
    /// Remove the issue's linked work tree, unless anything in it is uncommitted or unmerged
    #[arg(long)]
    remove_worktree: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let Self { issue, failed, reason, remove_worktree, output } = self;
        let here = Salvaged::open(Workspace::layout_here()?);
        account::keep(&here.workspace);
        let cleaned = here.cleanup(Request { issue, failed, reason, remove_worktree });
        let cleaned = logged(&here.workspace.store, "cleanup", None, Ok(cleaned))?;
        output.emit(&cleaned, if cleaned.unreleased.is_empty() { Exit::Ok } else { Exit::Error })
    }
}

fn unreleased_lines(cleaned: &Cleaned) -> impl Iterator<Item = String> {
    cleaned.unreleased.iter().map(|what| format!("{BAD}not released:{BAD:#} {}", text::plain(what)))
}

impl fmt::Display for Cleaned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.released.is_empty() && self.unreleased.is_empty() {
            writeln!(f, "There was nothing to release.")?;
        }
        self.released
            .iter()
            .try_for_each(|what| writeln!(f, "{GOOD}released{GOOD:#} {}", text::plain(what)))?;
        if self.failed {
            writeln!(f, "The issue is marked as failed.")?;
        }
        if self.still_armed {
            writeln!(f, "The fire has not ended, so it stays armed.")?;
        }
        unreleased_lines(self).try_for_each(|line| writeln!(f, "{line}"))?;
        write_warnings(f, &self.warnings)
    }
}

impl Report for Cleaned {
    fn findings(&self) -> Vec<String> {
        unreleased_lines(self).chain(warning_lines(&self.warnings)).collect()
    }
}

impl Step for Cleaned {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }

    fn issue(&self) -> Option<&IssueId> {
        self.issue.as_ref()
    }
}
