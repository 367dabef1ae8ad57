//! One issue in one work tree, with its tracker: what every gate starts from.

use sha2::{Digest, Sha256};

use crate::fire::Workspace;
use crate::model::{Cause, IssueId, Refusal};
use crate::policy::settings::LabelSettings;
use crate::store::{ActiveRun, RecordDir};
use crate::tracker::{self, Tracker};
use crate::webhook::{Event, EventKind};

pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub issue: IssueId,
    pub tracker: Box<dyn Tracker>,
}

/// The issue of the pipeline run in this work tree, or else of the fire armed here.
pub fn issue_here(workspace: &Workspace) -> Option<IssueId> {
    workspace
        .active_run()
        .ok()
        .flatten()
        .map(|claim| claim.issue)
        .or_else(|| workspace.issue().cloned())
}

pub fn named_or_here(workspace: &Workspace, named: Option<IssueId>) -> anyhow::Result<IssueId> {
    let issue = named.or_else(|| issue_here(workspace));
    issue.ok_or_else(|| Refusal::usage("no issue is running in this work tree: name one"))
}

impl<'a> Run<'a> {
    pub fn new(workspace: &'a Workspace, issue: Option<IssueId>) -> anyhow::Result<Self> {
        let issue = named_or_here(workspace, issue)?;
        Ok(Self {
            workspace,
            issue,
            tracker: tracker::open(&workspace.layout, workspace.policy())?,
        })
    }

    /// Posts a comment whose key comes from its text, so that a repeat finds it there. Returns a
    /// link to it.
    pub fn comment(&self, body: &str) -> anyhow::Result<String> {
        let digest = Sha256::digest([&self.tracker.issue(&self.issue)?.origin, body].join("\n"));
        let key = uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index]))
            .into_uuid();
        self.tracker.comment(&self.issue, key, body)
    }

    pub(super) fn names(&self) -> &'a LabelSettings {
        &self.workspace.policy().settings.labels
    }

    pub(super) fn records(&self) -> RecordDir {
        self.workspace.store.issue(&self.issue)
    }

    /// This work tree's claim, if it is for this issue.
    pub(super) fn active_run(&self) -> anyhow::Result<Option<ActiveRun>> {
        Ok(self.workspace.active_run()?.filter(|claim| claim.issue == self.issue))
    }

    pub(super) fn save_active_run(&self, claim: &ActiveRun) -> anyhow::Result<()> {
        self.workspace.tree_records().save(claim)
    }

    pub(super) fn stop_if_halted_here(&self) -> anyhow::Result<()> {
        self.workspace.halt(Some(&self.issue))?.map_or(Ok(()), |halt| Err(self.halted(halt)))
    }

    fn halted(&self, why: String) -> anyhow::Error {
        self.workspace.raise(self.event(EventKind::Halted, &why).once());
        Refusal::error(Cause::Halted, why)
    }

    pub(super) fn event(&self, kind: EventKind, detail: &str) -> Event {
        Event::new(kind, Some(&self.issue), detail)
    }

    /// The issue's labels, unless anything halts it. A decision is read from the same list, so a
    /// halt wins.
    pub(super) fn labels_unless_halted(&self) -> anyhow::Result<Labels> {
        self.stop_if_halted_here()?;
        let names = self.names();
        let labels = Labels(self.tracker.labels(&self.issue)?);
        let halt = match [&names.halt, &names.halt_all].into_iter().find(|name| labels.has(name)) {
            Some(name) => Some((name, self.issue.clone())),
            None => {
                self.tracker.labelled(&names.halt_all)?.pop().map(|issue| (&names.halt_all, issue))
            }
        };
        let Some((name, issue)) = halt else { return Ok(labels) };
        Err(self.halted(format!("work is halted until a person removes {name} from {issue}")))
    }
}

pub(super) struct Labels(pub Vec<String>);

impl Labels {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|label| label.eq_ignore_ascii_case(name))
    }
}
