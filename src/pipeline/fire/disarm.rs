//! Ending a fire, and taking it off its work tree.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::locks;
use crate::gate::Workspace;
use crate::git::Layout;
use crate::model::{IssueId, Refusal};
use crate::report::{GOOD, Report};
use crate::store::audit::LogEntry;
use crate::store::{Ending, Progress, Stage, Store};

/// The outcome of `scope-disarm`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Disarmed {
    /// `disarmed`, or `not-armed` if there was nothing to do.
    pub kind: &'static str,
    /// Absent if nothing was armed, or if the fire's record could not be read.
    pub issue: Option<IssueId>,
}

/// Disarms the work tree, unless `issue` is named and another is armed. It reads no config, and a
/// record that cannot be read is removed like any other.
pub fn disarm(layout: &Layout, issue: Option<&IssueId>) -> anyhow::Result<Disarmed> {
    let store = Store::of(layout)?;
    if matches!(store.fire(layout), Ok(None)) {
        return Ok(Disarmed { kind: "not-armed", issue: None });
    }
    let _held = store.lock("fires")?;
    let fire = store.fire(layout).ok().flatten();
    if let Some((fire, issue)) =
        fire.as_ref().zip(issue).filter(|(fire, issue)| fire.issue != **issue)
    {
        let message =
            format!("{} is armed here, not {issue}: name that issue, or none", fire.issue);
        return Err(Refusal::stopped("no-scope", message));
    }
    store.remove_fire(layout)?;
    let issue = fire.as_ref().map(|fire| &fire.issue);
    store.log(&LogEntry::outcome("scope-disarm", issue, "disarmed"));
    if let Some(fire) = &fire {
        store.issue(&fire.issue).save(fire)?;
        // Nobody is at work on it any more, so it may be started again.
        Progress::update(&store, &fire.issue, |progress| {
            if progress.stage == Stage::InProgress {
                progress.stage =
                    if fire.ended.is_some() { Stage::CodeReview } else { Stage::Pending };
            }
        })?;
    }
    Ok(Disarmed { kind: "disarmed", issue: issue.cloned() })
}

/// Marks the fire armed here as ended. Its scope still holds, but locks nothing. A merged fire stays so.
pub fn end(workspace: &Workspace, ending: Ending) -> anyhow::Result<()> {
    let ended = workspace.store.update_fire(&workspace.layout, |fire| {
        fire.ended = fire.ended.filter(|ended| *ended == Ending::Merged).or(Some(ending));
    })?;
    let Some(fire) = ended else { return Ok(()) };
    let (stage, outcome) = match fire.ended {
        Some(Ending::Merged) => (Stage::Done, "merged"),
        Some(Ending::CiGreen) => (Stage::CodeReview, "ci-green"),
        _ => (Stage::CodeReview, "done"),
    };
    workspace.store.log(&LogEntry::outcome("fire-end", Some(&fire.issue), outcome));
    Progress::reach(&workspace.store, &fire.issue, stage)
}

/// Takes an ending back. The scope locks again, so this refuses if another fire has taken part of it since.
pub fn reopen(workspace: &Workspace) -> anyhow::Result<()> {
    let Workspace { layout, store, .. } = workspace;
    let _held = store.lock("fires")?;
    let Some(mut fire) = store.fire(layout)? else { return Ok(()) };
    if fire.ended.take().is_some() {
        locks::require_free(workspace, &fire.scope, Some(layout))?;
        store.save_fire(layout, &fire)?;
    }
    Progress::reach(store, &fire.issue, Stage::InProgress)
}

impl Report for Disarmed {}

impl fmt::Display for Disarmed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.issue, self.kind) {
            (Some(issue), _) => write!(f, "{GOOD}Disarmed{GOOD:#} {issue}."),
            (None, "disarmed") => {
                write!(f, "{GOOD}Disarmed{GOOD:#} a fire whose record could not be read.")
            }
            (None, _) => write!(f, "No fire is armed here."),
        }
    }
}
