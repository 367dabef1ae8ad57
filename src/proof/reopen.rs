//! `reopen`: taking `done` back.

use std::fmt;

use anyhow::bail;
use schemars::JsonSchema;
use serde::Serialize;

use super::Evidence;
use super::steps::log;
use crate::fire::{Workspace, lifecycle, locks};
use crate::model::{IssueId, Refusal, named_enum, text};
use crate::report::Report;
use crate::store::Ending;

/// A fire that is under way again.
#[derive(Serialize, JsonSchema)]
pub struct Reopened {
    pub kind: ReopenedKind,
    pub issue: IssueId,
    pub reason: String,
}

named_enum! {
    pub enum ReopenedKind { Reopened }
}

impl fmt::Display for Reopened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is open again: {}", self.issue, text::plain(&self.reason))
    }
}

impl Report for Reopened {}

/// The evidence goes too, since it is what has been found wanting.
pub fn reopen(workspace: &Workspace, reason: &str) -> anyhow::Result<Reopened> {
    let armed = workspace.armed(None)?;
    let reason = reason.trim().to_owned();
    let issue = armed.issue.clone();
    match armed.ended {
        _ if reason.is_empty() => {
            return Err(Refusal::usage("--reason is empty: say what is still to do"));
        }
        None => bail!(
            "{issue} is not done, so there is nothing to take back: `firegate context` shows what \
             is open"
        ),
        Some(Ending::Merged) => {
            bail!("{issue} is merged: start a new fire for what is still to do")
        }
        Some(Ending::Done | Ending::CiGreen) => {}
    }
    lifecycle::reopen(workspace, |scope| {
        locks::require_free(workspace, scope, Some(&workspace.layout))
    })?;
    workspace
        .fire_records()
        .save(&Evidence { reopened: Some(reason.clone()), ..Evidence::default() })?;
    log(workspace, "reopen", ReopenedKind::Reopened);
    Ok(Reopened { kind: ReopenedKind::Reopened, issue, reason })
}
