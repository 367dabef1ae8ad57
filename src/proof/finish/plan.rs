//! What a `finish` is going to do, and the reasons not to start.

use std::collections::HashSet;

use anyhow::{Context, anyhow, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::super::review::ReviewStanding;
use crate::check;
use crate::check::Basis;
use crate::diff::Target;
use crate::fire::{Workspace, baseline};
use crate::git::{Layout, Oid, Repo};
use crate::model::text::listed;
use crate::model::{Cause, Refusal, RepoPath, text};
use crate::store::Fire;

/// How the branch comes to hold its base.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    UpToDate,
    Rebase,
    /// For a branch that is pushed, or that holds a merge.
    Merge,
}

/// Where the result goes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Destination {
    /// To the branch's namesake there.
    Remote { remote: String },
    /// To a local branch, which was at `tip`.
    Base { branch: String, tip: Option<Oid> },
}

pub(super) struct Plan {
    pub(super) branch: String,
    pub(super) head: Oid,
    /// The name of `onto`: `main` or `origin/main`.
    pub(super) base: String,
    pub(super) onto: Oid,
    pub(super) method: Method,
    pub(super) destination: Destination,
    pub(super) notes: Vec<String>,
}

impl Plan {
    pub(super) fn make(
        workspace: &Workspace,
        fire: &Fire,
        options: Options,
    ) -> anyhow::Result<Self> {
        let repo = workspace.repo()?;
        let (base_remote, base_branch) = split_base(repo, &fire.base.name)?;
        let (branch, head) = own_branch(workspace, fire, &base_branch)?;
        check_ready(workspace, &base_branch, options)?;
        let local = repo.branch_tip(&base_branch)?;
        let destination = match options.merge {
            true if local.is_none() && base_remote.is_none() => {
                bail!(
                    "the base {base_branch} is no branch, so nothing can be merged into it: a \
                     person arms again with --base"
                )
            }
            true => Destination::Base { branch: base_branch.clone(), tip: local },
            false => Destination::Remote {
                remote: repo
                    .push_remote(&branch)?
                    .context("there is no remote to push to: add one, or use --merge")?,
            },
        };

        let mut notes = Vec::new();
        let mut fetched = None;
        if let Some(remote) = &base_remote {
            // Fires that fetch together would fail on the lock of the same ref.
            let _turn = (!options.dry_run).then(|| workspace.store.lock("fetch")).transpose()?;
            if !options.dry_run && repo.fetch_branch(remote, &base_branch).is_err() {
                notes.push(format!(
                    "{remote} did not give {base_branch}, so its last fetched commit stands for \
                     it."
                ));
            }
            fetched = repo
                .fetched_tip(remote, &base_branch)?
                .map(|tip| (format!("{remote}/{base_branch}"), tip));
        }
        let at_arming =
            fire.base.commit.as_deref().map_or(Ok(None), |commit| repo.resolve(commit))?;
        let (base, onto) = match (fetched, if options.merge { local } else { at_arming.or(local) })
        {
            // A merge is for the local base, which is brought up to date only if it is plainly
            // behind.
            (Some((_, fetched)), Some(local))
                if options.merge && (fetched == local || !repo.is_ancestor(local, fetched)?) =>
            {
                (base_branch, local)
            }
            // A push is for the remote's base, unless the branch already stands on commits that
            // this lacks.
            (Some((_, fetched)), Some(start))
                if fetched != start
                    && repo.is_ancestor(fetched, start)?
                    && repo.is_ancestor(start, head)? =>
            {
                (base_branch, start)
            }
            (Some(fetched), _) => fetched,
            (None, _) => {
                let tip = local.or(repo.resolve(&base_branch)?);
                let tip = tip.with_context(|| {
                    format!("the base {base_branch} is gone: a person arms again with --base")
                })?;
                (base_branch, tip)
            }
        };
        Ok(Self {
            method: method(repo, head, onto, &base)?,
            branch,
            head,
            base,
            onto,
            destination,
            notes,
        })
    }

    /// Fails if checking `result` out, here or where the base is, would overwrite something
    /// uncommitted.
    pub(super) fn check_room_for(&self, workspace: &Workspace, result: Oid) -> anyhow::Result<()> {
        let repo = workspace.repo()?;
        check_room(repo, &workspace.layout, Some(self.head), result)?;
        if let Destination::Base { branch, tip } = &self.destination
            && let Some(checkout) = workspace.layout.checkout_of(branch)?
        {
            check_room(repo, &checkout, *tip, result)?;
        }
        Ok(())
    }

    /// Fails if someone has committed or switched branches while the gates ran.
    pub(super) fn check_unmoved(&self, repo: &Repo, result: Oid) -> anyhow::Result<()> {
        if repo.head()? != Some(result) || repo.branch_tip(&self.branch)? != Some(self.head) {
            bail!("HEAD moved while the gates ran: run `firegate finish` again");
        }
        match &self.destination {
            Destination::Base { branch, tip } if repo.branch_tip(branch)? != *tip => {
                bail!("{branch} moved while the gates ran: run `firegate finish --merge` again")
            }
            Destination::Base { branch, tip } => match repo.layout().checkout_of(branch)? {
                Some(checkout) => check_room(repo, &checkout, *tip, result),
                None => Ok(()),
            },
            Destination::Remote { .. } => Ok(()),
        }
    }
}

/// The remote that has the base, if one does, and the base's name there and here.
fn split_base(repo: &Repo, name: &str) -> anyhow::Result<(Option<String>, String)> {
    let name = ["refs/heads/", "refs/remotes/"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name);
    let remotes = repo.remotes();
    if let Some((remote, branch)) = name.split_once('/')
        && remotes.iter().any(|known| known == remote)
        && repo.branch_tip(name)?.is_none()
    {
        return Ok((Some(remote.to_owned()), branch.to_owned()));
    }
    for remote in repo.config(&format!("branch.{name}.remote"))?.into_iter().chain(remotes) {
        if repo.fetched_tip(&remote, name)?.is_some() {
            return Ok((Some(remote), name.to_owned()));
        }
    }
    Ok((None, name.to_owned()))
}

fn own_branch(workspace: &Workspace, fire: &Fire, base: &str) -> anyhow::Result<(String, Oid)> {
    let repo = workspace.repo()?;
    if fire.read_only {
        bail!("{} is read-only, so it has nothing to land: run `firegate done`", fire.issue);
    }
    if let Some(operation) = workspace.layout.unfinished_operation() {
        bail!("a `git {operation}` is under way here: complete or abort it first");
    }
    let branch = workspace
        .layout
        .branch()?
        .context("HEAD is detached: `git switch` to the fire's branch")?;
    let remote_default = repo.remote_default(None)?;
    if branch == base || workspace.policy().protects(&branch, || remote_default) {
        bail!(
            "{branch} is the base or a protected branch: give the work its own with `git switch \
             -c NAME`"
        );
    }
    let head = repo
        .head()?
        .with_context(|| format!("{branch} has no commit: do the work and commit it first"))?;
    Ok((branch, head))
}

fn check_ready(workspace: &Workspace, base: &str, options: Options) -> anyhow::Result<()> {
    workspace.policy().require_trusted("gate")?;
    let mut persons = baseline::persons_changes(workspace)?.clone();
    let dirty = workspace.repo()?.status()?;
    if !dirty.is_empty() {
        let verified = check::verify(&Basis::of(workspace), Target::WorkTree)?;
        persons.extend(verified.persons.into_iter().map(|file| file.path));
        for changed_by_fire in verified.files {
            persons.remove(&changed_by_fire.path);
        }
    }
    let dirty =
        dirty.into_iter().map(|file| file.path).chain(workspace.repo()?.edited_submodules()?);
    let uncommitted: Vec<_> = dirty.filter(|path| !persons.contains(path)).collect();
    if !uncommitted.is_empty() {
        bail!("there are uncommitted changes: commit or undo {}", listed(uncommitted));
    }
    // A pushed branch is reviewed in its pull request. A merge has no later chance.
    if options.merge
        && let Some(gap) = ReviewStanding::of(workspace, workspace.repo()?.work_tree_id()?)?.gap()
        && !has_nothing_new(workspace, base)?
    {
        return Err(Refusal::error(Cause::ReviewNeeded, gap));
    }
    Ok(())
}

fn has_nothing_new(workspace: &Workspace, base: &str) -> anyhow::Result<bool> {
    let repo = workspace.repo()?;
    repo.head()?
        .zip(repo.branch_tip(base)?)
        .map_or(Ok(false), |(head, tip)| repo.is_ancestor(head, tip))
}

fn method(repo: &Repo, head: Oid, onto: Oid, base: &str) -> anyhow::Result<Method> {
    match repo.merge_base(head, onto)? {
        Some(fork) if fork == onto => return Ok(Method::UpToDate),
        Some(_) => {}
        None if repo.shallow_commits()?.is_empty() => {
            bail!("the branch shares no history with {base}")
        }
        None => bail!(
            "this clone is too shallow to hold the merge base with {base}: run `git fetch \
             --unshallow`"
        ),
    }
    // Replaying would drop a merge, and with it whatever its author resolved by hand.
    let has_merge = repo.commits(&[head], &[onto])?.iter().any(|commit| commit.parents.len() > 1);
    let is_pushed = repo.rebase_rewrites_published(&onto.to_string(), &head.to_string())?;
    Ok(if has_merge || is_pushed { Method::Merge } else { Method::Rebase })
}

fn check_room(repo: &Repo, checkout: &Layout, from: Option<Oid>, to: Oid) -> anyhow::Result<()> {
    let deltas = repo.changes_under(from, Some(to), &RepoPath::default())?;
    if deltas.is_empty() {
        return Ok(());
    }
    let dirty: HashSet<_> = checkout.status()?.into_iter().map(|file| file.path).collect();
    // An ignored file is in no status.
    let is_taken = |path: &RepoPath, is_new: bool| {
        dirty.contains(path) || is_new && checkout.mode_on_disk(path).is_some()
    };
    let taken: Vec<_> =
        deltas.iter().filter(|delta| is_taken(&delta.path, delta.old.is_none())).collect();
    if taken.is_empty() {
        return Ok(());
    }
    let root = checkout.root.to_string_lossy();
    let paths = listed(taken.iter().map(|delta| &delta.path));
    Err(anyhow!(
        "this would overwrite uncommitted changes in {}: a person commits or stashes {paths}",
        text::plain(&root)
    ))
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Fast-forward the base, and push nothing.
    pub merge: bool,
    pub dry_run: bool,
}
