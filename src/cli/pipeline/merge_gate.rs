use super::shared::{HOUR, Polling, Pull, run_step};
use crate::cli::{Exit, Output};

/// Wait until a person merges a pull request.
///
/// It never merges. Exits 3 on a halt, on a time-out, and at once if the pull request is closed
/// unmerged.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate merge-gate 7 --issue ACME-42")]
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
        let merged = run_step("merge-gate", issue, |run| {
            self.polling.wait(24 * HOUR, |when| run.merge_gate(number, when))
        })?;
        self.output.emit(&merged, Exit::Ok)
    }
}
