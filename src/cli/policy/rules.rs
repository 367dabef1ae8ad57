use std::env;

use crate::cli::inspect::{examples, rules};
use crate::cli::{Exit, Output};
use crate::config;
use crate::fire::Workspace;
use crate::git::Layout;

/// List the rules, test them, or learn collateral from the history
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  firegate policy test")]
pub(in crate::cli) enum Policy {
    /// List every rule and collateral mapping, and whether it is on
    #[command(after_help = "Example:\n  firegate policy list")]
    List(Output),
    /// Try every rule on its examples
    ///
    /// It reads `.firegate.toml` as it is on disk, even while a fire is armed. Commands in examples
    /// are never run. The exit code is 4 if an example fails.
    #[command(after_help = "Example:\n  firegate policy test")]
    Test(Output),
    Learn(super::learn::Learn),
}

impl Policy {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let dir = env::current_dir()?;
        match self {
            Self::Learn(command) => command.run(),
            Self::List(output) => {
                let list = match Workspace::around(&dir)? {
                    Some(here) => rules::list(here.policy()),
                    None => rules::list(&config::load(None, None)?),
                };
                output.emit(&list, Exit::Ok)
            }
            Self::Test(output) => {
                let project = config::project_source(
                    &Layout::discover(&dir)?.map_or(dir, |layout| layout.root),
                )?;
                let run = examples::run(&config::load(project.as_ref(), None)?, project)?;
                output.emit(&run, if run.passed() { Exit::Ok } else { Exit::Failed })
            }
        }
    }
}
