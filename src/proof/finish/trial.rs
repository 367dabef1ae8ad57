//! The steps of a `finish` that change something, and the record from which they are completed or
//! undone.

use anyhow::{Context, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::{Destination, Method, Plan};
use crate::fire::{Workspace, lifecycle};
use crate::git::{FileVersion, Mode, Oid, Repo};
use crate::model::{RepoPath, text};
use crate::store::{Ending, Record};

/// A `finish` that has begun and not ended. It is saved before each step, so a kill leaves it
/// behind.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    branch: String,
    /// Where the branch is until the result is published.
    head: Oid,
    /// The commit to publish. Until git has made a merge, it is a stand-in with the same tree.
    pub(super) result: Oid,
    destination: Destination,
    /// The gates have passed, and the result may have reached its destination.
    is_publishing: bool,
}

impl Record for Trial {
    const NAME: &'static str = "finish";
    const REPAIR: &'static str =
        "a person switches back to the fire's branch and deletes that file";
}

impl Trial {
    pub(super) fn begin(workspace: &Workspace, plan: &Plan, result: Oid) -> anyhow::Result<Self> {
        let branch = plan.branch.clone();
        let destination = plan.destination.clone();
        let trial = Self { branch, head: plan.head, result, destination, is_publishing: false };
        workspace.tree_records().save(&trial).map(|()| trial)
    }

    /// Puts the result in the work tree, and leaves the branch where it is.
    pub(super) fn check_out(&mut self, workspace: &Workspace, plan: &Plan) -> anyhow::Result<()> {
        let repo = workspace.repo()?;
        if plan.method == Method::UpToDate {
            return Ok(());
        }
        // A step of its own, so that files are only ever half swapped while `HEAD` is detached.
        repo.detach(self.head)?;
        if plan.method == Method::Rebase {
            repo.check_out_detached(self.result)?;
            return follow_submodules(repo, self.result, Some(self.head));
        }
        repo.merge(plan.onto, &format!("Merge branch '{}' into {}", plan.base, plan.branch))?;
        let merge = repo.head()?.context("the merge left no commit")?;
        if repo.tree_of(merge)? != repo.tree_of(self.result)? {
            bail!(
                "a hook changed the merge, so it was not the one that was checked: run `firegate \
                 finish` again"
            );
        }
        self.result = merge;
        follow_submodules(repo, self.result, Some(self.head))
    }

    pub(super) fn publish(&mut self, workspace: &Workspace) -> anyhow::Result<()> {
        self.is_publishing = true;
        workspace.tree_records().save(self)?;
        match &self.destination {
            Destination::Remote { remote } => {
                workspace.repo()?.push_commit(self.result, remote, &self.branch)
            }
            Destination::Base { branch, .. } => workspace.repo()?.fast_forward(branch, self.result),
        }
    }

    /// Moves the branch to the published result.
    pub(super) fn complete(self, workspace: &Workspace) -> anyhow::Result<()> {
        let repo = workspace.repo()?;
        if workspace.layout.branch()?.is_none() {
            self.adopt(repo, repo.head()?.unwrap_or(self.result))?;
        }
        arrive(workspace, repo, &self.branch, &self.destination)?;
        workspace.tree_records().remove::<Self>().map(drop)
    }

    /// Completes a trial whose result was published, and undoes any other. Only versions of files
    /// that the trial itself wrote are replaced, so whatever was edited since stays.
    pub(super) fn recover(self, workspace: &Workspace) -> anyhow::Result<()> {
        let repo = workspace.repo()?;
        if self.is_publishing && self.has_arrived(repo)? {
            return self.complete(workspace);
        }
        if self.is_publishing
            && let Destination::Base { branch, tip } = &self.destination
            && repo.branch_tip(branch)? == *tip
            && let Some(checkout) = workspace.layout.checkout_of(branch)?
        {
            take_back(&Repo::open(&checkout)?, self.result, *tip)?;
        }
        if workspace.layout.branch()?.is_none() {
            self.return_to_branch(repo)?;
        }
        workspace.tree_records().remove::<Self>().map(drop)
    }

    fn has_arrived(&self, repo: &Repo) -> anyhow::Result<bool> {
        let tip = match &self.destination {
            Destination::Base { branch, .. } => repo.branch_tip(branch)?,
            Destination::Remote { remote } => {
                // A push can get through and still be cut off before it is noted here. The fetch
                // fails where the remote has no such branch.
                let _ = repo.fetch_branch(remote, &self.branch);
                repo.fetched_tip(remote, &self.branch)?
            }
        };
        tip.map_or(Ok(false), |tip| repo.is_ancestor(self.result, tip))
    }

    fn return_to_branch(&self, repo: &Repo) -> anyhow::Result<()> {
        let now = repo.head()?.unwrap_or(self.head);
        // A merge that git made just before the kill has the stand-in's tree and parents.
        let is_ours = now == self.head || now == self.result || self.is_same_merge(repo, now)?;
        if !is_ours {
            return self.adopt(repo, now);
        }
        if !repo.merge_heads()?.is_empty() {
            repo.forget_merge()?;
        }
        take_back(repo, self.result, Some(self.head))?;
        repo.attach(&self.branch)?;
        // The hook heard of the checkout, so it hears of the way back. Its answer changes nothing.
        let _ = repo.run_hook("post-checkout", &[&now.to_string(), &self.head.to_string(), "1"]);
        Ok(())
    }

    fn is_same_merge(&self, repo: &Repo, commit: Oid) -> anyhow::Result<bool> {
        let parents = |commit: Oid| {
            [1, 2].map(|number| repo.resolve(&format!("{commit}^{number}")).ok().flatten())
        };
        Ok(repo.tree_of(commit)? == repo.tree_of(self.result)?
            && parents(commit) == parents(self.result))
    }

    /// Makes the detached `HEAD` the branch. It is the result, or someone has committed on top of
    /// the trial.
    fn adopt(&self, repo: &Repo, now: Oid) -> anyhow::Result<()> {
        let is_continued =
            repo.is_ancestor(self.result, now)? || repo.is_ancestor(self.head, now)?;
        match repo.branch_tip(&self.branch)? {
            Some(tip) if tip == now => {}
            Some(tip) if tip == self.head && is_continued => {
                repo.move_branch(&self.branch, tip, now)?
            }
            _ => {
                let branch = text::shell_word(&self.branch);
                bail!(
                    "HEAD has moved since a `firegate finish` was cut short: run `git switch \
                     {branch}` and finish again"
                )
            }
        }
        repo.attach(&self.branch)
    }
}

/// Undoes a checkout of `result` over `original`, however far it got.
fn take_back(repo: &Repo, result: Oid, original: Option<Oid>) -> anyhow::Result<()> {
    let deltas = repo.changes_under(Some(result), original, &RepoPath::default())?;
    repo.replace_files(&deltas)?;
    repo.replace_staged(&deltas)?;
    // A submodule that cannot go back shows as changed, and must not keep the branch detached.
    follow_submodules(repo, result, original).ok();
    Ok(())
}

/// A checkout leaves submodules where they were, and the gates would run on their old commits.
fn follow_submodules(repo: &Repo, result: Oid, original: Option<Oid>) -> anyhow::Result<()> {
    let deltas = repo.changes_under(original, Some(result), &RepoPath::default())?.into_iter();
    let is_submodule = |version: Option<FileVersion>| {
        version.is_some_and(|version| version.mode == Mode::Submodule)
    };
    let moved: Vec<_> = deltas
        .filter(|delta| is_submodule(delta.old) && is_submodule(delta.new))
        .map(|delta| delta.path)
        .collect();
    repo.update_submodules(&moved)
        .context("the base has moved a submodule, and it cannot be checked out")
}

/// Notes that the work has reached its destination.
fn arrive(
    workspace: &Workspace,
    repo: &Repo,
    branch: &str,
    destination: &Destination,
) -> anyhow::Result<()> {
    match (destination, workspace.issue()) {
        (Destination::Base { .. }, _) => lifecycle::end(workspace, Ending::Merged),
        (Destination::Remote { remote }, issue) => {
            // The push has got through, and other fires may hold the lock on git's config.
            repo.set_upstream(branch, remote).ok();
            issue.map_or(Ok(()), |issue| lifecycle::hand_over(&workspace.store, issue, branch))
        }
    }
}
