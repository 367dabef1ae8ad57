//! Every change of a fire's stage, from arming to its merge. No other file makes one.
//!
//! ```text
//! pending -> in_progress -> code_review -> done
//!               `-> failed
//! ```

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Workspace, merged};
use crate::git::{Layout, Repo};
use crate::model::{Cause, IssueId, Refusal, Timestamp, named_enum};
use crate::scope::Scope;
use crate::store::audit::LogEntry;
use crate::store::{Ending, Fire, Record, Store};
use crate::webhook::{Event, EventKind};

/// How far an issue has come. It outlasts the fire, the lock and the work tree.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    stage: Stage,
    /// Why it failed.
    pub reason: Option<String>,
    /// What it waits for, until that comes or the run ends.
    pub waiting: Option<Wait>,
    /// Why its agent cannot go on, until its next note, stage or run.
    #[serde(default)]
    pub blocked: Option<String>,
    pub branch: Option<String>,
    /// The branch that the work lands on, once its fire is gone.
    pub base: Option<String>,
    pub pull_request: Option<u64>,
    /// The last change to this record. Every round of a poll is one.
    pub heartbeat: Timestamp,
}

impl Record for Progress {
    const NAME: &'static str = "progress";
    const REPAIR: &'static str = "run `firegate cleanup` on the issue";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Pending,
    InProgress,
    /// The work is handed over, and not merged yet.
    CodeReview,
    Done,
    Failed,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Wait {
    pub on: WaitsFor,
    pub since: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitsFor {
    /// A person's decision on the dispatch.
    Approval,
    Ci,
    /// A person's merge.
    Merge,
}

impl Progress {
    pub fn load(store: &Store, issue: &IssueId) -> anyhow::Result<Option<Self>> {
        store.issue(issue).load()
    }

    /// Changes the record and renews its heartbeat. A corrupt record starts afresh.
    pub fn update(
        store: &Store,
        issue: &IssueId,
        change: impl FnOnce(&mut Self),
    ) -> anyhow::Result<()> {
        let _held = store.lock("progress")?;
        let heartbeat = Timestamp::now();
        let fresh = Self {
            stage: Stage::Pending,
            reason: None,
            waiting: None,
            blocked: None,
            branch: None,
            base: None,
            pull_request: None,
            heartbeat,
        };
        let mut progress =
            Self { heartbeat, ..Self::load(store, issue).ok().flatten().unwrap_or(fresh) };
        change(&mut progress);
        store.issue(issue).save(&progress)
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }
}

/// Moves the issue to `stage`, where it waits for nothing.
fn reach(store: &Store, issue: &IssueId, stage: Stage) -> anyhow::Result<()> {
    Progress::update(store, issue, |progress| {
        progress.stage = stage;
        progress.reason = None;
        progress.blocked = None;
        progress.waiting = None;
    })
}

/// The issue's fire has been armed.
pub(super) fn begin_work(store: &Store, issue: &IssueId) -> anyhow::Result<()> {
    reach(store, issue, Stage::InProgress)
}

/// `preflight` has opened a run on the issue, which may have a pull request already.
pub fn open_run(store: &Store, issue: &IssueId, pull_request: Option<u64>) -> anyhow::Result<()> {
    Progress::update(store, issue, |progress| {
        // A run that only looks must not make finished work look unfinished.
        if matches!(progress.stage, Stage::Pending | Stage::Failed) {
            progress.stage =
                if pull_request.is_some() { Stage::CodeReview } else { Stage::InProgress };
        }
        progress.reason = None;
        progress.blocked = None;
        progress.waiting = None;
        progress.pull_request = pull_request.or(progress.pull_request);
    })
}

/// `cleanup` has closed the run. With its fire gone, nobody is at work on the issue.
pub fn close_run(store: &Store, issue: &IssueId, is_still_armed: bool) -> anyhow::Result<()> {
    if matches!(Progress::load(store, issue), Ok(None)) {
        return Ok(());
    }
    Progress::update(store, issue, |progress| {
        progress.waiting = None;
        if progress.stage == Stage::InProgress && !is_still_armed {
            progress.stage = Stage::Pending;
        }
    })
}

/// The run has been given up.
pub fn fail(store: &Store, issue: &IssueId, reason: Option<String>) -> anyhow::Result<()> {
    Progress::update(store, issue, |progress| {
        progress.stage = Stage::Failed;
        progress.reason = reason;
        progress.waiting = None;
    })
}

/// The work has been pushed to `branch`.
pub fn hand_over(store: &Store, issue: &IssueId, branch: &str) -> anyhow::Result<()> {
    Progress::update(store, issue, |progress| {
        progress.branch = Some(branch.to_owned());
        if progress.stage != Stage::Done {
            progress.stage = Stage::CodeReview;
        }
    })
}

/// The checks of the issue's pull request have settled, or it has been merged.
pub fn settle_pull_request(
    store: &Store,
    issue: &IssueId,
    number: u64,
    branch: &str,
    is_merged: bool,
) -> anyhow::Result<()> {
    Progress::update(store, issue, |progress| {
        progress.stage = if is_merged { Stage::Done } else { Stage::CodeReview };
        progress.pull_request = Some(number);
        progress.branch = Some(branch.to_owned());
    })
}

/// Notes the checked-out branch as the fire's, if it is unprotected and the fire has none that
/// exists.
pub fn note_branch(workspace: &Workspace) -> anyhow::Result<()> {
    let Some(fire) = workspace.issues_fire().filter(|_| !workspace.is_borrowed) else {
        return Ok(());
    };
    let Some(branch) = workspace.layout.branch()? else { return Ok(()) };
    if fire.branch.as_ref() == Some(&branch) || fire.base.name == branch {
        return Ok(());
    }
    let repo = workspace.repo()?;
    let is_taken = fire.branch.as_ref().map_or(Ok(None), |noted| repo.branch_tip(noted))?.is_some();
    let remote_default = repo.remote_default(None)?;
    if !is_taken && !workspace.policy().protects(&branch, || remote_default) {
        workspace.store.update_fire(&workspace.layout, |fire| fire.branch = Some(branch))?;
    }
    Ok(())
}

/// Marks the fire armed here as ended. Its scope still holds, but locks nothing. A merged fire
/// stays merged.
pub fn end(workspace: &Workspace, ending: Ending) -> anyhow::Result<()> {
    let ended = workspace.store.update_fire(&workspace.layout, |fire| {
        fire.ended = fire.ended.filter(|ended| *ended == Ending::Merged).or(Some(ending));
    })?;
    let Some(Fire { issue, ended: Some(ending), .. }) = ended else { return Ok(()) };
    workspace.store.log(&LogEntry::outcome("fire-end", Some(&issue), ending));
    workspace.raise(done_event(&issue, ending));
    let stage = if ending == Ending::Merged { Stage::Done } else { Stage::CodeReview };
    reach(&workspace.store, &issue, stage)
}

pub fn done_event(issue: &IssueId, ending: Ending) -> Event {
    let detail = match ending {
        Ending::CiGreen => "CI is green",
        Ending::Merged => "the work is merged",
        Ending::Done => "`firegate done` has passed",
    };
    Event::new(EventKind::Done, Some(issue), detail).once()
}

/// Takes an ending back. The scope will lock again, so `require_free` gets the chance to refuse it.
pub fn reopen(
    workspace: &Workspace,
    require_free: impl FnOnce(&Scope) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let Workspace { layout, store, .. } = workspace;
    let _held = store.lock("fires")?;
    let Some(mut fire) = store.fire(layout)? else { return Ok(()) };
    if fire.ended.take().is_some() {
        require_free(&fire.scope)?;
        store.save_fire(layout, &fire)?;
    }
    reach(store, &fire.issue, Stage::InProgress)
}

/// Another issue is about to be armed in the place of `old`, which has ended or has been merged.
pub(super) fn make_way(store: &Store, old: &Fire, is_merged: bool) -> anyhow::Result<()> {
    if is_merged {
        reach(store, &old.issue, Stage::Done)?;
    }
    // The copy among the issue's records is all that will be left of the fire.
    store.issue(&old.issue).save(old)
}

/// Takes a fire that binds nothing any more off the record. Where the state is read-only the fire
/// is over all the same, and a later call removes it.
pub fn remove_merged(workspace: &Workspace) {
    let Workspace { layout, store, merged_fire: Some(fire), .. } = workspace else { return };
    let remove = || {
        let _held = store.lock("fires")?;
        // Another fire may have been armed since the work tree was opened.
        if store.fire(layout)?.is_some_and(|found| found.armed_at == fire.armed_at) {
            store.remove_fire(layout)?;
            store.log(&LogEntry::outcome("scope-disarm", Some(&fire.issue), Ending::Merged));
            make_way(store, fire, true)?;
        }
        anyhow::Ok(())
    };
    remove().ok();
}

/// The outcome of `scope-disarm`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Disarmed {
    pub kind: DisarmedKind,
    /// Absent if nothing was armed, or if the fire's record could not be read.
    pub issue: Option<IssueId>,
}

named_enum! {
    pub enum DisarmedKind {
        Disarmed,
        /// There was nothing to do.
        NotArmed,
    }
}

/// Disarms the work tree, unless `issue` is named and another is armed. It reads no config, and a
/// record that cannot be read is removed like any other.
pub fn disarm(layout: &Layout, issue: Option<&IssueId>) -> anyhow::Result<Disarmed> {
    let store = Store::of(layout)?;
    if matches!(store.fire(layout), Ok(None)) {
        return Ok(Disarmed { kind: DisarmedKind::NotArmed, issue: None });
    }
    let _held = store.lock("fires")?;
    let fire = store.fire(layout).ok().flatten();
    if let Some((fire, issue)) =
        fire.as_ref().zip(issue).filter(|(fire, issue)| fire.issue != **issue)
    {
        let message =
            format!("{} is armed here, not {issue}: name that issue, or none", fire.issue);
        return Err(Refusal::error(Cause::NoScope, message));
    }
    store.remove_fire(layout)?;
    let issue = fire.as_ref().map(|fire| &fire.issue);
    store.log(&LogEntry::outcome("scope-disarm", issue, DisarmedKind::Disarmed));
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
    Ok(Disarmed { kind: DisarmedKind::Disarmed, issue: issue.cloned() })
}

/// Disarms the fire here if it has ended or has been merged. Returns whether it is gone.
pub fn disarm_if_ended(workspace: &Workspace) -> anyhow::Result<bool> {
    let Some(fire) = workspace.fire.as_ref().or(workspace.merged_fire.as_ref()) else {
        return Ok(true);
    };
    if workspace.merged_fire.is_some() || workspace.is_merged()? {
        end(workspace, Ending::Merged)?;
    } else if fire.ended.is_none() {
        return Ok(false);
    }
    Progress::update(&workspace.store, &fire.issue, |progress| {
        // A read-only fire has nothing to merge.
        if fire.read_only {
            progress.stage = Stage::Done;
        }
        progress.base = Some(fire.base.name.clone());
        progress.branch = fire.branch.clone().or(progress.branch.take());
    })?;
    disarm(&workspace.layout, Some(&fire.issue)).map(|_| true)
}

/// Where an issue stands now. The record can lag, since a merge or a deleted work tree tells
/// nobody. `armed` is the issue's fire if it has one, and `repo` is then that of its work tree.
pub fn stage(
    store: &Store,
    repo: &Repo,
    issue: &IssueId,
    armed: Option<&Fire>,
) -> anyhow::Result<Stage> {
    let recorded = Progress::load(store, issue)?.map_or(Stage::Pending, |progress| progress.stage);
    let last = if armed.is_none() { store.issue(issue).load::<Fire>()? } else { None };
    let Some(fire) = armed.or(last.as_ref()) else { return Ok(recorded) };
    let ended = armed.and_then(|fire| fire.ended);
    if recorded == Stage::Done || ended == Some(Ending::Merged) || merged::is_merged(repo, fire)? {
        return Ok(Stage::Done);
    }
    Ok(match recorded {
        Stage::InProgress if armed.is_none() && !fire.worktree.exists() => Stage::Pending,
        Stage::Pending | Stage::InProgress if ended.is_some() => Stage::CodeReview,
        Stage::Pending if armed.is_some() => Stage::InProgress,
        stage => stage,
    })
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
