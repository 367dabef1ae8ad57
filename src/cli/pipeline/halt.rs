use std::fmt;

use super::shared::{IssueOrAll, Step, logged, warning_lines, write_warnings};
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::IssueId;
use crate::pipeline::Salvaged;
use crate::pipeline::halting::Halted;
use crate::report::{Report, WARN};

/// Stop work on an issue, or on all.
///
/// The agent's next writing tool call is denied, and `preflight` and the polls exit 3, until a
/// person runs `resume`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate halt --all --reason 'Release in progress'")]
pub struct Args {
    #[command(flatten)]
    what: IssueOrAll,
    /// Why; the agent is told
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let here = Salvaged::open(Workspace::layout_here()?);
        let halted = here.halt(&self.what.into(), self.reason.unwrap_or_default());
        self.output.emit(&logged(&here.workspace.store, "halt", None, halted)?, Exit::Ok)
    }
}

impl fmt::Display for Halted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, argument) = self
            .issue
            .as_ref()
            .map_or(("Everything", "--all"), |issue| (issue.as_str(), issue.as_str()));
        writeln!(
            f,
            "{WARN}{what} is halted{WARN:#} until a person runs `firegate resume {argument}`."
        )?;
        write_warnings(f, &self.warnings)
    }
}

impl Report for Halted {
    fn findings(&self) -> Vec<String> {
        warning_lines(&self.warnings)
    }
}

impl Step for Halted {
    fn outcome(&self) -> String {
        self.kind.to_string()
    }

    fn issue(&self) -> Option<&IssueId> {
        self.issue.as_ref()
    }
}
