//! Where each issue stands, from the records of every work tree.

use std::collections::{HashMap, HashSet};

use crate::gate::Workspace;
use crate::git::Layout;
use crate::model::{IssueId, Timestamp};
use crate::pipeline::fire::locks;
use crate::store::{Ending, Fire, Progress, Stage};

pub struct Survey<'a> {
    workspace: &'a Workspace,
    pub fires: Vec<(Layout, Fire)>,
    /// The work trees whose fire cannot be read.
    pub unreadable: Vec<(Layout, anyhow::Error)>,
    /// The issues that have records, with or without a fire.
    pub known: HashSet<IssueId>,
    /// Each issue's latest line in the log.
    pub last_seen: HashMap<IssueId, Timestamp>,
}

impl<'a> Survey<'a> {
    pub fn of(workspace: &'a Workspace) -> anyhow::Result<Self> {
        let (mut fires, mut unreadable) = (Vec::new(), Vec::new());
        for layout in workspace.layout.worktrees()? {
            match workspace.store.fire(&layout) {
                Ok(fire) => fires.extend(fire.map(|fire| (layout, fire))),
                Err(error) => unreadable.push((layout, error)),
            }
        }
        let entries = workspace.store.log_entries()?.into_iter();
        let last_seen = entries.filter_map(|entry| Some((entry.fire?, entry.at))).collect();
        let known = workspace.store.issues()?.into_iter().collect();
        Ok(Self { workspace, fires, unreadable, known, last_seen })
    }

    pub fn fire(&self, issue: &IssueId) -> Option<&(Layout, Fire)> {
        self.fires
            .iter()
            .filter(|(_, fire)| fire.issue == *issue)
            .max_by_key(|(_, fire)| fire.armed_at)
    }

    pub fn stage(&self, issue: &IssueId) -> anyhow::Result<Stage> {
        let Workspace { layout, store, .. } = self.workspace;
        if let Some((layout, fire)) = self.fire(issue) {
            return stage_of_fire(Progress::load(store, issue)?.as_ref(), fire, || {
                locks::has_landed(layout, fire)
            });
        }
        if !self.known.contains(issue) {
            return Ok(Stage::Pending);
        }
        let stage = Progress::load(store, issue)?.map_or(Stage::Pending, |progress| progress.stage);
        let last_fire = store.issue(issue).load::<Fire>()?;
        let has_landed =
            || last_fire.as_ref().map_or(Ok(false), |fire| locks::has_landed(layout, fire));
        Ok(match stage {
            _ if stage == Stage::Done || has_landed()? => Stage::Done,
            // Its work tree was deleted.
            Stage::InProgress if last_fire.is_some_and(|fire| !fire.worktree.exists()) => {
                Stage::Pending
            }
            stage => stage,
        })
    }
}

pub fn stage_of_fire(
    progress: Option<&Progress>,
    fire: &Fire,
    has_landed: impl FnOnce() -> anyhow::Result<bool>,
) -> anyhow::Result<Stage> {
    Ok(match (progress.map(|progress| progress.stage), fire.ended) {
        (Some(Stage::Done), _) | (_, Some(Ending::Merged)) => Stage::Done,
        _ if has_landed()? => Stage::Done,
        (Some(Stage::Failed), _) => Stage::Failed,
        (Some(Stage::CodeReview), _) | (_, Some(_)) => Stage::CodeReview,
        _ => Stage::InProgress,
    })
}

pub fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Pending => "pending",
        Stage::InProgress => "in_progress",
        Stage::CodeReview => "code_review",
        Stage::Done => "done",
        Stage::Failed => "failed",
    }
}
