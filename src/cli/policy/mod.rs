//! Reading, testing and trusting the policy.

mod config;
mod explain;
mod learn;
mod log;
mod rules;
mod trust;

pub(super) use learn::show_learned;
use schemars::schema_for;

use super::Exit;
use crate::cli::inspect;
use crate::report::schema;
use crate::store::audit;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Explain(explain::Explain),
    #[command(subcommand)]
    Config(config::Config),
    #[command(subcommand)]
    Policy(rules::Policy),
    Trust(trust::Trust),
    Log(log::Log),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Explain(command) => command.run(),
            Self::Config(command) => command.run(),
            Self::Policy(command) => command.run(),
            Self::Trust(command) => command.run(),
            Self::Log(command) => command.run(),
        }
    }
}

pub(super) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("config", crate::config::schema()),
        ("config-show", schema::<inspect::layers::EffectiveConfig>()),
        ("explain", schema::<inspect::explain::Explanation>()),
        ("log", schema::<inspect::history::History>()),
        ("policy-learn", schema::<crate::learn::Learned>()),
        ("policy-list", schema::<inspect::rules::RuleList>()),
        ("policy-test", schema::<inspect::examples::TestRun>()),
        ("trust", schema::<trust::Outcome>()),
        ("state-log-entry", schema_for!(audit::LogEntry)),
    ]
}
