//! The checkpoint after a tool call and before a stop: what really changed on disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::{advise, on_widening};
use super::machine::Machine;
use super::{Basis, Judged, Verified, grants, verify};
use crate::diff::Target;
use crate::engine::{self, WorkTreeFacts};
use crate::fire::{Workspace, lifecycle};
use crate::git::Dirty;
use crate::model::{
    Action, Author, Call, ChangeKind, Effect, Facts, Finding, RepoFacts, RepoPath, Verdict,
};
use crate::store::Record;
use crate::store::audit::LogEntry;

/// A larger file is left to the full check, which reads it only if it has changed.
const MAX_QUICK_BYTES: u64 = 8 << 20;

const CONFLICT_MARKER: &str = "conflict-marker";

/// The drift that a session has been told of and has not undone.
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
    let mut machine = Machine::new(call);
    let Some(session) = machine.session.clone() else { return Ok(None) };
    let reach = match session.workspace.calls.end(call) {
        Some(open) => {
            if grants::record(&machine, &open.grants)? {
                machine = Machine::new(call);
            }
            open.reach()
        }
        None => {
            let reach = reach_with_no_start(call, &machine);
            if !reach.is_empty() {
                session.workspace.calls.note_unseen_call(&reach);
            }
            reach
        }
    };
    let mut texts = Vec::new();
    for (tree, paths) in machine.by_tree(&reach) {
        machine.faults.take().map_or(Ok(()), Err)?;
        let workspace = &tree.workspace;
        let mut paths: Vec<_> =
            paths.into_iter().filter(|path| !is_plainly_allowed(workspace, path)).collect();
        paths.retain(|path| !tree.ignores(path, workspace.on_disk(path).is_dir()));
        if paths.is_empty() {
            continue;
        }
        let is_file = |path: &RepoPath| match fs::symlink_metadata(workspace.on_disk(path)) {
            Ok(found) => !found.is_dir(),
            // What is gone may have been a directory, unless a tool named it.
            Err(_) => !call.actions.iter().any(|action| matches!(action, Action::Shell { .. })),
        };
        let is_narrow = paths.iter().all(is_file) && !workspace.judge().has_budget();
        let target = if is_narrow { Target::Files(paths) } else { Target::SinceArming };
        let Some(mut verified) = inspect(workspace, target.clone())? else { continue };
        // The agent may still be at work on a backup or a conflict, and hears of them at the stop.
        let is_merging = || workspace.layout.unfinished_operation().is_some();
        verified.files.retain(|Judged { finding, .. }| {
            !(finding.message.contains(engine::TEMPORARY)
                || finding.rule == CONFLICT_MARKER && is_merging())
        });
        let now = own_drift(&verified)
            .map(|file| &file.finding)
            .chain(&verified.budget)
            .map(key)
            .collect();
        let told = update_told(workspace, now, &target);
        let is_new = |finding: &Finding| !told.contains(&key(finding));
        let files: Vec<_> = own_drift(&verified).filter(|file| is_new(&file.finding)).collect();
        let budget: Vec<_> = verified.budget.iter().filter(|finding| is_new(finding)).collect();
        let opening = "firegate: these changes are not allowed, and nothing has been reverted.";
        texts.extend(tell(workspace, call, "post-tool", opening, &files, &budget));
    }
    Ok((!texts.is_empty()).then(|| texts.join("\n")))
}

/// What the check before a stop has found.
#[derive(Default)]
pub struct StopCheck {
    /// Why the agent may not finish yet, if drift remains where it has worked.
    pub objection: Option<String>,
    /// What is dirty in the session's work tree, if that was looked at.
    pub status: Option<Vec<Dirty>>,
}

/// `call` has no actions.
pub fn before_stop(call: &Call) -> anyhow::Result<StopCheck> {
    let machine = Machine::new(call);
    let Some(session) = &machine.session else { return Ok(StopCheck::default()) };
    let mut status = None;
    session.workspace.calls.end_all_of(&call.actor);
    let mut reach = session.workspace.calls.reach_of(&call.actor);
    reach.push(session.root().to_owned());
    let mut texts = Vec::new();
    for (tree, _) in machine.by_tree(&reach) {
        machine.faults.take().map_or(Ok(()), Err)?;
        let Some(verified) = inspect(&tree.workspace, Target::SinceArming)? else { continue };
        let files: Vec<_> = own_drift(&verified).collect();
        let budget: Vec<_> = verified.budget.iter().collect();
        let opening =
            "firegate: before you finish, undo these changes or tell the user why they must stay.";
        texts.extend(tell(&tree.workspace, call, "stop", opening, &files, &budget));
        if tree.root() == session.root() {
            status = Some(verified.status);
        }
    }
    Ok(StopCheck { objection: (!texts.is_empty()).then(|| texts.join("\n")), status })
}

/// An edit tool names its files. A command's words may mean other files now than before it ran.
fn reach_with_no_start(call: &Call, machine: &Machine<'_>) -> Vec<PathBuf> {
    let is_shell = call.actions.iter().any(|action| matches!(action, Action::Shell { .. }));
    let Ok(steps) = machine.steps() else {
        return machine.session.iter().map(|tree| tree.root().to_owned()).collect();
    };
    let mut reach = machine.reach_unseen(&steps);
    for step in steps.iter().filter(|step| engine::may_write(&step.effect)) {
        if let Effect::Write { path, .. } | Effect::Delete { path, .. } = &step.effect {
            let path = machine.real_path(path);
            reach.extend(
                machine
                    .tree(&path)
                    .map(|tree| if is_shell { tree.root().to_owned() } else { path }),
            );
        }
    }
    reach.sort();
    reach.dedup();
    reach
}

/// The common case, which needs no look at git: with no issue's fire nothing is judged, and an edit
/// in scope, or to its test, is fine unless its text may break a rule.
fn is_plainly_allowed(workspace: &Workspace, path: &RepoPath) -> bool {
    if workspace.issues_fire().is_none() {
        return true;
    }
    let file = workspace.on_disk(path);
    let is_small = fs::symlink_metadata(&file)
        .is_ok_and(|found| found.is_file() && found.len() <= MAX_QUICK_BYTES);
    let judge = workspace.judge();
    is_small
        && !judge.has_budget()
        && fs::read(file).is_ok_and(|content| judge.plainly_allows(path, &content))
}

fn inspect(workspace: &Workspace, target: Target) -> anyhow::Result<Option<Verified>> {
    lifecycle::remove_merged(workspace);
    if workspace.issues_fire().is_none() {
        return Ok(None);
    }
    let verified = verify(&Basis::of(workspace), target)?;
    let removed = verified
        .files
        .iter()
        .chain(&verified.persons)
        .filter(|file| file.kind == ChangeKind::Deleted);
    workspace.note_removals(removed.map(|file| &file.path));
    // State that cannot be written changes no verdict.
    lifecycle::note_branch(workspace).ok();
    Ok(Some(verified))
}

/// What this actor did, or may have done.
fn own_drift(verified: &Verified) -> impl Iterator<Item = &Judged> {
    verified.offending().filter(|file| matches!(file.author, Author::Own | Author::Unknown))
}

fn key(finding: &Finding) -> String {
    match &finding.path {
        Some(path) => format!("{}:{}", finding.rule, path.as_bytes().escape_ascii()),
        None => finding.rule.clone(),
    }
}

/// Notes `now` as the drift in `target`, and returns what the session had been told before. If the
/// record cannot be read or written, the agent merely hears something twice.
fn update_told(workspace: &Workspace, now: BTreeSet<String>, target: &Target) -> BTreeSet<String> {
    let Some(records) = workspace.session_records() else { return BTreeSet::new() };
    let load = || records.load::<ReportedDrift>().ok().flatten().unwrap_or_default().findings;
    let is_elsewhere = |key: &&String| match target {
        Target::Files(paths) => {
            !paths.iter().any(|path| key.ends_with(&format!(":{}", path.as_bytes().escape_ascii())))
        }
        _ => false,
    };
    let updated = |before: &BTreeSet<String>| {
        before.iter().filter(is_elsewhere).chain(&now).cloned().collect()
    };
    let before = load();
    if before == updated(&before) {
        return before;
    }
    // Calls run side by side, and only one of them is to bring the news.
    let _held = workspace.store.lock("told");
    let before = load();
    records.save(&ReportedDrift { findings: updated(&before) }).ok();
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
    let findings = || budget.iter().copied().chain(files.iter().map(|file| &file.finding));
    workspace
        .store
        .log(&LogEntry::decision(event, workspace.issue(), Verdict::Deny, findings()).of(call));
    let root = workspace.layout.root.as_path();
    let is_at_root = fs::canonicalize(&call.cwd).is_ok_and(|cwd| cwd == root);
    let mut lines = advise(files, budget, (!is_at_root).then_some(root));
    lines.extend(on_widening(workspace, findings()));
    Some(format!("{opening}\n{}", lines.join("\n")))
}
