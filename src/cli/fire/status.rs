use crate::cli::inspect::overview::Overview;
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::model::IssueId;
use crate::report::{self, Format};

/// Show the armed fire, its scope, its changes and its proof so far
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate status --format markdown > body.md")]
pub struct Status {
    /// Refuse if another issue is armed [default: the fire armed here]
    issue: Option<IssueId>,
    /// Print text, JSON, or Markdown for a pull request [default: text on a terminal, JSON in a
    /// pipe]
    #[arg(long, value_enum)]
    format: Option<StatusFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StatusFormat {
    Text,
    Json,
    Markdown,
}

impl Status {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        if workspace.fire.is_some() {
            workspace.armed(self.issue.as_ref())?;
        }
        let overview = Overview::of(&workspace)?;
        let format = match self.format {
            Some(StatusFormat::Markdown) => {
                return report::print(overview.markdown()).map(|()| Exit::Ok);
            }
            Some(StatusFormat::Text) => Some(Format::Text),
            Some(StatusFormat::Json) => Some(Format::Json),
            None => None,
        };
        Output { format }.emit(&overview, Exit::Ok)
    }
}
