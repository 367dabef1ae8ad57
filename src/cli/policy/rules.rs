use std::env;

use crate::cli::{Exit, Output};
use crate::config;
use crate::gate::Workspace;
use crate::git::Layout;
use crate::inspect::{examples, rules};

/// List the rules, or test them on their examples
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  firegate policy test")]
pub(in crate::cli) enum Policy {
    /// List every rule and collateral mapping, and whether it is on
    #[command(after_help = "Example:\n  firegate policy list")]
    List(Output),
    /// Try every rule on its examples
    ///
    /// It reads `.firegate.toml` as it is on disk, even while a fire is armed. Commands in examples are
    /// never run. The exit code is 4 if an example fails.
    #[command(after_help = "Example:\n  firegate policy test")]
    Test(Output),
}

impl Policy {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let dir = env::current_dir()?;
        match self {
            Self::List(output) => {
                let policy = Workspace::around(&dir)?
                    .map_or_else(|| config::load(None, None), |here| Ok(here.policy))?;
                output.emit(&rules::list(&policy), Exit::Ok)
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
