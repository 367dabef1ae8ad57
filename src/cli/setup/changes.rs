//! The report that `init` and `uninstall` share, and the question that comes before their changes.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::Exit;
use crate::host::Host;
use crate::model::{named_enum, text};
use crate::report::{self, BAD, FAINT, GOOD, Report, STRONG};
use crate::setup::Change;

/// What `init` or `uninstall` changed, or would change.
#[derive(Serialize, JsonSchema)]
pub(super) struct Changes {
    /// `installed`, `uninstalled`, `unchanged`, `dry-run`, `declined`, or `incomplete` if there
    /// are problems.
    pub kind: ChangesKind,
    /// The hosts that were set up.
    pub hosts: Vec<Host>,
    pub changes: Vec<Change>,
    /// The files to commit.
    pub commit: Vec<String>,
    /// What to know or do next.
    pub notes: Vec<String>,
    /// What could not be done, each with its repair.
    pub problems: Vec<String>,
    /// Whether the changes are on the screen already.
    #[serde(skip)]
    pub shown: bool,
}

named_enum! {
    pub enum ChangesKind { Installed, Uninstalled, Unchanged, DryRun, Declined, Incomplete }
}

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Consent {
    /// Go ahead without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Changes {
    /// Asks if it must, then calls `apply`, and sets the report's `kind` to `done` or to what
    /// happened instead.
    pub fn carry_out(
        &mut self,
        consent: Consent,
        done: ChangesKind,
        apply: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<Exit> {
        if consent.dry_run {
            self.kind = ChangesKind::DryRun;
            return Ok(Exit::Ok);
        }
        if !consent.yes && !self.changes.is_empty() {
            report::warn(fmt::from_fn(|f| self.list(f)));
            self.shown = true;
            if !report::confirm("Make these changes?")? {
                self.kind = ChangesKind::Declined;
                return Ok(Exit::Error);
            }
        }
        apply()?;
        self.kind = match (self.problems.is_empty(), self.changes.is_empty()) {
            (false, _) => ChangesKind::Incomplete,
            (true, true) => ChangesKind::Unchanged,
            (true, false) => done,
        };
        Ok(if self.problems.is_empty() { Exit::Ok } else { Exit::Error })
    }

    fn list(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .changes
            .iter()
            .map(|change| change.path.len())
            .filter(|length| *length <= 44)
            .max()
            .unwrap_or(0);
        self.changes.iter().try_for_each(|Change { action, path, purpose }| {
            writeln!(
                f,
                "  {action:6} {:width$}  {FAINT}{}{FAINT:#}",
                text::plain(path),
                text::plain(purpose)
            )
        })
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.shown {
            self.list(f)?;
        }
        let hosts: Vec<_> =
            ["git".to_owned()].into_iter().chain(self.hosts.iter().map(Host::to_string)).collect();
        match self.kind {
            ChangesKind::Installed => {
                writeln!(f, "{GOOD}firegate is set up{GOOD:#} for {}.", hosts.join(", "))?
            }
            ChangesKind::Uninstalled => writeln!(f, "{GOOD}firegate's hooks are gone.{GOOD:#}")?,
            ChangesKind::Unchanged => writeln!(f, "Nothing needs to change.")?,
            ChangesKind::Declined => return writeln!(f, "Nothing was changed."),
            ChangesKind::DryRun => writeln!(f, "This was a dry run: nothing was changed.")?,
            _ => {}
        }
        if self.kind != ChangesKind::DryRun {
            if !self.commit.is_empty() {
                writeln!(f, "{STRONG}Commit{STRONG:#} {}.", text::plain(&self.commit.join(", ")))?;
            }
            self.notes.iter().try_for_each(|note| writeln!(f, "{}", text::plain(note)))?;
        }
        self.findings().iter().try_for_each(|problem| writeln!(f, "{problem}"))
    }
}

impl Report for Changes {
    fn findings(&self) -> Vec<String> {
        self.problems
            .iter()
            .map(|problem| format!("{BAD}problem:{BAD:#} {}", text::plain(problem)))
            .collect()
    }
}
