use std::fmt;

use super::shared::{Step, logged};
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::text;
use crate::pipeline::labels::{self, LabelSet};
use crate::report::Report;

/// List the pipeline's labels, or create them in the tracker.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate labels --ensure")]
pub struct Args {
    /// Create those that are missing
    #[arg(long)]
    ensure: bool,
    /// Only show which are missing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        let create = self.ensure && !self.dry_run;
        let set = labels::survey(&workspace, create);
        self.output.emit(
            &if create { logged(&workspace.store, "labels", None, set) } else { set }?,
            Exit::Ok,
        )
    }
}

impl fmt::Display for LabelSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (state, labels) in
            [("exists ", &self.existing), ("created", &self.created), ("missing", &self.missing)]
        {
            labels.iter().try_for_each(|label| writeln!(f, "{state}  {}", text::plain(label)))?;
        }
        Ok(())
    }
}

impl Report for LabelSet {}

impl Step for LabelSet {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }
}
