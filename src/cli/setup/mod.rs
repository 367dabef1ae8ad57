//! Installing, checking and removing firegate.

mod changes;
mod doctor;
mod init;
mod uninstall;

use super::Exit;
use crate::report;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Init(init::Arguments),
    Doctor(doctor::Arguments),
    Uninstall(uninstall::Arguments),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Init(arguments) => arguments.run(),
            Self::Doctor(arguments) => arguments.run(),
            Self::Uninstall(arguments) => arguments.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("init", report::schema::<changes::Changes>()),
        ("doctor", report::schema::<doctor::Diagnosis>()),
        ("uninstall", report::schema::<changes::Changes>()),
    ]
}
