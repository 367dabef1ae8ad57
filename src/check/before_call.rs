//! The checkpoint before a tool call.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::machine::Machine;
use super::{advice, confinable, grants, news, softening};
use crate::engine;
use crate::engine::Ruling;
use crate::fire::{Workspace, lifecycle, session_fire, way_back};
use crate::model::{
    Call, Decision, Effect, Facts, Finding, Refusal, RepoFacts, RepoPath, Step, Verdict,
};
use crate::policy::{commands, words};
use crate::session::OpenCall;
use crate::store::audit::LogEntry;

/// A call that names more paths than this is taken to reach their whole work trees.
const MOST_NAMED: usize = 64;

/// A call's effects, each with its findings.
pub struct Examination {
    pub steps: Vec<Step>,
    /// Each finding with the index of its step.
    pub findings: Vec<(usize, Finding)>,
}

/// Judges a call and logs the verdict. It cannot fail: what cannot be judged is denied.
///
/// `opening_plan` is asked, at a cleared conversation's first call, for the plan that it began
/// with.
pub fn decide(call: &Call, opening_plan: impl FnOnce() -> Option<String>) -> Decision {
    let mut machine = Machine::new(call);
    let tree = machine.session.as_ref();
    if tree.is_some_and(|tree| session_fire::arm_opening_plan(&tree.workspace, opening_plan)) {
        machine = Machine::new(call);
    }
    let mut may_write = false;
    let decision = rule_on(&mut machine).and_then(|(steps, mut ruling)| {
        may_write = steps.iter().any(|step| engine::may_write(&step.effect));
        let mut decision = decision_on(&machine, &steps, std::mem::take(&mut ruling.findings));
        let Some(session) = &machine.session else { return Ok(decision) };
        if decision.verdict != Verdict::Deny {
            let reach = reach(&machine, &steps, &ruling);
            decision.notes = save(&machine, &steps, &reach, &ruling)?;
            let mut open = OpenCall::new(&call.actor, &reach);
            open.runs_firegate = steps.iter().any(runs_firegate);
            open.grants = grants::asked_for(&session.workspace, &steps, &decision);
            if !reach.is_empty() || open.runs_firegate {
                session.workspace.calls.begin(call, &open);
            }
        }
        Ok(decision)
    });
    let decision = decision.unwrap_or_else(|error| Decision::failure(&error));
    if let Some(session) = machine.session.as_ref().filter(|_| !call.actions.is_empty()) {
        lifecycle::remove_merged(&session.workspace);
        let saved_prompt = decision.verdict == Verdict::Allow && may_write && call.would_prompt();
        let entry = LogEntry { saved_prompt, ..log_entry(call, &session.workspace, &decision) };
        session.workspace.store.log(&entry);
        news::tell(&session.workspace, &decision);
    }
    decision
}

/// What [`decide`] would find. Nothing is saved or logged.
pub fn examine(call: &Call) -> anyhow::Result<Examination> {
    let (steps, ruling) = rule_on(&mut Machine::new(call))?;
    Ok(Examination { steps, findings: ruling.findings })
}

/// The decision once more, for a call that [`decide`] has let by. Nothing is saved or logged.
pub fn review(call: &Call) -> anyhow::Result<Decision> {
    let mut machine = Machine::new(call);
    let (steps, ruling) = rule_on(&mut machine)?;
    Ok(decision_on(&machine, &steps, ruling.findings))
}

fn decision_on(machine: &Machine<'_>, steps: &[Step], findings: Vec<(usize, Finding)>) -> Decision {
    let mut decision = Decision::of(findings.into_iter().map(|(_, finding)| finding).collect());
    if let Some(session) = &machine.session {
        decision.advice = advice::on_widening(&session.workspace, decision.deciding());
        decision.confinable = confinable::of(&session.workspace, steps, &decision);
    }
    decision
}

/// The work tree whose fire governs the call's session.
pub fn session(call: &Call) -> anyhow::Result<Option<Workspace>> {
    Machine::new(call).into_session()
}

/// The work tree that holds the paths typed on a command line, or else the current directory, under
/// the fire that governs it. It comes with those paths. A link at a path's end is not followed.
pub fn locate(typed: &[PathBuf]) -> anyhow::Result<(Workspace, Vec<RepoPath>)> {
    let here = std::env::current_dir().context("cannot tell the current directory")?;
    let call = Call { cwd: here.clone(), ..Call::default() };
    let machine = Machine::new(&call);
    let real = |path: &PathBuf| {
        let path = here.join(path);
        match path.parent().zip(path.file_name()) {
            Some((dir, name)) => machine.real_path(dir).join(name),
            None => machine.real_path(&path),
        }
    };
    let paths: Vec<_> = typed.iter().map(real).collect();
    // A path may be a repository of its own inside the work tree, so an absolute one starts above
    // it.
    let is_elsewhere = typed.first().is_some_and(|path| path.is_absolute());
    let start = paths
        .first()
        .filter(|_| is_elsewhere)
        .and_then(|path| path.parent())
        .filter(|dir| machine.tree(dir).is_some());
    let launch_dir = Some(here.clone());
    let governed =
        session(&Call { cwd: start.unwrap_or(&here).to_owned(), launch_dir, ..Call::default() })?;
    let mut workspace = governed.map_or_else(Workspace::here, Ok)?;
    workspace.actor = None;
    let relative = |path: &PathBuf| {
        let outside = || {
            Refusal::usage(format!(
                "{} is outside the work tree {}",
                path.display(),
                workspace.layout.root.display()
            ))
        };
        RepoPath::under(&workspace.layout.root, path).ok_or_else(outside)
    };
    let paths = paths.iter().map(relative).collect::<anyhow::Result<_>>()?;
    Ok((workspace, paths))
}

fn rule_on(machine: &mut Machine<'_>) -> anyhow::Result<(Vec<Step>, Ruling)> {
    let steps = machine.steps()?;
    machine.follow(&steps);
    let mut ruling = engine::judge_call(&steps, machine);
    softening::soften(machine, &steps, &mut ruling);
    if let Some(fault) = machine.faults.take() {
        if steps.iter().any(|step| engine::may_write(&step.effect)) {
            return Err(fault);
        }
        // Reading goes on, so that the fault can be looked into, but nothing is approved.
        for (_, finding) in &mut ruling.findings {
            finding.verdict = finding.verdict.max(Verdict::Pass);
        }
    }
    Ok((steps, ruling))
}

fn runs_firegate(step: &Step) -> bool {
    matches!(
        &step.effect, Effect::Run { argv, .. } if argv[0].rsplit('/').next() == Some("firegate")
    )
}

/// Whether the step may take the uncommitted changes in a work tree away and put them back.
fn may_stash(step: &Step, root: &Path) -> bool {
    let Effect::Run { argv, .. } = &step.effect else { return false };
    let has_hook_manager = || words::HOOK_CONFIGS.iter().any(|file| root.join(file).exists());
    commands::is_among(words::STASHERS, argv)
        || commands::is_among(words::HOOK_STARTERS, argv) && has_hook_manager()
}

/// The files and directories in work trees that the call may change.
fn reach(machine: &Machine<'_>, steps: &[Step], ruling: &Ruling) -> Vec<PathBuf> {
    let mut reach = machine.reach_unseen(steps);
    for path in &ruling.written {
        let Some(tree) = machine.tree(path) else { continue };
        let path = if ruling.written.len() > MOST_NAMED { tree.root() } else { path };
        if !reach.iter().any(|known| known == path) {
            reach.push(path.to_owned());
        }
    }
    reach
}

/// Keeps what the call is about to replace, and says how to get back what an undo discards.
fn save(
    machine: &Machine<'_>,
    steps: &[Step],
    reach: &[PathBuf],
    ruling: &Ruling,
) -> anyhow::Result<Vec<String>> {
    let mut notes = Vec::new();
    let mut trees: Vec<_> = reach.iter().filter_map(|path| machine.tree(path)).collect();
    trees.sort_by(|a, b| a.root().cmp(b.root()));
    trees.dedup_by(|a, b| a.root() == b.root());
    for tree in trees.iter().filter(|tree| !machine.is_throw_away(tree)) {
        let own = |files: &[(PathBuf, RepoPath)]| -> Vec<_> {
            files
                .iter()
                .filter(|(root, _)| root == tree.root())
                .map(|(_, path)| path.clone())
                .collect()
        };
        // If the session's checkpoint fails, each file that needs saving is saved by itself.
        way_back::begin_session(&tree.workspace).ok();
        if steps.iter().any(|step| may_stash(step, tree.root())) {
            way_back::save_persons_edits(&tree.workspace)?;
        }
        let discards = own(&ruling.discards);
        let saved = way_back::save_before_call(&tree.workspace, &discards, &own(&ruling.replaces))?;
        notes.extend(saved.filter(|_| !discards.is_empty()).map(way_back::note_on));
    }
    Ok(notes)
}

fn log_entry(call: &Call, workspace: &Workspace, decision: &Decision) -> LogEntry {
    let entry = LogEntry::decision("pre-tool", workspace.issue(), decision.verdict, []).of(call);
    decision.deciding().fold(entry, |entry, finding| {
        entry.because(&finding.rule, &engine::logged_subject(finding))
    })
}
