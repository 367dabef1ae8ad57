use super::here::Here;
use crate::cli::{Exit, Output};
use crate::proof::context;

/// Show what an agent needs to carry on with this fire
///
/// It prints the issue, the scope, the changes, any drift, the gates, the acceptance criteria, the
/// review and the next step. The session-start hooks give an agent the same text.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate context --format text")]
pub(in crate::cli) struct Context {
    #[command(flatten)]
    here: Here,
    #[command(flatten)]
    output: Output,
}

impl Context {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        self.output.emit(&context::context(&self.here.workspace()?)?, Exit::Ok)
    }
}
