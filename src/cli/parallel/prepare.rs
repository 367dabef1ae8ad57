use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::parallel::{self, PreparedKind};

/// Copy the ignored files and run the set-up commands that a linked work tree needs
///
/// They are those of `[worktree]` in the config. `start` does this itself; run it after a set-up
/// that failed, or in a work tree that something else made.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate prepare")]
pub struct Prepare {
    #[command(flatten)]
    output: Output,
}

impl Prepare {
    pub fn run(self) -> anyhow::Result<Exit> {
        let prepared = parallel::prepare(&Workspace::here()?)?;
        let exit = match prepared.kind {
            PreparedKind::Ready => Exit::Ok,
            PreparedKind::SetupFailed => Exit::Failed,
            PreparedKind::Untrusted => Exit::Error,
        };
        self.output.emit(&prepared, exit)
    }
}
