//! Closing a run. Each step is tried whatever became of the others, and none needs a readable
//! record.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Lock, Salvaged, issue_here};
use crate::diff::default_base;
use crate::fire::{Progress, Stage, Workspace, lifecycle};
use crate::git::{Layout, worktrees};
use crate::model::{IssueId, RepoPath, named_enum, text};
use crate::policy::settings::TrackerKind;
use crate::store::ActiveRun;
use crate::tracker::mentions;
use crate::webhook::{Event, EventKind};
use crate::{os, setup, tracker};

pub struct Request {
    pub issue: Option<IssueId>,
    pub failed: bool,
    pub reason: Option<String>,
    pub remove_worktree: bool,
}

/// What `cleanup` released, and what it could not.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cleaned {
    /// `cleaned`, or `partial` if something could not be released.
    pub kind: CleanedKind,
    /// Null if none was named and none is running here.
    pub issue: Option<IssueId>,
    pub released: Vec<String>,
    /// Each with its cause.
    pub unreleased: Vec<String>,
    /// The issue's fire had ended, and is disarmed now.
    pub disarmed: bool,
    /// The issue's fire has not ended.
    pub still_armed: bool,
    /// The issue was marked as failed.
    pub failed: bool,
    pub warnings: Vec<String>,
}

named_enum! {
    #[derive(Default)]
    pub enum CleanedKind {
        #[default]
        Cleaned,
        Partial,
    }
}

impl Cleaned {
    fn note(&mut self, what: &str, was_there: anyhow::Result<bool>) {
        match was_there {
            Ok(was_there) => self.released.extend(was_there.then(|| what.to_owned())),
            Err(error) => self.unreleased.push(format!("{what}: {error:#}")),
        }
    }
}

impl Salvaged {
    pub fn cleanup(&self, request: Request) -> Cleaned {
        let issue = request.issue.clone().or_else(|| issue_here(&self.workspace));
        let warnings =
            [&self.config_fault, &self.fire_fault].into_iter().flatten().cloned().collect();
        let mut cleaned = Cleaned { issue: issue.clone(), warnings, ..Cleaned::default() };
        match issue {
            Some(issue) => self.release(&issue, request, &mut cleaned),
            None if request.failed || request.remove_worktree => {
                cleaned.unreleased.push("no issue is running in this work tree: name one".into());
            }
            None => cleaned.note(
                "the claim on the work tree",
                self.drop_active_run(&self.workspace.layout, None),
            ),
        }
        Cleaned {
            kind: if cleaned.unreleased.is_empty() {
                CleanedKind::Cleaned
            } else {
                CleanedKind::Partial
            },
            ..cleaned
        }
    }

    fn release(&self, issue: &IssueId, request: Request, cleaned: &mut Cleaned) {
        let Workspace { store, layout, .. } = &self.workspace;
        let lock = store.issue(issue).load::<Lock>().ok().flatten();
        // The labels go while the lock is held, so that they cannot be the next run's.
        match self.remove_labels(issue, lock.map(|lock| lock.tracker)) {
            Ok(labels) => cleaned.released.extend(labels),
            Err(error) => {
                cleaned.note(&self.workspace.policy().settings.labels.in_flight, Err(error))
            }
        }
        let trees = layout.worktrees().unwrap_or_else(|_| vec![layout.clone()]);
        for tree in &trees {
            cleaned.note("the claim on the work tree", self.drop_active_run(tree, Some(issue)));
        }
        let armed = trees.iter().filter(|tree| {
            store.fire(tree).is_ok_and(|fire| fire.is_some_and(|fire| fire.issue == *issue))
        });
        let armed: Vec<_> = armed.cloned().collect();
        for tree in &armed {
            let disarmed = lifecycle::disarm_if_ended(&Salvaged::open(tree.clone()).workspace);
            cleaned.disarmed |= matches!(disarmed, Ok(true));
            cleaned.still_armed |= matches!(disarmed, Ok(false));
            cleaned.note("the fire", disarmed);
        }
        if request.failed {
            let why = format!("the run was given up. {}", request.reason.as_deref().unwrap_or(""));
            self.workspace.raise(Event::new(EventKind::Red, Some(issue), why.trim_end()));
        }
        let recorded = match request.failed {
            true => lifecycle::fail(store, issue, request.reason),
            false => lifecycle::close_run(store, issue, cleaned.still_armed),
        };
        cleaned.failed = request.failed && recorded.is_ok();
        cleaned.note("the issue's state", recorded.map(|()| false));
        cleaned.note("the lock", store.issue(issue).remove::<Lock>());
        if request.remove_worktree {
            let named = trees.iter().filter(|tree| self.is_on_branch_of(tree, issue));
            for tree in if armed.is_empty() { named.cloned().collect() } else { armed }
                .iter()
                .filter(|tree| tree.is_linked())
            {
                let removed = self.remove_worktree(tree, issue).map(|()| true);
                cleaned.still_armed &= removed.is_err();
                cleaned.note(&format!("the work tree {}", tree.root.display()), removed);
            }
        }
    }

    fn remove_labels(
        &self,
        issue: &IssueId,
        used: Option<TrackerKind>,
    ) -> anyhow::Result<Vec<String>> {
        let layout = &self.workspace.layout;
        let policy = self.workspace.policy();
        if let Some(fault) =
            self.config_fault.as_ref().filter(|_| used.is_some_and(|kind| !tracker::is_local(kind)))
        {
            bail!("the tracker cannot be reached: {fault}");
        }
        let names = &policy.settings.labels;
        match tracker::open(layout, policy)?
            .remove_labels(issue, &[&names.in_flight, &names.dispatch_pending_review])
        {
            Err(error) if error.is::<tracker::NoSuchIssue>() && used.is_none() => Ok(Vec::new()),
            removed => removed,
        }
    }

    /// A claim that cannot be read goes only from the current work tree, where it blocks every
    /// write.
    fn drop_active_run(&self, tree: &Layout, issue: Option<&IssueId>) -> anyhow::Result<bool> {
        let records = self.workspace.store.tree(&tree.tree_id());
        let is_its = match records.load::<ActiveRun>() {
            Ok(claim) => claim.is_some_and(|claim| Some(&claim.issue) == issue),
            Err(_) => tree.root == self.workspace.layout.root,
        };
        if is_its { records.remove::<ActiveRun>() } else { Ok(false) }
    }

    fn is_on_branch_of(&self, tree: &Layout, issue: &IssueId) -> bool {
        let noted = Progress::load(&self.workspace.store, issue)
            .ok()
            .flatten()
            .and_then(|progress| progress.branch);
        let Ok(Some(branch)) = tree.branch() else { return false };
        let prefix = &self.workspace.policy().settings.git.branch_prefix;
        // A work tree is about to be removed, so a longer slug is taken for another issue's.
        let is_other_slug = |_: &IssueId| issue.number().is_none();
        noted.map_or_else(
            || mentions::names_branch(issue, &branch, prefix, is_other_slug),
            |noted| noted == branch,
        )
    }

    /// The branch stays.
    fn remove_worktree(&self, tree: &Layout, issue: &IssueId) -> anyhow::Result<()> {
        let there = Salvaged::open(tree.clone()).workspace;
        let repo = there.repo()?;
        let dirty = repo.status()?;
        if let Some(first) = dirty.first() {
            bail!(
                "it holds {}, such as {}: commit or remove them",
                text::counted(dirty.len(), "uncommitted change"),
                first.path
            );
        }
        let only_here = only_copies(&there)?;
        ensure!(
            only_here.is_empty(),
            "it holds ignored files that exist nowhere else: move or remove {}",
            text::listed(only_here)
        );
        let progress = Progress::load(&there.store, issue)?;
        let noted = there.fire.as_ref().map(|fire| fire.base.name.clone());
        let noted = noted.or_else(|| progress.as_ref()?.base.clone());
        let base = noted
            .or(default_base(repo, there.policy())?)
            .context("its base is unknown: set `[git] base`")?;
        let head = repo.head()?.context("it has no commit")?;
        // A pull request that was merged holds all that was pushed, though the merge may not be
        // fetched yet.
        let mut is_merged = progress.is_some_and(|progress| progress.stage() == Stage::Done)
            && repo.is_published("HEAD")?;
        for name in
            repo.remotes().iter().map(|remote| format!("{remote}/{base}")).chain([base.clone()])
        {
            if let Some(tip) = repo.resolve(&name)?.filter(|_| !is_merged) {
                let unchanged = repo.tree_of(tip)?;
                is_merged = repo.is_ancestor(head, tip)?
                    || repo.merged_tree(tip, head).is_ok_and(|tree| tree == unchanged);
            }
        }
        ensure!(
            is_merged,
            "it holds unmerged commits: land them on {base} with `firegate finish`, or fetch the \
             merge"
        );
        let main = tree.main_tree()?;
        worktrees::remove(tree)?;
        // An entry that is left over goes at the next `start`.
        let _ = main.map(|main| setup::tell_hosts_of_trees(&main, None));
        there.store.remove_fire(tree)?;
        lifecycle::close_run(&there.store, issue, false)
    }
}

/// The ignored files that cannot be made again, and that the main checkout does not have as well.
fn only_copies(tree: &Workspace) -> anyhow::Result<Vec<RepoPath>> {
    let judge = tree.judge();
    let root = &tree.layout.root;
    let mut files = Vec::new();
    for ignored in tree.layout.ignored()?.iter().filter(|path| !judge.is_rebuilt(path)) {
        for entry in os::walk(&tree.on_disk(ignored)) {
            let entry = entry?;
            let Some(path) = RepoPath::under(root, entry.path()) else { continue };
            let is_copy = |main: &Path| {
                os::digest_file(&main.join(path.as_path())).ok()
                    == os::digest_file(entry.path()).ok()
            };
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            if is_file && !judge.is_rebuilt(&path) && !tree.layout.main_root().is_some_and(is_copy)
            {
                files.push(path);
            }
        }
    }
    let firegates = setup::own_files(&tree.layout)?;
    files.retain(|path| !firegates.iter().any(|own| own.as_bytes() == path.as_bytes()));
    Ok(files)
}
