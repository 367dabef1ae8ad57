use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::inspect::layers::{self, Setting};
use crate::cli::{Exit, Output};
use crate::config::{self, trust};
use crate::fire::Workspace;
use crate::model::named_enum;
use crate::report::{self, Report};
use crate::store::Store;

/// Pin the parts of the project's config that run commands, pre-approve them or redirect a token
///
/// They take effect only once trusted, and any change to them ends the trust. While a fire is
/// armed, the config that it froze is shown and pinned too.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate trust")]
pub(in crate::cli) struct Trust {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    output: Output,
}

/// What `trust` did.
#[derive(Serialize, JsonSchema)]
pub(super) struct Outcome {
    kind: TrustKind,
    parts: Vec<Setting>,
    /// One for each config that the parts are from.
    digests: Vec<String>,
}

named_enum! {
    pub enum TrustKind { Trusted, Declined, NothingToTrust }
}

impl Trust {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;
        let store = Store::of(&layout)?;
        let frozen = store.fire(&layout)?.and_then(|fire| fire.policy);
        let mut sources: Vec<_> =
            config::project_source(&layout.root)?.into_iter().chain(frozen).collect();
        sources.dedup_by_key(|source| trust::digest(source));
        let parts = sources.iter().flat_map(layers::sensitive);
        let digests = sources.iter().filter_map(trust::digest);
        let mut outcome = Outcome {
            kind: TrustKind::Trusted,
            parts: parts.collect(),
            digests: digests.collect(),
        };
        if outcome.parts.is_empty() {
            outcome.kind = TrustKind::NothingToTrust;
        } else if !self.yes
            && !sources.iter().all(|source| trust::is_trusted(source, &store).unwrap_or(false))
        {
            outcome.parts.iter().for_each(report::warn);
            if !report::confirm(
                "These run commands, pre-approve commands or redirect a token. Trust them?",
            )? {
                return self
                    .output
                    .emit(&Outcome { kind: TrustKind::Declined, ..outcome }, Exit::Error);
            }
        }
        trust::pin(&outcome.digests, &store)?;
        self.output.emit(&outcome, Exit::Ok)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            TrustKind::Trusted => {
                writeln!(f, "Trusted, until one of them changes:")?;
                self.parts.iter().try_for_each(|part| writeln!(f, "  {part}"))?;
                write!(f, "Pinned as {}", self.digests.join(" and "))
            }
            TrustKind::Declined => write!(f, "Nothing was trusted."),
            _ => write!(f, "Nothing in {} needs trust.", config::PROJECT_FILE),
        }
    }
}

impl Report for Outcome {}
