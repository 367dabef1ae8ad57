use super::here::Here;
use crate::account;
use crate::cli::{Exit, Output};
use crate::proof::finish::{self, Options, Outcome};

/// Bring the branch up to date, prove the result, and push or merge it
///
/// It rebases on the base, or merges the base in if the branch is already pushed, and puts the
/// result through `diff-verify` and the gates. The branch moves only once all has passed: after a
/// conflict (exit 1), a failed gate (4) or drift (6), everything is as it was. If it is killed, run
/// it again.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate finish --merge")]
pub(in crate::cli) struct Finish {
    #[command(flatten)]
    here: Here,
    /// Fast-forward the local base branch, and push nothing
    #[arg(long)]
    merge: bool,
    /// Look for conflicts and drift, but fetch nothing, run no gate and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

impl Finish {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let workspace = self.here.workspace()?;
        if !self.dry_run {
            account::keep(&workspace);
        }
        let report =
            finish::finish(&workspace, Options { merge: self.merge, dry_run: self.dry_run })?;
        let exit = match report.kind {
            Outcome::Pushed | Outcome::Merged | Outcome::DryRun => Exit::Ok,
            Outcome::Conflict => Exit::Error,
            Outcome::GatesFailed => Exit::Failed,
            Outcome::ScopeExceeded => Exit::Exceeded,
        };
        self.output.emit(&report, exit)
    }
}
