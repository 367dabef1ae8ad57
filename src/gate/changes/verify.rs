//! Putting a net change, and the commits behind it, to the engine.

use std::collections::BTreeSet;

use super::base::Base;
use super::baseline::kept;
use super::file::File;
use super::net::{Change, ChangeSet};
use super::{Judged, Target, Undo, Verified, commits};
use crate::engine::{Judge, SCOPE_EXCEEDED, TreeView, changed_lines};
use crate::gate::Workspace;
use crate::git::{Commit, Delta, Disk, Oid, Repo};
use crate::model::{FileChange, RepoPath};

/// Judges `target` against the fire's base, or with no fire the default one. It changes nothing.
pub fn verify(workspace: &Workspace, target: Target) -> anyhow::Result<Verified> {
    let (set, base) = ChangeSet::gather(workspace, target, || Base::of(workspace, None))?;
    judge_set(workspace, &workspace.judge(), &set, &base)
}

/// As [`verify`], with a base and an engine of the caller's choosing.
pub fn verify_from(
    workspace: &Workspace,
    judge: &Judge,
    base: Base,
    target: Target,
) -> anyhow::Result<Verified> {
    let (set, base) = ChangeSet::gather(workspace, target, || Ok(base))?;
    judge_set(workspace, judge, &set, &base)
}

impl Workspace {
    /// How many files the fire has changed so far, and how many lines it has added and removed.
    pub fn spent(&self) -> anyhow::Result<(usize, usize)> {
        let (set, _) = ChangeSet::gather(self, Target::WorkTree, || Base::of(self, None))?;
        let changes = set.changes(self.repo()?)?;
        let lines = self.repo()?.map_parallel(&changes, |repo, change| {
            let file = change.file(repo);
            Ok(changed_lines(&file.before()?, &file.after()?.unwrap_or_default()))
        })?;
        Ok((changes.len(), lines.iter().sum()))
    }

    /// The files that the fire has deleted so far, in commits or on disk.
    pub fn deleted_by_fire(&self) -> anyhow::Result<Vec<RepoPath>> {
        let (set, _) = ChangeSet::gather(self, Target::WorkTree, || Base::of(self, None))?;
        Ok(deletions(&set.changes(self.repo()?)?))
    }
}

impl Change<'_> {
    fn file<'a>(&'a self, repo: &'a Repo) -> File<'a> {
        File::new(repo, self.path, self.old, self.new)
    }
}

fn deletions(changes: &[Change]) -> Vec<RepoPath> {
    changes
        .iter()
        .filter(|change| change.new == Disk::Known(None))
        .map(|change| change.path.clone())
        .collect()
}

/// The tree after a net change.
struct DiffTree<'a> {
    repo: &'a Repo,
    set: &'a ChangeSet,
    deleted: &'a [RepoPath],
}

impl TreeView for DiffTree<'_> {
    fn deleted(&self) -> &[RepoPath] {
        self.deleted
    }

    fn content(&self, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        self.set.head.map_or(Ok(None), |head| self.repo.file_at(head, path))
    }

    fn files_under(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        let committed =
            self.set.head.map_or(Ok(Vec::new()), |head| self.repo.files_at(head, dir))?;
        let mut files = BTreeSet::from_iter(committed);
        let from_dir = self
            .set
            .paths
            .range(dir..)
            .take_while(|(path, _)| path.as_bytes().starts_with(dir.as_bytes()));
        for (path, versions) in from_dir.filter(|(path, _)| path.is_within(dir)) {
            match versions.disk {
                Disk::Known(None) => files.remove(path),
                _ => files.insert(path.clone()),
            };
        }
        Ok(files.into_iter().collect())
    }
}

fn judge_set(
    workspace: &Workspace,
    judge: &Judge,
    set: &ChangeSet,
    base: &Base,
) -> anyhow::Result<Verified> {
    let repo = workspace.repo()?;
    let all = set.changes(repo)?;
    let deleted = deletions(&all);
    let is_judged = |change: &&Change| {
        set.target != Target::NewCommit || change.versions.index != change.versions.head
    };
    let changes: Vec<_> = all.iter().filter(is_judged).collect();
    let snapshot = kept(repo, workspace.fire.as_ref().and_then(|fire| fire.snapshot.as_ref()))?;
    repo.prefetch(
        changes
            .iter()
            .filter_map(|change| if let Disk::Known(new) = change.new { new } else { None }),
    );
    let files = repo.map_parallel(&changes, |repo, change| {
        judge_file(judge, &DiffTree { repo, set, deleted: &deleted }, snapshot, change)
    })?;

    // A commit that only takes changes back is never over budget.
    let sized: Vec<_> = all
        .iter()
        .filter(|_| !changes.is_empty())
        .map(|change| change.file(repo).forgetful())
        .collect();
    let budget =
        judge.budget(&sized.iter().map(|file| file as &dyn FileChange).collect::<Vec<_>>())?;
    let merge_base = set.fork.commits.first().copied();
    let mut verified = Verified {
        base: base.name.clone(),
        merge_base,
        head: set.head,
        files,
        budget,
        is_history_cut: false,
    };
    if let Target::Commit(rev) | Target::Pushed(rev) = &set.target
        && !verified.is_clean()
        && set.head != repo.head()?
    {
        let full_ref = repo.full_ref(rev)?;
        let branch = full_ref.as_ref().and_then(|full_ref| full_ref.strip_prefix("refs/heads/"));
        for file in &mut verified.files {
            file.undo = file.undo.take().zip(branch).map(|(undo, branch)| undo.on_branch(branch));
        }
    }
    if !matches!(set.target, Target::NewCommit | Target::Pushed(_)) {
        add_secrets_in_commits(repo, judge, set, &changes, &mut verified)?;
    }
    Ok(verified)
}

fn judge_file(
    judge: &Judge,
    after: &DiffTree,
    snapshot: Option<Oid>,
    change: &Change,
) -> anyhow::Result<Judged> {
    let DiffTree { repo, set, .. } = *after;
    let file = change.file(repo);
    let finding = judge.change(&file, after)?;
    let mut judged = Judged {
        path: change.path.clone(),
        kind: file.kind(),
        finding,
        commit: None,
        is_persons: false,
        undo: None,
    };
    if !judged.finding.verdict.stops() {
        return Ok(judged);
    }
    let is_secret = judged.finding.rule != SCOPE_EXCEEDED && judge.secret(&file)?.is_some();
    judged.is_persons = change
        .earlier
        .is_some_and(|earlier| matches!(change.new, Disk::Known(new) if earlier.holds(new)));
    if judged.is_persons && judged.finding.rule == SCOPE_EXCEEDED {
        judged.finding.message =
            "A person changed this before the fire, outside its scope. Leave it out of commits."
                .into();
    }
    judged.undo = match () {
        // One line is at fault, and the rest of the file's work must stay.
        () if judged.finding.line.is_some() => None,
        // It may be the only copy, so it stays on disk.
        () if is_secret => {
            (change.versions.index != change.versions.head).then(|| Undo::unstage(set.head))
        }
        () => Undo::plan(repo, set, snapshot, change)?,
    };
    Ok(judged)
}

/// `changes` are those of `verified.files`.
fn add_secrets_in_commits(
    repo: &Repo,
    judge: &Judge,
    set: &ChangeSet,
    changes: &[&Change],
    verified: &mut Verified,
) -> anyhow::Result<()> {
    let start = set.start.filter(|_| set.target == Target::SinceArming);
    // The merge bases hide the same commits as the base's tips, and spare a walk down from those.
    let hidden: Vec<_> = set.fork.commits.iter().copied().chain(start).collect();
    let new = repo.commits(set.head.as_slice(), &hidden)?;
    let cut = repo.shallow_commits()?;
    verified.is_history_cut = new.iter().any(|commit| cut.contains(&commit.id));
    let position =
        |files: &[Judged], path: &RepoPath| files.binary_search_by(|file| file.path.cmp(path));
    let holds_no_secret =
        |file: &Judged| !file.finding.verdict.stops() || file.finding.rule == SCOPE_EXCEEDED;
    let is_net_change = |new: &[Commit]| {
        matches!(set.target, Target::Head | Target::Commit(_))
            && matches!(new, [only] if only.parents == set.fork.commits)
    };
    if is_net_change(&new) && verified.files.iter().all(holds_no_secret) {
        return Ok(());
    }
    // A version that adds no secret to the base's adds none to an earlier commit's either.
    let is_clean = |delta: &Delta| {
        position(&verified.files, &delta.path).is_ok_and(|at| {
            changes[at].new == Disk::Known(delta.new) && holds_no_secret(&verified.files[at])
        })
    };
    for mut secret in commits::search(repo, judge, &new, is_clean)? {
        secret.undo = commits::uncommit(repo, &secret)?;
        match position(&verified.files, &secret.path) {
            Ok(at) => verified.files[at] = secret,
            Err(at) => verified.files.insert(at, secret),
        }
    }
    Ok(())
}
