//! Running many fires at once.

mod list;
mod next;
mod plan;
mod prepare;
mod start;

use super::Exit;
use crate::{parallel, report};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Start(start::Start),
    Prepare(prepare::Prepare),
    List(list::List),
    Plan(plan::Plan),
    Next(next::Next),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Start(command) => command.run(),
            Self::Prepare(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Next(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("start", report::schema::<parallel::Started>()),
        ("prepare", report::schema::<parallel::Prepared>()),
        ("list", report::schema::<parallel::List>()),
        ("plan", report::schema::<parallel::Plan>()),
        ("next", report::schema::<parallel::Next>()),
    ]
}
