//! Arming a scope and watching it.

mod scope_arm;
mod scope_disarm;
mod scope_widen;
mod status;

pub(super) use scope_arm::Arming;

use super::Exit;
use super::inspect::overview;
use crate::fire::lifecycle;
use crate::{fire, report};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    ScopeArm(scope_arm::ScopeArm),
    ScopeWiden(scope_widen::ScopeWiden),
    ScopeDisarm(scope_disarm::ScopeDisarm),
    Status(status::Status),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::ScopeArm(command) => command.run(),
            Self::ScopeWiden(command) => command.run(),
            Self::ScopeDisarm(command) => command.run(),
            Self::Status(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("scope-arm", report::schema::<fire::Armed>()),
        ("scope-disarm", report::schema::<lifecycle::Disarmed>()),
        ("scope-widen", report::schema::<fire::Widened>()),
        ("status", report::schema::<overview::Overview>()),
    ]
}
