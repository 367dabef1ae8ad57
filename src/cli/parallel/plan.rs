use std::path::{Path, PathBuf};

use crate::cli::{Exit, Output, issue_name};
use crate::fire::Workspace;
use crate::model::{IssueId, Refusal};
use crate::parallel::{self, Epic};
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
    /// The issue whose children and blockers the tracker holds, or a file as for --map
    #[arg(required_unless_present = "map", value_parser = source)]
    epic: Option<Source>,
    /// Take the children from a JSON map of each issue to its blockers, {"102": ["101"]}; - is
    /// stdin
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
}

#[derive(Clone)]
enum Source {
    Epic(IssueId),
    Map(PathBuf),
}

fn source(typed: &str) -> Result<Source, String> {
    if typed.trim_start().starts_with('{') {
        return Err("give the map in a file, or as - on stdin".into());
    }
    let is_file = typed == "-"
        || typed.ends_with(".json")
        || Path::new(typed).is_absolute()
        || typed.starts_with('.');
    if is_file { Ok(Source::Map(typed.into())) } else { issue_name::read(typed).map(Source::Epic) }
}

impl Children {
    pub fn read(self, workspace: &Workspace) -> anyhow::Result<Epic> {
        match (self.epic, self.map) {
            (Some(Source::Map(_)), Some(_)) => Err(Refusal::usage("two maps are named: give one")),
            (Some(Source::Map(map)), None) => Epic::read(workspace, None, Some(&map)),
            (Some(Source::Epic(id)), map) => Epic::read(workspace, Some(id), map.as_deref()),
            (None, map) => Epic::read(workspace, None, map.as_deref()),
        }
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
            Some(PlanFormat::Text) => {
                return Output { format: Some(Format::Text) }.emit(&plan, exit);
            }
            Some(PlanFormat::Json) => {
                return Output { format: Some(Format::Json) }.emit(&plan, exit);
            }
            None => return Output { format: None }.emit(&plan, exit),
        };
        report::warn(plan.findings().join("\n"));
        report::print(diagram).map(|()| exit)
    }
}
