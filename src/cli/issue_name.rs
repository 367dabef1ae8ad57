//! How every subcommand reads an `ISSUE` argument.

use clap::builder::ValueParserFactory;

use crate::fire::{Request, Workspace};
use crate::model::IssueId;
use crate::pipeline::Salvaged;
use crate::tracker::{self, IssueLink};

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

/// An issue, with the web address that named it, if one did.
#[derive(Clone)]
pub(super) struct NamedIssue {
    pub id: IssueId,
    pub link: Option<IssueLink>,
}

pub(super) fn read_or_link(typed: &str) -> Result<NamedIssue, String> {
    match IssueLink::parse(typed) {
        Some(link) => Ok(NamedIssue { id: link.id.clone(), link: Some(link) }),
        None if typed.contains("://") => Err("that is not the address of an issue on GitHub, \
                                              GitLab, Linear or Jira: give the issue's name"
            .into()),
        None => Ok(NamedIssue { id: read(typed)?, link: None }),
    }
}

impl From<NamedIssue> for Request {
    fn from(issue: NamedIssue) -> Self {
        Self { link: issue.link, ..Self::new(issue.id) }
    }
}
