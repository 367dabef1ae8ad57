//! The optional ISSUE of a subcommand that works on the fire armed here.

use crate::fire::Workspace;
use crate::model::IssueId;

#[derive(clap::Args)]
pub(super) struct Here {
    /// The issue, which must be the one armed here
    issue: Option<IssueId>,
}

impl Here {
    pub(super) fn workspace(&self) -> anyhow::Result<Workspace> {
        let workspace = Workspace::here()?;
        if self.issue.is_some() {
            workspace.armed(self.issue.as_ref())?;
        }
        Ok(workspace)
    }
}
