//! Running many fires at once.

mod list;
mod next;
mod plan;
mod start;

use super::Exit;
use crate::{fire, parallel, report};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Start(start::Start),
    List(list::List),
    Plan(plan::Plan),
    Next(next::Next),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Start(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Next(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("start", report::schema::<fire::Armed>()),
        ("list", report::schema::<parallel::List>()),
        ("plan", report::schema::<parallel::Plan>()),
        ("next", report::schema::<parallel::Next>()),
    ]
}
