use std::fmt;

use super::shared::{HOUR, Polling, Pull, Step, run_step};
use crate::cli::{Exit, Output};
use crate::model::text::{counted, plain};
use crate::pipeline::ci::{Outcome, Settled};
use crate::report::{BAD, GOOD, Report};

/// Wait until the checks on a pull request's head settle.
///
/// Exits 0 when they are green, 4 when one has failed, and 3 on a halt, a time-out or a closed pull
/// request.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate poll-ci 7 --issue ACME-42")]
pub struct Args {
    #[command(flatten)]
    pull: Pull,
    #[command(flatten)]
    polling: Polling,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let Pull { number, issue } = self.pull;
        let settled = run_step("poll-ci", issue, |run| {
            self.polling.wait(HOUR, |when| run.poll_ci(number, when))
        })?;
        self.output.emit(&settled, if has_failed(&settled) { Exit::Failed } else { Exit::Ok })
    }
}

fn has_failed(settled: &Settled) -> bool {
    matches!(settled.kind, Outcome::Red | Outcome::Conflict)
}

impl fmt::Display for Settled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.pr_number;
        let checks = &self.checks;
        match self.kind {
            Outcome::Green if checks.passed.is_empty() => {
                writeln!(f, "{GOOD}#{number} green:{GOOD:#} every check was skipped")
            }
            Outcome::Green => {
                writeln!(
                    f,
                    "{GOOD}#{number} green:{GOOD:#} {} passed",
                    counted(checks.passed.len(), "check")
                )
            }
            Outcome::Red => writeln!(
                f,
                "{BAD}#{number} red:{BAD:#} {} failed",
                counted(checks.failed.len(), "check")
            ),
            Outcome::Conflict => {
                writeln!(
                    f,
                    "{BAD}#{number} conflict:{BAD:#} no check runs until the base is merged in"
                )
            }
            Outcome::Merged => {
                let by = self
                    .merged_by
                    .as_ref()
                    .map(|person| format!(" by {}", plain(person)))
                    .unwrap_or_default();
                writeln!(f, "{GOOD}#{number} merged{GOOD:#}{by}")
            }
        }?;
        for check in &checks.failed {
            let url = check.url.as_deref().unwrap_or_default();
            writeln!(
                f,
                "  {}",
                plain(format!("{} ({}) {url}", check.name, check.result).trim_end())
            )?;
        }
        if self.fire_ended {
            writeln!(f, "The fire has ended: `firegate cleanup {}` disarms it.", self.issue)?;
        }
        Ok(())
    }
}

impl Report for Settled {
    fn findings(&self) -> Vec<String> {
        let all_skipped = self.kind == Outcome::Green && self.checks.passed.is_empty();
        (has_failed(self) || all_skipped).then(|| self.to_string()).into_iter().collect()
    }
}

impl Step for Settled {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }
}
