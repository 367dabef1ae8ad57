//! Following a fire's branch: noting it when there is one, and noticing when it has been merged.

use super::base::{local_tip, remote_tips};
use super::baseline::kept;
use crate::gate::Workspace;
use crate::git::{Delta, Oid, Repo};
use crate::model::RepoPath;
use crate::store::audit::LogEntry;
use crate::store::{Fire, Progress, Stage};

/// How many of the base's newer commits are tried as a squash of the branch.
const MAX_SQUASH_CANDIDATES: usize = 2000;

impl Workspace {
    /// Notes the checked-out branch as the fire's, if it is unprotected and the fire has none that exists.
    pub fn note_branch(&self) -> anyhow::Result<()> {
        let Some(fire) = &self.fire else { return Ok(()) };
        let Some(branch) = self.layout.branch()? else { return Ok(()) };
        if fire.branch.as_ref() == Some(&branch) || fire.base.name == branch {
            return Ok(());
        }
        let repo = self.repo()?;
        let is_taken =
            fire.branch.as_ref().map_or(Ok(None), |noted| local_tip(repo, noted))?.is_some();
        let remote_default = repo.remote_default(None)?;
        if !is_taken && !self.policy.protects(&branch, || remote_default) {
            self.store.update_fire(&self.layout, |fire| fire.branch = Some(branch))?;
        }
        Ok(())
    }

    /// Whether the fire's branch has been merged, rebased or squashed into its base, here or on a remote.
    pub fn has_landed(&self) -> anyhow::Result<bool> {
        let Some(fire) = &self.fire else { return Ok(false) };
        let Some(branch) = fire.branch.as_ref().filter(|branch| **branch != fire.base.name) else {
            return Ok(false);
        };
        let repo = self.repo()?;
        let tip = match local_tip(repo, branch)? {
            None => repo.last_tip(branch)?,
            tip => tip,
        };
        let Some(tip) = tip else { return Ok(false) };
        if !self.has_own_work(fire, tip)? {
            return Ok(false);
        }
        let remote = remote_tips(repo, &fire.base.name)?.into_iter().map(|(_, tip)| tip);
        // A base given as `origin/main` may be merged into here first.
        let name = &fire.base.name;
        let followed = repo
            .remotes()
            .iter()
            .find_map(|remote| name.strip_prefix(remote.as_str())?.strip_prefix('/'));
        let local = followed.filter(|local| local != branch).unwrap_or(name);
        for base in remote.chain(local_tip(repo, local)?) {
            if holds_work_of(repo, base, tip)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Disarms a fire whose branch was merged and deleted.
    pub fn retire_if_landed(&mut self) -> anyhow::Result<()> {
        let Some(branch) = self.fire.as_ref().and_then(|fire| fire.branch.as_ref()) else {
            return Ok(());
        };
        let is_there = self.layout.branch()?.as_ref() == Some(branch)
            || local_tip(self.repo()?, branch)?.is_some();
        if is_there || !self.has_landed()? {
            return Ok(());
        }
        // Where the state is read-only the fire is over all the same, and a later call removes it.
        if self.store.remove_fire(&self.layout).is_ok() {
            self.store.log(&LogEntry::outcome("scope-disarm", self.issue(), "merged"));
            self.issue()
                .map_or(Ok(()), |issue| Progress::reach(&self.store, issue, Stage::Done))?;
        }
        self.policy = crate::config::load(
            crate::config::project_source(&self.layout.root)?.as_ref(),
            Some(&self.store),
        )?;
        self.fire = None;
        Ok(())
    }

    /// A branch that has only followed its base is in that base, yet nothing has landed.
    fn has_own_work(&self, fire: &Fire, tip: Oid) -> anyhow::Result<bool> {
        let repo = self.repo()?;
        let fork = kept(repo, fire.base.commit.as_ref())?
            .map_or(Ok(None), |base| repo.merge_base(base, tip))?;
        let changed = repo.changes_under(fork, Some(tip), &RepoPath::default())?;
        Ok(changed.iter().any(|delta| fire.scope.holds(&delta.path.to_str(), self.case)))
    }
}

fn holds_work_of(repo: &Repo, base: Oid, tip: Oid) -> anyhow::Result<bool> {
    let fork = repo.merge_base(base, tip)?;
    if fork == Some(tip) || fork.is_none_or(|fork| fork == base) {
        return Ok(fork == Some(tip));
    }
    let work = repo.changes_under(fork, Some(tip), &RepoPath::default())?;
    let holds = |commit: Oid, deltas: &[Delta]| -> anyhow::Result<bool> {
        for delta in deltas {
            if repo.entry_at(commit, &delta.path)? != delta.new {
                return Ok(false);
            }
        }
        Ok(!deltas.is_empty())
    };
    for commit in repo.commits(&[base], &[tip])?.iter().rev().take(MAX_SQUASH_CANDIDATES) {
        if holds(commit.id, &work)? {
            return Ok(true);
        }
    }
    // The base changed the same files before the squash. A git too old to tell leaves the fire armed.
    let base_tree = repo.tree_of(base)?;
    Ok(!work.is_empty() && repo.merged_tree(base, tip).is_ok_and(|merged| merged == base_tree))
}
