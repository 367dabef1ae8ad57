//! What `status` prints: a fire's changes together with its proof.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::status;
use super::status::FireStatus;
use crate::account::Account;
use crate::check::{self, Basis};
use crate::diff::Target;
use crate::fire::Workspace;
use crate::model::Pattern;
use crate::proof::{Proof, markdown_text};
use crate::report::{Report, STRONG};

/// A pull request's body is limited, so a longer list is cut.
const ITEMS_SHOWN: usize = 100;

/// The outcome of `status`.
#[derive(Serialize, JsonSchema)]
pub struct Overview {
    #[serde(flatten)]
    status: status::Status,
    /// Absent with no fire.
    proof: Option<Proof>,
    /// Where no issue is armed: what the named fire did, or else the last session.
    account: Option<Account>,
}

impl Overview {
    pub fn of(workspace: &Workspace, account: Option<Account>) -> anyhow::Result<Self> {
        let verify = |_| check::verify(&Basis::of(workspace), Target::WorkTree);
        let changes = workspace.issues_fire().map(verify).transpose()?;
        let proof = changes.as_ref().map(|changes| Proof::of(workspace, changes)).transpose()?;
        Ok(Self { status: status::status(workspace, changes)?, proof, account })
    }

    /// For the body of a pull request.
    pub fn markdown(&self) -> String {
        let Some((fire, proof)) = self.status.fire.as_ref().zip(self.proof.as_ref()) else {
            return "No fire is armed.\n".into();
        };
        let title = markdown_text(format!("{} {}", fire.issue, fire.title).trim_end());
        let drift = fire.drift.iter().map(ToString::to_string).collect();
        let changes =
            fire.changes.iter().map(|file| format!("{} ({})", file.path, file.rule)).collect();
        // No heading here reads "Scope", so that the body is never taken for the issue's word.
        let sections =
            [("Allowed paths", allowed(fire)), ("Changes", changes), ("Drift", drift)].map(section);
        format!("## {title}\n\n{}{}", sections.concat(), proof.markdown())
    }
}

fn allowed(fire: &FireStatus) -> Vec<String> {
    let list = |paths: &[Pattern]| paths.iter().map(Pattern::as_str).collect::<Vec<_>>().join(", ");
    let mut lines =
        Vec::from_iter(fire.read_only.then(|| "None: the fire is read-only".to_owned()));
    lines.extend(
        fire.widenings
            .iter()
            .map(|wider| format!("Widened by {}: {}", list(&wider.paths), wider.reason)),
    );
    lines.extend(
        fire.waivers
            .iter()
            .map(|waiver| format!("Waived {} on {}", waiver.rule, list(&waiver.paths))),
    );
    lines.extend(fire.include.iter().map(ToString::to_string));
    lines.extend(fire.exclude.iter().map(|entry| format!("Except {entry}")));
    lines
}

fn section((title, items): (&str, Vec<String>)) -> String {
    let mut list: String =
        items.iter().take(ITEMS_SHOWN).map(|item| format!("- {}\n", markdown_text(item))).collect();
    if items.len() > ITEMS_SHOWN {
        list += &format!("- and {} more\n", items.len() - ITEMS_SHOWN);
    }
    if list.is_empty() { list } else { format!("### {title}\n\n{list}\n") }
}

impl Report for Overview {
    fn findings(&self) -> Vec<String> {
        self.status.findings()
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.status.fmt(f)?;
        match &self.account {
            Some(account) => account.fmt(f)?,
            None if self.status.fire.is_some() => {}
            None => writeln!(f, "No fire is armed here. Arm one with `firegate scope-arm ISSUE`.")?,
        }
        match self.proof.as_ref().map(ToString::to_string).filter(|proof| !proof.is_empty()) {
            Some(proof) => write!(f, "\n{STRONG}Proof{STRONG:#}\n{proof}"),
            None => Ok(()),
        }
    }
}
