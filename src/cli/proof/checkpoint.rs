use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::proof::snapshots;

/// Save the work tree as it is now, untracked files included
///
/// The index, the branch and the stash stay as they are, and no push sends a checkpoint. Ignored
/// files are left out, and so are untracked ones that are secret or very large.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate checkpoint before-refactor")]
pub(in crate::cli) struct Checkpoint {
    /// What to call it [default: checkpoint-N]
    name: Option<String>,
    /// List this work tree's checkpoints, and take none
    #[arg(long, conflicts_with = "name")]
    list: bool,
    #[command(flatten)]
    output: Output,
}

impl Checkpoint {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        match self.list {
            true => self.output.emit(&snapshots::list(&workspace)?, Exit::Ok),
            false => {
                self.output.emit(&snapshots::take(&workspace, self.name.as_deref())?, Exit::Ok)
            }
        }
    }
}
