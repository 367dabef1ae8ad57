use std::env;

use crate::cli::inspect::layers;
use crate::cli::{Exit, Output};
use crate::fire::Workspace;

/// Show the configuration
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  firegate config show")]
pub(in crate::cli) enum Config {
    /// Print the policy in force, and the layer that each part came from
    #[command(after_help = "Example:\n  firegate config show")]
    Show(Output),
}

impl Config {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let Self::Show(output) = self;
        output.emit(&layers::show(Workspace::around(&env::current_dir()?)?.as_ref())?, Exit::Ok)
    }
}
