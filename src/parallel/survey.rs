//! Where each issue stands, from the records of every work tree.

use std::collections::HashSet;

use crate::fire::{Stage, Workspace, lifecycle};
use crate::git::{Layout, Repo};
use crate::model::IssueId;
use crate::store::Fire;

pub struct Survey<'a> {
    workspace: &'a Workspace,
    pub fires: Vec<(Layout, Fire)>,
    /// The work trees whose fire cannot be read.
    pub unreadable: Vec<(Layout, anyhow::Error)>,
    /// The issues that have records, with or without a fire.
    pub known: HashSet<IssueId>,
}

impl<'a> Survey<'a> {
    pub fn of(workspace: &'a Workspace) -> anyhow::Result<Self> {
        let mut fires = Vec::new();
        let mut unreadable = Vec::new();
        for layout in workspace.layout.worktrees()? {
            match workspace.store.fire(&layout) {
                Ok(fire) => fires.extend(fire.map(|fire| (layout, fire))),
                Err(error) => unreadable.push((layout, error)),
            }
        }

        let known = workspace.store.issues()?.into_iter().collect();
        Ok(Self { workspace, fires, unreadable, known })
    }

    pub fn fire(&self, issue: &IssueId) -> Option<&(Layout, Fire)> {
        self.fires
            .iter()
            .filter(|(_, fire)| fire.issue == *issue)
            .max_by_key(|(_, fire)| fire.armed_at)
    }

    pub fn stage(&self, issue: &IssueId) -> anyhow::Result<Stage> {
        let store = &self.workspace.store;
        match self.fire(issue) {
            Some((layout, fire)) => {
                lifecycle::stage(store, &Repo::open(layout)?, issue, Some(fire))
            }
            None if self.known.contains(issue) => {
                lifecycle::stage(store, self.workspace.repo()?, issue, None)
            }
            None => Ok(Stage::Pending),
        }
    }
}
