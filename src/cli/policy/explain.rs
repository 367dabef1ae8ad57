use std::env;
use std::path::PathBuf;

use crate::cli::inspect::explain;
use crate::cli::{Exit, Output};

/// Show what a command or a write would do, and which rule decides
///
/// Nothing is run, saved or logged. The exit code is 0 whatever the verdict.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  firegate explain --command 'sed -i s/a/b/ src/app.ts && npm test'"
)]
pub(in crate::cli) struct Explain {
    /// A bash command line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "path")]
    command: Option<String>,
    /// A file that an edit tool would write
    #[arg(long, conflicts_with = "command")]
    path: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Explain {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let dir = env::current_dir()?;
        let explanation = match self.path {
            Some(path) => explain::path(&path, &dir)?,
            None => explain::command(&self.command.unwrap_or_default(), &dir)?,
        };
        self.output.emit(&explanation, Exit::Ok)
    }
}
