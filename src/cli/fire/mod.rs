//! Arming a scope and watching it.

mod scope_arm;
mod scope_disarm;
mod scope_widen;
mod status;

use clap::Subcommand;
use clap::error::{ContextKind, ContextValue};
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

/// Has the error for `disarm` suggest `scope-disarm`, which is too unlike it for clap to find.
pub(super) fn with_better_tip(mut error: clap::Error) -> clap::Error {
    let meant = error.get(ContextKind::InvalidSubcommand).map(|typed| format!("scope-{typed}"));
    if let Some(meant) = meant.filter(|meant| Command::has_subcommand(meant)) {
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::String(meant));
    }
    error
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("scope-arm", report::schema::<fire::Armed>()),
        ("scope-disarm", report::schema::<lifecycle::Disarmed>()),
        ("scope-widen", report::schema::<fire::Widened>()),
        ("status", report::schema::<overview::Overview>()),
    ]
}
