use super::plan::Children;
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::parallel;

/// List the children of an epic that may start now
///
/// None of them is blocked, and none overlaps another or a live fire.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate next ACME-100")]
pub struct Next {
    #[command(flatten)]
    children: Children,
    #[command(flatten)]
    output: Output,
}

impl Next {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        self.output.emit(&parallel::next(&workspace, &self.children.read(&workspace)?)?, Exit::Ok)
    }
}
