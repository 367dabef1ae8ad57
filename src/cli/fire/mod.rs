//! Arming a scope and watching it.

mod scope_arm;
mod scope_disarm;

use super::Exit;
use crate::pipeline::fire;
use crate::report;
use crate::store::Stored;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    ScopeArm(scope_arm::ScopeArm),
    ScopeDisarm(scope_disarm::ScopeDisarm),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::ScopeArm(command) => command.run(),
            Self::ScopeDisarm(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("scope-arm", report::schema::<fire::Armed>()),
        ("scope-disarm", report::schema::<fire::Disarmed>()),
        ("state-issue", schemars::schema_for!(Stored<fire::IssueText>)),
    ]
}
