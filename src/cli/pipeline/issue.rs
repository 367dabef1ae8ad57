use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::shared::{quote, quote_comments};
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::text::plain;
use crate::model::{IssueId, named_enum};
use crate::pipeline::Run;
use crate::report::{Report, STRONG};
use crate::tracker::{Comment, Issue, IssueState};

/// Show an issue with its labels and comments, the dispatch prompt among them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate issue ACME-42")]
pub struct Args {
    /// The issue [default: the one running here]
    issue: Option<IssueId>,
    #[command(flatten)]
    output: Output,
}

/// An issue as its tracker has it.
#[derive(Serialize, JsonSchema)]
pub struct Shown {
    kind: ShownKind,
    issue: IssueId,
    title: String,
    state: IssueState,
    /// Its address, or the path of its file.
    url: String,
    description: String,
    labels: Vec<String>,
    /// Oldest first.
    comments: Vec<Comment>,
}

named_enum! {
    pub enum ShownKind { Issue }
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        let Run { issue, tracker, .. } = Run::new(&workspace, self.issue)?;
        let Issue { title, text: description, state, origin: url, .. } = tracker.issue(&issue)?;
        let labels = tracker.labels(&issue)?;
        let comments = tracker.comments(&issue)?;
        self.output.emit(
            &Shown {
                kind: ShownKind::Issue,
                issue,
                title,
                state,
                url,
                description,
                labels,
                comments,
            },
            Exit::Ok,
        )
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{STRONG}{} {}{STRONG:#}", self.issue, plain(&self.title))?;
        let facts = [
            vec![format!("{:?}", self.state).to_lowercase(), self.url.clone()],
            self.labels.clone(),
        ]
        .concat();
        writeln!(f, "{}", plain(&facts.join(", ")))?;
        quote(f, &self.description)?;
        quote_comments(f, &self.comments)
    }
}

impl Report for Shown {}
