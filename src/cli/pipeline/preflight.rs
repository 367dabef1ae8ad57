use std::fmt;

use super::shared::{Step, run_step, warning_lines, write_warnings};
use crate::cli::{Exit, Output};
use crate::model::text::plain;
use crate::model::{IssueId, Profile};
use crate::pipeline::preflight::{Preflight, State};
use crate::report::{Report, STRONG};

/// Open a run: check halts, take the issue's lock and report earlier work.
///
/// Exits 3 on a halt or a held lock. The lock is held until `cleanup`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate preflight ACME-42 --profile paranoid")]
pub struct Args {
    /// The issue [default: the one armed here]
    issue: Option<IssueId>,
    /// balanced+self-checking, paranoid, balanced+paranoid-step-3, balanced or aggressive
    /// [default: as configured]
    #[arg(long, value_name = "NAME")]
    profile: Option<Profile>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output
            .emit(&run_step("preflight", self.issue, |run| run.preflight(self.profile))?, Exit::Ok)
    }
}

impl fmt::Display for Preflight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.work.state;
        let next = match state {
            State::Fresh => "create the branch",
            State::ResumeBranch => "go on with the branch",
            State::ContinuePr => "the pull request needs more work",
            State::MergeReady => "the pull request waits for a person's merge",
            State::AbortNotOurs => "the work is somebody else's; run `firegate cleanup`",
            State::AbortCiRunning => "checks are running; run `firegate cleanup`",
        };
        writeln!(f, "{STRONG}{} {state}:{STRONG:#} {next}", self.issue)?;
        let blockers: Vec<_> = self.blocked_by.iter().map(IssueId::as_str).collect();
        let closed =
            if self.needs_approval { " (closed to the agent until a person approves)" } else { "" };
        let rows = [
            ("title", self.title.clone()),
            ("branch", format!("{} onto {}", self.work.branch_name, self.base_branch)),
            ("pull request", self.work.pr_url.clone().unwrap_or_default()),
            ("author", self.work.author.clone().unwrap_or_default()),
            ("failed checks", self.work.failed_checks.join(", ")),
            ("blocked by", blockers.join(", ")),
            ("profile", format!("{}{closed}", self.profile)),
            ("lock", if self.reclaimed_lock { "taken from a stale run" } else { "taken" }.into()),
        ];
        for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(f, "  {name:<13} {}", plain(value))?;
        }
        write_warnings(f, &self.warnings)
    }
}

impl Report for Preflight {
    fn findings(&self) -> Vec<String> {
        warning_lines(&self.warnings)
    }
}

impl Step for Preflight {
    fn outcome(&self) -> String {
        self.work.state.to_string()
    }
}
