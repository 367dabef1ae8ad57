//! `finish`: bringing a fire's branch up to date, proving the result, and pushing or merging it.
//!
//! The result is worked out in the object store and tried on a detached `HEAD` in the real work
//! tree, whose ignored files the gates may need. The branch moves last of all.

mod outcome;
mod plan;
mod trial;

use std::collections::{BTreeMap, HashSet};

use anyhow::bail;
pub use outcome::{Finished, Outcome};
pub use plan::Options;
use plan::{Method, Plan};
pub use trial::Trial;

use super::steps::{log, unhalted};
use super::verify::{self, GateRun, Round};
use crate::check;
use crate::check::Basis;
use crate::diff::Target;
use crate::fire::{Workspace, lifecycle};
use crate::git::Oid;
use crate::git::landing::{Combined, Signing};
use crate::model::RepoPath;
use crate::model::text::listed;
use crate::saves::Name;
use crate::store::Ending;

/// Whether a `finish` is running in this work tree, or was killed there.
pub fn is_under_way(workspace: &Workspace) -> anyhow::Result<bool> {
    Ok(workspace.tree_records().load::<Trial>()?.is_some())
}

pub fn finish(workspace: &Workspace, options: Options) -> anyhow::Result<Finished> {
    if options.dry_run {
        if is_under_way(workspace)? {
            bail!(
                "a `firegate finish` is running here or was cut short: run it again without \
                 --dry-run"
            );
        }
        return attempt(workspace, options);
    }
    let _one_at_a_time = workspace.store.lock(&format!("finish-{}", workspace.layout.tree_id()))?;
    // Merges queue up, so that each is tried on the base that the one before it left.
    let _turn = options.merge.then(|| workspace.store.lock("merge")).transpose()?;
    if let Some(interrupted) = workspace.tree_records().load::<Trial>()? {
        interrupted.recover(workspace)?;
    }
    lifecycle::note_branch(workspace)?;
    // Waiting for a turn, and recovering, may have changed the fire.
    let workspace = &Workspace::open(workspace.layout.clone())?;
    let finished = attempt(workspace, options);
    log(
        workspace,
        "finish",
        finished.as_ref().map_or("error".into(), |finished| finished.kind.to_string()),
    );
    finished
}

fn attempt(workspace: &Workspace, options: Options) -> anyhow::Result<Finished> {
    let armed = unhalted(workspace)?;
    let repo = workspace.repo()?;
    let plan = Plan::make(workspace, armed, options)?;
    let mut report = Finished::new(armed, &plan);
    let combined = match plan.method {
        Method::UpToDate => Combined::Clean { tip: plan.head, rewritten: Vec::new() },
        Method::Merge => repo.preview_merge(plan.head, plan.onto)?,
        Method::Rebase if options.dry_run => repo.replay(plan.head, plan.onto, Signing::Never)?,
        Method::Rebase => {
            repo.run_hook("pre-rebase", &[&plan.onto.to_string()])?;
            repo.replay(plan.head, plan.onto, Signing::Configured)?
        }
    };
    let (result, rewritten) = match combined {
        Combined::Clean { tip, rewritten } => (tip, rewritten),
        Combined::Conflict(conflicts) => {
            // The conflict is resolved by hand, and what that brings in from the base must not
            // count as drift.
            if !options.dry_run {
                follow_base(workspace, &plan)?;
            }
            return Ok(Finished { kind: Outcome::Conflict, conflicts, ..report });
        }
    };
    if repo.tree_of(result)? == repo.tree_of(plan.onto)? {
        return already_landed(workspace, &plan, options, report);
    }
    let basis = Basis::of(workspace).against(Some(&plan.onto.to_string()))?;
    let changes = check::verify(&basis, Target::Commit(result.to_string()))?;
    if !changes.is_clean() {
        return Ok(Finished {
            kind: Outcome::ScopeExceeded,
            findings: changes.denials().cloned().collect(),
            ..report
        });
    }
    plan.check_room_for(workspace, result)?;
    if options.dry_run {
        return Ok(report);
    }

    let mut trial = Trial::begin(workspace, &plan, result)?;
    let tried = try_and_publish(workspace, &plan, &mut trial, &mut report);
    let Ok(Some(round)) = tried else {
        trial.recover(workspace)?;
        return tried.map(|_| Finished { kind: Outcome::GatesFailed, ..report });
    };
    let commit = Some(trial.result);
    let kind = if options.merge { Outcome::Merged } else { Outcome::Pushed };
    round.results.save(workspace)?;
    trial.complete(workspace)?;
    if !rewritten.is_empty() {
        // As for git, what this hook answers changes nothing.
        let _ = repo.announce_rewrites(&rewritten);
    }
    Ok(Finished { kind, commit, ..report })
}

/// `None` if a gate failed, and so nothing was published.
fn try_and_publish(
    workspace: &Workspace,
    plan: &Plan,
    trial: &mut Trial,
    report: &mut Finished,
) -> anyhow::Result<Option<Round>> {
    let repo = workspace.repo()?;
    trial.check_out(workspace, plan)?;

    let mut round = verify::run_all(workspace)?;
    report.gates = std::mem::take(&mut round.runs);
    report.notes.extend(set_aside_edits(workspace, plan, trial.result, &report.gates)?);
    if !report.gates.iter().all(GateRun::is_green) {
        return Ok(None);
    }
    unhalted(workspace)?;
    plan.check_unmoved(repo, trial.result)?;
    follow_base(workspace, plan)?;
    trial.publish(workspace)?;
    Ok(Some(round))
}

/// Tells every later check, the `pre-push` hook's too, that the base's newer commits are not the
/// fire's.
fn follow_base(workspace: &Workspace, plan: &Plan) -> anyhow::Result<()> {
    workspace
        .store
        .update_fire(&workspace.layout, |fire| fire.base.commit = Some(plan.onto.to_string()))
        .map(drop)
}

/// The branch adds nothing to its base. That is fine if the fire's work is there, as after a
/// repeated run.
fn already_landed(
    workspace: &Workspace,
    plan: &Plan,
    options: Options,
    report: Finished,
) -> anyhow::Result<Finished> {
    if !is_merged(workspace)? {
        bail!("{} adds nothing to {}: do the work and commit it first", plan.branch, plan.base);
    }
    if options.dry_run {
        return Ok(report);
    }
    lifecycle::end(workspace, Ending::Merged)?;
    Ok(Finished {
        kind: Outcome::Merged,
        commit: Some(plan.head),
        method: Method::UpToDate,
        ..report
    })
}

fn is_merged(workspace: &Workspace) -> anyhow::Result<bool> {
    Ok(workspace.fire.as_ref().is_some_and(|fire| fire.ended == Some(Ending::Merged))
        || workspace.is_merged()?)
}

/// What changes while the gates run stays, since a person may have been the one to write. Only a
/// file that the trial had swapped must go back, or the branch would keep a part of the result.
fn set_aside_edits(
    workspace: &Workspace,
    plan: &Plan,
    result: Oid,
    gates: &[GateRun],
) -> anyhow::Result<Option<String>> {
    let changed: HashSet<_> = gates.iter().flat_map(|run| &run.changed).collect();
    let swapped =
        workspace.repo()?.changes_under(Some(plan.head), Some(result), &RepoPath::default())?;
    let edited = swapped.into_iter().filter(|delta| changed.contains(&delta.path));
    let files: BTreeMap<_, _> = edited.map(|delta| (delta.path, delta.new.into())).collect();
    if files.is_empty() {
        return Ok(None);
    }
    let saves = workspace.saves()?;
    let paths: Vec<_> = files.keys().cloned().collect();
    let saved = saves.files(Name::Automatic("before-finish"), &paths)?;
    saves.put(&files)?;
    Ok(Some(format!(
        "The edits to {} are undone, and saved as the checkpoint {}.",
        listed(&paths),
        saved.name
    )))
}
