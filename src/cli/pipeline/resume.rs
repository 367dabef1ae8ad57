use std::fmt;

use super::shared::{IssueOrAll, Step, logged, warning_lines, write_warnings};
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::{IssueId, text};
use crate::pipeline::Salvaged;
use crate::pipeline::halting::Resumed;
use crate::report::{GOOD, Report};

/// Lift a halt. This is a person's command.
///
/// With an issue it lifts that issue's halt alone. Otherwise it also lifts `halt --all`, and
/// removes the halt file and the halt-all labels.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate resume ACME-42")]
pub struct Args {
    #[command(flatten)]
    what: IssueOrAll,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let here = Salvaged::open(Workspace::layout_here()?);
        self.output.emit(
            &logged(&here.workspace.store, "resume", None, here.resume(&self.what.into()))?,
            Exit::Ok,
        )
    }
}

impl fmt::Display for Resumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lifted.is_empty() {
            writeln!(f, "There was no such halt.")?;
        }
        self.lifted
            .iter()
            .try_for_each(|halt| writeln!(f, "{GOOD}lifted{GOOD:#} {}", text::plain(halt)))?;
        write_warnings(f, &self.warnings)
    }
}

impl Report for Resumed {
    fn findings(&self) -> Vec<String> {
        warning_lines(&self.warnings)
    }
}

impl Step for Resumed {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }

    fn issue(&self) -> Option<&IssueId> {
        self.issue.as_ref()
    }
}
