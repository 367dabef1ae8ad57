use crate::cli::{Exit, Output};
use crate::fire::{Workspace, lifecycle};
use crate::model::IssueId;

/// Disarm this work tree
///
/// Files and commits stay as they are. It also works when the state or the config is broken.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate scope-disarm ACME-42")]
pub struct ScopeDisarm {
    /// Refuse if another issue is armed [default: the fire armed here]
    issue: Option<IssueId>,
    #[command(flatten)]
    output: Output,
}

impl ScopeDisarm {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.output
            .emit(&lifecycle::disarm(&Workspace::layout_here()?, self.issue.as_ref())?, Exit::Ok)
    }
}
