//! How every subcommand reads an `ISSUE` argument.

use clap::builder::ValueParserFactory;

use crate::fire::Workspace;
use crate::model::IssueId;
use crate::pipeline::Salvaged;
use crate::tracker;

impl ValueParserFactory for IssueId {
    type Parser = fn(&str) -> Result<Self, String>;

    fn value_parser() -> Self::Parser {
        read
    }
}

/// Two names for one issue would get two locks and two halts. What is wrong with the work tree is
/// for the subcommand to report.
pub(super) fn read(typed: &str) -> Result<IssueId, String> {
    let id: IssueId = typed.parse()?;
    let here = id.is_number().then(|| Workspace::layout_here().map(Salvaged::open).ok()).flatten();
    Ok(here
        .map(|here| tracker::full_name(&here.workspace.policy().settings.tracker, &id))
        .unwrap_or(id))
}
