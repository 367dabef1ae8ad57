//! The checkpoint before a tool call.

mod disk;
mod faults;
mod machine;
mod news;
mod work_tree;

use std::path::PathBuf;

use machine::Machine;

use crate::engine::{self, Ruling};
use crate::fire::{Workspace, lifecycle};
use crate::model::{Action, Call, Decision, Effect, Finding, RepoPath, Step, Verdict, text};
use crate::shell;
use crate::store::audit::LogEntry;

/// A call's effects, each with its findings.
pub struct Examination {
    pub steps: Vec<Step>,
    /// Each finding with the index of its step.
    pub findings: Vec<(usize, Finding)>,
}

/// Judges a call and logs the verdict. It cannot fail: what cannot be judged is denied.
pub fn decide(call: &Call) -> Decision {
    let machine = Machine::new(call);
    let decision = rule_on(call, &machine).and_then(|(_, Ruling { findings, discards })| {
        let mut decision = Decision::of(findings.into_iter().map(|(_, finding)| finding).collect());
        if decision.verdict != Verdict::Deny {
            decision.notes = save(&discards, &machine)?;
        }
        Ok(decision)
    });
    let decision = decision.unwrap_or_else(|error| Decision::failure(&error));
    if let Some(session) = &machine.session {
        lifecycle::remove_merged(&session.workspace);
        session.workspace.store.log(&log_entry(call, &session.workspace, &decision));
        news::tell(&session.workspace, &decision);
    }
    decision
}

/// What [`decide`] would find. Nothing is saved or logged.
pub fn examine(call: &Call) -> anyhow::Result<Examination> {
    rule_on(call, &Machine::new(call))
        .map(|(steps, ruling)| Examination { steps, findings: ruling.findings })
}

/// The work tree whose fire governs the call's session.
pub fn session(call: &Call) -> anyhow::Result<Option<Workspace>> {
    Machine::new(call).into_session()
}

/// As [`session`], but `None` too if the call provably changed nothing.
pub(super) fn session_if_written(call: &Call) -> anyhow::Result<Option<Workspace>> {
    let machine = Machine::new(call);
    match steps(call, &machine) {
        Ok(steps) if !any_writes(&steps) => Ok(None),
        _ => machine.into_session(),
    }
}

fn any_writes(steps: &[Step]) -> bool {
    steps.iter().any(|step| engine::may_write(&step.effect))
}

fn steps(call: &Call, machine: &Machine<'_>) -> anyhow::Result<Vec<Step>> {
    let by_tool = |effect: Effect| Step { source: call.tool.clone(), effect };
    let mut steps = Vec::new();
    for action in &call.actions {
        match action {
            Action::Shell { script, dir } => steps.extend(shell::effects(script, dir, machine)?),
            Action::Patch { text, dir } => {
                steps.extend(shell::patch_effects(text, dir)?.into_iter().map(by_tool))
            }
            Action::Direct(effect) => steps.push(by_tool(effect.clone())),
        }
    }
    Ok(steps)
}

fn rule_on(call: &Call, machine: &Machine<'_>) -> anyhow::Result<(Vec<Step>, Ruling)> {
    let steps = steps(call, machine)?;
    let mut ruling = engine::judge_call(&steps, machine);
    if let Some(fault) = machine.faults.take() {
        if any_writes(&steps) {
            return Err(fault);
        }
        // Reading goes on, so that the fault can be looked into, but nothing is approved.
        ruling
            .findings
            .iter_mut()
            .for_each(|(_, finding)| finding.verdict = finding.verdict.max(Verdict::Pass));
    }
    Ok((steps, ruling))
}

/// Keeps what an undo is about to discard, since a person may have edited it too, and says how to
/// get it back.
fn save(discards: &[(PathBuf, RepoPath)], machine: &Machine<'_>) -> anyhow::Result<Vec<String>> {
    let mut notes = Vec::new();
    for group in discards.chunk_by(|a, b| a.0 == b.0) {
        let Some(tree) = machine.tree(&group[0].0) else { continue };
        let root = &tree.workspace.layout.root;
        let repo = tree.workspace.repo()?;
        let paths: Vec<_> = group.iter().map(|(_, path)| path.clone()).collect();
        let saved = match paths.iter().any(|path| root.join(path.as_path()).is_dir()) {
            true => repo.snapshot("Before an undo")?,
            false => repo.save_files(&paths)?,
        };
        let named = match &paths[..] {
            [only] => only.shell_word(),
            _ => "PATH".into(),
        };
        notes.push(format!(
            "firegate: what this discards is saved. To get it back: git -C {} restore --source={} \
             -- {named}",
            text::shell_word(root.as_os_str().as_encoded_bytes()),
            saved.short()
        ));
    }
    Ok(notes)
}

fn log_entry(call: &Call, workspace: &Workspace, decision: &Decision) -> LogEntry {
    let entry = LogEntry {
        tool: Some(call.tool.clone()),
        ..LogEntry::decision("pre-tool", workspace.issue(), decision.verdict, [])
    };
    decision.deciding().fold(entry, |entry, finding| {
        entry.because(&finding.rule, &engine::logged_subject(finding))
    })
}
