use crate::cli::{Exit, Output};
use crate::gate::Workspace;
use crate::model::IssueId;
use crate::pipeline::fire;

/// Show the armed fire, its scope and its changes so far
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate status")]
pub struct Status {
    /// Refuse if another issue is armed [default: the fire armed here]
    issue: Option<IssueId>,
    #[command(flatten)]
    output: Output,
}

impl Status {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut workspace = Workspace::here()?;
        workspace.retire_if_landed()?;
        if workspace.fire.is_some() {
            workspace.armed(self.issue.as_ref())?;
        }
        self.output.emit(&fire::status(&workspace)?, Exit::Ok)
    }
}
