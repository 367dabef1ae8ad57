//! The one issue that a pull request is held to.

use std::collections::BTreeMap;

use anyhow::{Context, bail};

use super::job::Proposal;
use crate::check::Basis;
use crate::diff::Base;
use crate::git::{Layout, Oid, Repo};
use crate::model::{IssueId, RepoPath, Timestamp};
use crate::policy::Policy;
use crate::tracker::{self, Issue, IssueState, files, mentions};

/// Bounds the requests that one title or description can cause.
const MAX_NAMES: usize = 20;

pub(super) enum Choice {
    One(Issue),
    /// No issue is named. The words say how to name one.
    None(String),
    /// Several are named, or a closed one.
    Unusable(String),
}

/// The tracker, as a change cannot alter it.
pub(super) struct Issues<'a> {
    layout: &'a Layout,
    policy: &'a Policy,
    /// `None` for a service.
    committed: Option<Committed<'a>>,
}

/// The issue files of the base commit.
struct Committed<'a> {
    repo: &'a Repo,
    commit: Oid,
    branch: String,
    paths: BTreeMap<IssueId, Vec<RepoPath>>,
}

impl<'a> Issues<'a> {
    pub(super) fn at(basis: &'a Basis) -> anyhow::Result<Self> {
        let workspace = basis.workspace();
        let is_files = tracker::is_local(basis.policy().settings.tracker.kind);
        let committed =
            is_files.then(|| Committed::at(workspace.repo()?, basis.base()?)).transpose()?;
        Ok(Self { layout: &workspace.layout, policy: basis.policy(), committed })
    }

    /// The first place that names an issue decides. Scopes are never joined: an author could then
    /// widen theirs by naming more issues.
    pub(super) fn choose(
        &self,
        given: Option<&IssueId>,
        proposal: &Proposal,
    ) -> anyhow::Result<Choice> {
        let repository = proposal.repository.as_deref();
        let places = match given {
            Some(id) => vec![("command line", vec![id.clone()])],
            None => vec![
                (
                    "branch name",
                    mentions::in_branch(&proposal.branch, &self.policy.settings.git.branch_prefix),
                ),
                ("title", mentions::in_title(&proposal.title, repository)),
                ("description", mentions::in_body(&proposal.body, repository)),
            ],
        };
        let mut unknown = Vec::new();
        for (place, mut ids) in places {
            ids.retain(|id| {
                given.is_some() || tracker::may_have(&self.policy.settings.tracker, id)
            });
            if ids.len() > MAX_NAMES && self.committed.is_none() {
                return Ok(Choice::Unusable(format!(
                    "the {place} names more than {MAX_NAMES} issues: name one"
                )));
            }
            let mut found = self.find_all(&ids)?;
            match found.pop() {
                None => unknown
                    .extend(ids.into_iter().filter(|id| given.is_some() || id.number().is_some())),
                Some(last) => return Ok(only_open_one(place, &found, last)),
            }
        }
        let home = self
            .committed
            .as_ref()
            .map_or("the tracker".into(), |at| format!("{}/ on {}", files::DIR, at.branch));
        let finding = match unknown.first() {
            Some(id) => format!("there is no issue {id}"),
            None => "the pull request names no issue".into(),
        };
        Ok(Choice::None(format!(
            "{finding} in {home}: name one that is there in the branch, in the title or after \
             `Closes`"
        )))
    }

    /// `None` if the tracker does not have it.
    pub(super) fn find(&self, id: &IssueId) -> anyhow::Result<Option<Choice>> {
        Ok(self
            .find_all(std::slice::from_ref(id))?
            .pop()
            .map(|issue| only_open_one("command line", &[], issue)))
    }

    /// Where `fix-login` and `fix-login-page` are both found, the first was only a part of the
    /// second.
    fn find_all(&self, ids: &[IssueId]) -> anyhow::Result<Vec<Issue>> {
        let mut found = Vec::new();
        match &self.committed {
            Some(committed) => {
                let known: Vec<_> =
                    ids.iter().filter(|id| committed.paths.contains_key(id)).collect();
                let is_part =
                    |id: &IssueId| known.iter().any(|other| mentions::is_part_of(id, other));
                for id in known.iter().filter(|id| !is_part(id)) {
                    found.push(committed.read(id)?);
                }
            }
            None if ids.is_empty() => {}
            None => {
                let service = tracker::open(self.layout, self.policy)?;
                for id in ids {
                    found.extend(service.find(id)?);
                }
            }
        }
        Ok(found)
    }

    pub(super) fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        match &self.committed {
            Some(committed) => committed.edited_at(id),
            None => tracker::open(self.layout, self.policy)?.edited_at(id),
        }
    }
}

fn only_open_one(place: &str, others: &[Issue], issue: Issue) -> Choice {
    let id = &issue.id;
    let others = others.iter().map(|other| other.id.as_str()).collect::<Vec<_>>().join(", ");
    if !others.is_empty() {
        Choice::Unusable(format!(
            "the {place} names {others} and {id}, but a pull request has one scope: name one issue"
        ))
    } else if issue.state != IssueState::Open {
        Choice::Unusable(format!(
            "{id} is closed, so it grants no scope: name an open issue, or a person reopens it"
        ))
    } else {
        Choice::One(issue)
    }
}

impl<'a> Committed<'a> {
    fn at(repo: &'a Repo, base: &Base) -> anyhow::Result<Self> {
        let commit = base.commit().context("the base has no commit")?;
        let mut paths = BTreeMap::<_, Vec<_>>::new();
        for path in repo.files_at(commit, &RepoPath::new(files::DIR))? {
            let id = path
                .as_path()
                .strip_prefix(files::DIR)
                .ok()
                .and_then(|name| files::id_of(name.to_str()?));
            if let Some(id) = id {
                paths.entry(id).or_default().push(path);
            }
        }
        Ok(Self { repo, commit, branch: base.name.clone(), paths })
    }

    fn path(&self, id: &IssueId) -> anyhow::Result<&RepoPath> {
        match self.paths.get(id).map(Vec::as_slice) {
            Some([only]) => Ok(only),
            _ => bail!("several files in {}/ on {} are {id}: keep one", files::DIR, self.branch),
        }
    }

    fn read(&self, id: &IssueId) -> anyhow::Result<Issue> {
        let path = self.path(id)?;
        let origin = format!("{}:{path}", self.commit.short());
        files::parse(id, &origin, &self.repo.file_at(self.commit, path)?.unwrap_or_default())
    }

    /// When the file's last change reached the base; `None` if a shallow clone lacks that commit's
    /// parent.
    fn edited_at(&self, id: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        self.repo.last_changed(self.commit, self.path(id)?)
    }
}
