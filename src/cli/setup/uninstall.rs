//! `firegate uninstall`.

use super::changes::{Changes, ChangesKind, Consent};
use crate::cli::{Exit, Output};
use crate::fire::Workspace;
use crate::setup::Uninstall;

/// Remove firegate's hooks and give back what was there
///
/// The audit log stays, and so does a .firegate.toml that was changed or committed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate uninstall --dry-run")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;
        let uninstall = Uninstall::new(&layout)?;
        let mut changes = Changes {
            kind: ChangesKind::Unchanged,
            hosts: Vec::new(),
            changes: uninstall.plan.changes(&layout.root),
            commit: uninstall.commit.clone(),
            notes: uninstall.notes.clone(),
            problems: uninstall.plan.problems.clone(),
            shown: false,
        };
        let exit = changes
            .carry_out(self.consent, ChangesKind::Uninstalled, || uninstall.apply(&layout))?;
        self.output.emit(&changes, exit)
    }
}
