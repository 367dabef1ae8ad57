//! Putting a net change, and the commits behind it, to the engine.

use std::collections::BTreeSet;

use super::{Basis, Judged, Verified, attribution, secrets};
use crate::diff::{Change, ChangeSet, Repair, Target, Undo, base};
use crate::engine::{Judge, PERSONS_WORK, SCOPE_EXCEEDED, TreeView, changed_lines};
use crate::git::{Commit, Delta, Disk, FileVersion, Repo};
use crate::model::{Author, ChangeKind, FileChange, RepoPath};

/// Judges what differs between the base and `target`. It changes nothing.
pub fn verify(basis: &Basis, target: Target) -> anyhow::Result<Verified> {
    judge_set(basis, &basis.changes(target)?)
}

/// How many files have changed so far, and how many lines have been added and removed.
pub(super) fn spent(basis: &Basis) -> anyhow::Result<(usize, usize)> {
    let repo = basis.workspace().repo()?;
    let set = basis.changes(Target::WorkTree)?;
    let changes = set.changes(repo)?;
    let lines = repo.map_parallel(&changes, |repo, change| {
        let file = change.file(repo);
        Ok(changed_lines(&file.before()?, &file.after()?.unwrap_or_default()))
    })?;
    Ok((changes.len(), lines.iter().sum()))
}

/// The files that have been deleted so far, in commits or on disk.
pub(super) fn deleted(basis: &Basis) -> anyhow::Result<Vec<RepoPath>> {
    Ok(deletions(&basis.changes(Target::WorkTree)?.changes(basis.workspace().repo()?)?))
}

fn deletions(changes: &[Change]) -> Vec<RepoPath> {
    changes
        .iter()
        .filter(|change| change.new == Disk::Known(None))
        .map(|change| change.path.clone())
        .collect()
}

/// The tree as it stands after a change set: on disk, in the index or in a commit.
struct DiffTree<'a> {
    repo: &'a Repo,
    set: &'a ChangeSet<'a>,
    deleted: &'a [RepoPath],
}

impl TreeView for DiffTree<'_> {
    fn deleted(&self) -> &[RepoPath] {
        self.deleted
    }

    fn content(&self, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(versions) = self.set.paths.get(path) else {
            return self.set.head.map_or(Ok(None), |head| self.repo.file_at(head, path));
        };
        match versions.disk {
            Disk::Known(version) => version.map(|version| self.repo.content(version)).transpose(),
            Disk::Unhashed(mode) => self.repo.content_on_disk(path, mode).map(Some),
        }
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

fn judge_set(basis: &Basis, set: &ChangeSet) -> anyhow::Result<Verified> {
    let repo = basis.workspace().repo()?;
    let judge = &basis.judge();
    let all = set.changes(repo)?;
    let deleted = deletions(&all);
    let is_judged = |change: &&Change| match &set.target {
        Target::NewCommit => change.versions.index != change.versions.head,
        Target::Files(files) => files.contains(change.path),
        _ => true,
    };
    let changes: Vec<_> = all.iter().filter(is_judged).collect();

    repo.prefetch(
        changes
            .iter()
            .filter_map(|change| if let Disk::Known(new) = change.new { new } else { None }),
    );
    let files = repo.map_parallel(&changes, |repo, change| {
        judge_file(judge, &DiffTree { repo, set, deleted: &deleted }, change)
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
        base: basis.base()?.name.clone(),
        merge_base,
        head: set.head,
        files,
        budget,
        persons: Vec::new(),
        notes: Vec::new(),
        status: set.status.clone(),
    };
    if let Target::Commit(rev) | Target::Pushed(rev) = &set.target
        && !verified.is_clean()
        && set.head != repo.head()?
    {
        let full_ref = repo.full_ref(rev)?;
        let branch = full_ref.as_ref().and_then(|full_ref| full_ref.strip_prefix("refs/heads/"));
        for file in &mut verified.files {
            file.undo = file
                .undo
                .take()
                .zip(branch)
                .map(|(undo, branch)| Undo { branch: Some(branch.into()), ..undo });
        }
    }
    attribution::attribute(basis, set, &changes, &mut verified.files)?;
    if !matches!(set.target, Target::NewCommit | Target::Pushed(_) | Target::Files(_)) {
        add_secrets_in_commits(repo, judge, set, &changes, &mut verified)?;
    }
    if basis.fire().is_none() {
        // With no fire to say so, the command must name the commit to go back to.
        let on_files = verified.files.iter_mut().filter(|file| file.commit.is_none());
        for undo in on_files.filter_map(|file| file.undo.as_mut()) {
            undo.base = Some(verified.base.clone());
        }
    }
    let has_vanished = |file: &Judged| {
        file.kind == ChangeKind::Added
            && set.paths.get(&file.path).is_some_and(|versions| {
                matches!(versions.disk, Disk::Unhashed(_)) && versions.index.is_none()
            })
            && repo.layout().mode_on_disk(&file.path).is_none()
    };
    verified.files.retain(|file| !file.finding.verdict.stops() || !has_vanished(file));
    let is_left_alone = |file: &mut Judged| file.author == Author::Person && file.repair.is_none();
    verified.persons = verified.files.extract_if(.., is_left_alone).collect();
    Ok(verified)
}

fn judge_file(judge: &Judge, after: &DiffTree, change: &Change) -> anyhow::Result<Judged> {
    let DiffTree { repo, set, .. } = *after;
    let file = change
        .file(repo)
        .unread_if(matches!(change.new, Disk::Known(new) if is_left_to_git_hooks(repo, set, new)));
    let mut finding = judge.change(&file, after)?;
    let is_persons = change
        .earlier
        .is_some_and(|earlier| matches!(change.new, Disk::Known(new) if earlier.holds(new)));
    // Once committed, a person's change that travels with the scope passes, as it will in CI.
    let is_uncommitted = change.new != Disk::Known(change.versions.head);
    if is_persons
        && (finding.rule == SCOPE_EXCEEDED || (is_uncommitted && !finding.verdict.stops()))
    {
        finding = judge.persons_change(change.path).unwrap_or(finding);
    }
    let judged = Judged { is_persons, ..Judged::new(change.path, file.kind(), finding) };
    if !judged.finding.verdict.stops() {
        return Ok(judged);
    }
    let is_staged_secret = judged.finding.rule != SCOPE_EXCEEDED
        && judged.finding.line.is_none()
        && change.versions.index != change.versions.head
        && judge.secret(&file)?.is_some();
    Ok(judged.repaired_by(match is_staged_secret {
        // It may be the only copy, so it stays on disk.
        true => Some(Repair::unstage(change.versions.head)),
        false => Repair::plan(repo, set, change, false)?,
    }))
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
    // The hooks after a call judge only commits made here, which even a shallow clone has.
    if set.target != Target::SinceArming && new.iter().any(|commit| cut.contains(&commit.id)) {
        return Err(base::too_shallow(
            repo,
            "all of the new commits, which must be searched for secrets",
        ));
    }
    verified.budget.extend(secrets::in_messages(repo, judge, &new)?);
    let position =
        |files: &[Judged], path: &RepoPath| files.binary_search_by(|file| file.path.cmp(path));
    let holds_no_secret = |file: &Judged| {
        !file.finding.verdict.stops()
            || [SCOPE_EXCEEDED, PERSONS_WORK].contains(&file.finding.rule.as_str())
    };
    let is_net_change = |new: &[Commit]| {
        matches!(set.target, Target::Head | Target::Commit(_))
            && matches!(new, [only] if only.parents == set.fork.commits)
    };
    if is_net_change(&new) && verified.files.iter().all(holds_no_secret) {
        return Ok(());
    }
    // A version that adds no secret to the base's adds none to an earlier commit's either.
    let is_clean = |delta: &Delta| {
        is_left_to_git_hooks(repo, set, delta.new)
            || position(&verified.files, &delta.path).is_ok_and(|at| {
                changes[at].new == Disk::Known(delta.new) && holds_no_secret(&verified.files[at])
            })
    };
    for secret in secrets::search(repo, judge, &new, is_clean)? {
        let secret = secrets::with_repair(repo, secret)?;
        match position(&verified.files, &secret.path) {
            Ok(at) => verified.files[at] = secret,
            Err(at) => verified.files.insert(at, secret),
        }
    }
    Ok(())
}

/// Whether a staged or committed file is too large to read again after every call. Its lines were
/// judged on disk, and are again at the commit and the push.
fn is_left_to_git_hooks(repo: &Repo, set: &ChangeSet, version: Option<FileVersion>) -> bool {
    set.target == Target::SinceArming && version.is_some_and(|version| repo.size(version) > 1 << 20)
}
