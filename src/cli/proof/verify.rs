use super::here::Here;
use crate::cli::{Exit, Output};
use crate::proof::verify;

/// Run the project's gates on the work tree
///
/// The gates are the [[gate]] tables of the config; a project's run only after `firegate trust`.
/// Each result holds for the exact files that it ran on. The exit code is 4 unless all are green.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate verify")]
pub(in crate::cli) struct Verify {
    #[command(flatten)]
    here: Here,
    #[command(flatten)]
    output: Output,
}

impl Verify {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let report = verify::verify(&self.here.workspace()?)?;
        self.output.emit(&report, if report.is_green() { Exit::Ok } else { Exit::Failed })
    }
}
