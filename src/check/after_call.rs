//! The checkpoint after a tool call and before a stop: what really changed on disk.

use std::collections::BTreeSet;
use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::advise;
use super::{Basis, Judged, Verified, before_call, verify};
use crate::diff::Target;
use crate::fire::{Workspace, lifecycle};
use crate::model::{Call, Finding, Verdict};
use crate::store::Record;
use crate::store::audit::LogEntry;

/// The drift that the agent has been told of and has not undone.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportedDrift {
    /// Each as `rule:path`, or as the rule alone for a budget.
    findings: BTreeSet<String>,
}

impl Record for ReportedDrift {
    const NAME: &'static str = "told";
}

/// What to tell the agent about drift that is new since its last call, if there is any.
pub fn after_call(call: &Call) -> anyhow::Result<Option<String>> {
    let Some((workspace, verified)) = inspect(before_call::session_if_written(call)?)? else {
        return Ok(None);
    };
    let told =
        replace_told(&workspace, ReportedDrift { findings: verified.denials().map(key).collect() });
    let is_new = |finding: &Finding| !told.findings.contains(&key(finding));
    let files: Vec<_> = verified.offending().filter(|file| is_new(&file.finding)).collect();
    let budget: Vec<_> = verified.budget.iter().filter(|finding| is_new(finding)).collect();
    let opening = "firegate: these changes are not allowed, and nothing has been reverted.";
    Ok(tell(&workspace, call, "post-tool", opening, &files, &budget))
}

/// Why the agent may not finish yet, if drift remains. `call` has no actions.
pub fn before_stop(call: &Call) -> anyhow::Result<Option<String>> {
    let Some((workspace, verified)) = inspect(before_call::session(call)?)? else {
        return Ok(None);
    };
    let (files, budget): (Vec<_>, Vec<_>) =
        (verified.offending().collect(), verified.budget.iter().collect());
    let opening =
        "firegate: before you finish, undo these changes or tell the user why they must stay.";
    Ok(tell(&workspace, call, "stop", opening, &files, &budget))
}

/// With no fire there is no moment to compare with, so no change can be laid at the agent's door.
fn inspect(session: Option<Workspace>) -> anyhow::Result<Option<(Workspace, Verified)>> {
    let Some(workspace) = session else { return Ok(None) };
    lifecycle::remove_merged(&workspace);
    if workspace.fire.is_none() {
        return Ok(None);
    }
    let verified = verify(&Basis::of(&workspace), Target::SinceArming)?;
    // State that cannot be written changes no verdict.
    lifecycle::note_branch(&workspace).ok();
    Ok(Some((workspace, verified)))
}

fn key(finding: &Finding) -> String {
    match &finding.path {
        Some(path) => format!("{}:{}", finding.rule, path.as_bytes().escape_ascii()),
        None => finding.rule.clone(),
    }
}

/// Returns the record as it was. If it cannot be read or written, the agent merely hears something
/// twice.
fn replace_told(workspace: &Workspace, now: ReportedDrift) -> ReportedDrift {
    let records = workspace.fire_records();
    let load = || records.load::<ReportedDrift>().ok().flatten().unwrap_or_default();
    if load() == now {
        return now;
    }
    // Calls run side by side, and only one of them is to bring the news.
    let _held = workspace.store.lock("told");
    let before = load();
    records.save(&now).ok();
    before
}

fn tell(
    workspace: &Workspace,
    call: &Call,
    event: &str,
    opening: &str,
    files: &[&Judged],
    budget: &[&Finding],
) -> Option<String> {
    if files.is_empty() && budget.is_empty() {
        return None;
    }
    let findings = budget.iter().copied().chain(files.iter().map(|file| &file.finding));
    let tool = Some(call.tool.clone()).filter(|tool| !tool.is_empty());
    workspace.store.log(&LogEntry {
        tool,
        ..LogEntry::decision(event, workspace.issue(), Verdict::Deny, findings)
    });
    let root = workspace.layout.root.as_path();
    let is_at_root = fs::canonicalize(&call.cwd).is_ok_and(|cwd| cwd == root);
    Some(format!("{opening}\n{}", advise(files, budget, (!is_at_root).then_some(root)).join("\n")))
}
