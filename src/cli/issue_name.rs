//! How every subcommand reads an `ISSUE` argument.

use clap::builder::ValueParserFactory;

use crate::fire::Workspace;
use crate::model::IssueId;
use crate::pipeline::Salvaged;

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
    Ok(here.map(|here| here.workspace.policy().settings.tracker.full_name(&id)).unwrap_or(id))
}
