//! Stopping work and letting it go on. The local record comes first, so a tracker that is down
//! delays neither.

use std::fs;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Salvaged, issue_here};
use crate::fire::Progress;
use crate::model::{IssueId, Timestamp, named_enum};
use crate::policy::settings::PipelineSettings;
use crate::store::Halt;
use crate::tracker::files::Files;
use crate::tracker::{self, Tracker};
use crate::webhook::{Event, EventKind};

/// A halt that is in force.
#[derive(Serialize, JsonSchema)]
pub struct Halted {
    pub kind: HaltedKind,
    /// Null if everything is halted.
    pub issue: Option<IssueId>,
    pub warnings: Vec<String>,
}

named_enum! {
    pub enum HaltedKind { Halted }
}

/// The halts that were lifted.
#[derive(Serialize, JsonSchema)]
pub struct Resumed {
    pub kind: ResumedKind,
    /// Null if all were meant.
    pub issue: Option<IssueId>,
    pub lifted: Vec<String>,
    /// What still halts work, and what could not be reached.
    pub warnings: Vec<String>,
}

named_enum! {
    pub enum ResumedKind { Resumed }
}

/// What `halt` or `resume` is about.
pub enum Reach {
    Issue(IssueId),
    /// This work tree's issue, or everything if it has none.
    Here,
    All,
}

impl Salvaged {
    fn issue_in(&self, reach: &Reach) -> Option<IssueId> {
        match reach {
            Reach::Issue(issue) => Some(issue.clone()),
            Reach::Here => issue_here(&self.workspace),
            Reach::All => None,
        }
    }

    /// Labels carry a halt to other machines. Returns why that failed, if it did.
    fn tell_tracker(
        &self,
        tell: impl FnOnce(&dyn Tracker) -> anyhow::Result<()>,
    ) -> Option<String> {
        let policy = self.workspace.policy();
        let fault = match tracker::is_local(policy.settings.tracker.kind) {
            true => self.config_fault.clone(),
            false => tracker::open(&self.workspace.layout, policy)
                .and_then(|to| tell(&*to))
                .err()
                .map(|error| format!("{error:#}")),
        };
        fault.map(|fault| format!("no halt label in the tracker was changed: {fault}"))
    }

    pub fn halt(&self, reach: &Reach, reason: String) -> anyhow::Result<Halted> {
        let store = &self.workspace.store;
        let issue = self.issue_in(reach);
        let records = issue.as_ref().map_or_else(|| store.shared(), |issue| store.issue(issue));
        records.save(&Halt { at: Timestamp::now(), reason })?;
        // In the words that the hook and the polls will find, so that they do not tell it again.
        let words = self.workspace.halt(issue.as_ref()).ok().flatten().unwrap_or_default();
        self.workspace.raise(Event::new(EventKind::Halted, issue.as_ref(), words));
        let label = &self.workspace.policy().settings.labels.halt;
        let warning = issue
            .as_ref()
            .and_then(|issue| self.tell_tracker(|tracker| tracker.add_label(issue, label)));
        let is_unknown = |issue: &&IssueId| {
            let has_run = store.issue(issue).path::<Progress>().exists();
            let is_files = tracker::is_local(self.workspace.policy().settings.tracker.kind);
            is_files
                && !has_run
                && matches!(Files::new(&self.workspace.layout, store.clone()).find(issue), Ok(None))
        };
        let slip = issue
            .as_ref()
            .filter(is_unknown)
            .map(|issue| format!("no issue {issue} is known here: is that its name?"));
        Ok(Halted {
            kind: HaltedKind::Halted,
            issue,
            warnings: warning.into_iter().chain(slip).collect(),
        })
    }

    /// A named issue loses its own halt alone. Otherwise the halts of everything go too.
    pub fn resume(&self, reach: &Reach) -> anyhow::Result<Resumed> {
        let workspace = &self.workspace;
        let issue = self.issue_in(reach);
        let mut lifted = Vec::new();
        let store = &workspace.store;
        let names = &workspace.policy().settings.labels;
        let is_wide = !matches!(reach, Reach::Issue(_));
        for issue in issue.clone().map_or_else(|| store.issues(), |issue| Ok(vec![issue]))? {
            if store.issue(&issue).remove::<Halt>()? {
                lifted.push(format!("the halt of {issue}"));
            }
        }
        if is_wide {
            lifted.extend(
                store.shared().remove::<Halt>()?.then(|| "the halt of everything".to_owned()),
            );
            lifted.extend(self.remove_halt_files()?);
        }
        let unreached = self.tell_tracker(|tracker| {
            let mut issues = issue
                .clone()
                .map_or_else(|| tracker.labelled(&names.halt), |issue| Ok(vec![issue]))?;
            if is_wide {
                issues.extend(tracker.labelled(&names.halt_all)?);
            }
            for issue in issues {
                let removed = tracker.remove_labels(&issue, &[&names.halt, &names.halt_all])?;
                lifted.extend(removed.iter().map(|label| format!("{label} on {issue}")));
            }
            Ok(())
        });
        let left =
            workspace.halt(issue.as_ref()).unwrap_or_else(|error| Some(format!("{error:#}")));
        Ok(Resumed {
            kind: ResumedKind::Resumed,
            issue,
            lifted,
            warnings: unreached.into_iter().chain(left).collect(),
        })
    }

    /// A project's config could name any file as the halt file, so one with content is removed only
    /// under the default name.
    fn remove_halt_files(&self) -> anyhow::Result<Vec<String>> {
        let name = &self.workspace.policy().settings.pipeline.halt_file;
        let is_default = *name == PipelineSettings::default().halt_file;
        let mut removed = Vec::new();
        for file in self.workspace.layout.worktrees()?.iter().map(|tree| tree.root.join(name)) {
            if fs::symlink_metadata(&file)
                .is_ok_and(|found| !found.is_dir() && (is_default || found.len() == 0))
            {
                fs::remove_file(&file)
                    .with_context(|| format!("cannot remove {}", file.display()))?;
                removed.push(file.display().to_string());
            }
        }
        Ok(removed)
    }
}
