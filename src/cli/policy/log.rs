use std::time::{SystemTime, UNIX_EPOCH};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::inspect::history::{self, Filter};
use crate::cli::{Exit, Output};
use crate::config;
use crate::fire::Workspace;
use crate::model::{IssueId, Timestamp, Verdict};
use crate::store::Store;

/// Show past decisions, what was blocked, and which commands still prompted
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate log --fire ACME-42 --verdict deny")]
pub(in crate::cli) struct Log {
    /// Only this issue's
    #[arg(long, value_name = "ISSUE")]
    fire: Option<IssueId>,
    /// Only this conversation's: the start of its id, or `last`
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only from then on: `2h`, `3days`, a date, or a date and time in UTC
    #[arg(long, value_name = "WHEN", value_parser = read_moment)]
    since: Option<Timestamp>,
    /// Only those with this verdict
    #[arg(long, value_parser = PossibleValuesParser::new(["allow", "pass", "ask", "deny"])
        .try_map(|name| serde_json::from_value::<Verdict>(name.into())))]
    verdict: Option<Verdict>,
    /// Only those that this rule decided
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// List this many of the latest; the summary covers them all
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 50)]
    limit: usize,
    /// Show the summary alone
    #[arg(long, conflicts_with = "limit")]
    summary: bool,
    #[command(flatten)]
    output: Output,
}

impl Log {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;
        // The log must stay readable when the config is not.
        let project = config::project_source(&layout.root).ok().flatten();
        let listed = config::merge(None, project.as_ref(), true)?.settings.routine.commands;
        let filter = Filter {
            fire: self.fire,
            session: self.session,
            verdict: self.verdict,
            rule: self.rule,
        };
        let latest = if self.summary { 0 } else { self.limit };
        self.output.emit(
            &history::history(
                Store::of(&layout)?.log_entries_since(self.since, "")?,
                &filter,
                latest,
                &listed,
            ),
            Exit::Ok,
        )
    }
}

fn read_moment(typed: &str) -> Result<Timestamp, &'static str> {
    if let Ok(age) = humantime::parse_duration(typed.trim_end_matches(" ago")) {
        return Ok(Timestamp(SystemTime::now().checked_sub(age).unwrap_or(UNIX_EPOCH)));
    }
    // What is left out of `2027-01-04 09:30:00` is zero.
    let mut spellings = ["", ":00", " 00:00:00"].iter().map(|rest| format!("{typed}{rest}"));
    spellings
        .find_map(|whole| whole.parse().ok())
        .ok_or("give an age such as 2h, or a date such as 2027-01-04")
}
