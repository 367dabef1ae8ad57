use std::path::PathBuf;

use crate::cli::{Exit, Output};
use crate::gate::Workspace;
use crate::model::IssueId;
use crate::pipeline::parallel::{self, Epic};
use crate::report::{self, Format, Report};

/// Order an epic's children into waves that can run side by side
///
/// Within a wave nothing is blocked and no scopes overlap. A cycle of blockers exits 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate plan ACME-100 --format mermaid")]
pub struct Plan {
    #[command(flatten)]
    children: Children,
    /// Print a report or a diagram [default: text on a terminal, JSON in a pipe]
    #[arg(long, value_enum)]
    format: Option<PlanFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PlanFormat {
    Text,
    Json,
    Mermaid,
    Dot,
}

// The arguments that `plan` and `next` share.
#[derive(clap::Args)]
pub struct Children {
    /// The issue whose children and blockers the tracker holds
    #[arg(required_unless_present = "map")]
    epic: Option<IssueId>,
    /// Take the children from a JSON map of each issue to its blockers, {"102": ["101"]}; - is stdin
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
}

impl Children {
    pub fn read(self, workspace: &Workspace) -> anyhow::Result<Epic> {
        Epic::read(workspace, self.epic, self.map.as_deref())
    }
}

impl Plan {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = Workspace::here()?;
        let plan = parallel::plan(&workspace, &self.children.read(&workspace)?);
        let exit = if plan.cycles.is_empty() { Exit::Ok } else { Exit::Error };
        let diagram = match self.format {
            Some(PlanFormat::Mermaid) => plan.mermaid(),
            Some(PlanFormat::Dot) => plan.dot(),
            Some(PlanFormat::Text) => return Output { format: Some(Format::Text) }.emit(&plan, exit),
            Some(PlanFormat::Json) => return Output { format: Some(Format::Json) }.emit(&plan, exit),
            None => return Output { format: None }.emit(&plan, exit),
        };
        report::warn(plan.findings().join("\n"));
        report::print(diagram).map(|()| exit)
    }
}
