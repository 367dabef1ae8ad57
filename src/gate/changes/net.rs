//! The net change from the base to a target: which paths changed, from what to what, and whose change it is.

use std::collections::BTreeMap;

use anyhow::Context;

use super::Target;
use super::base::{Base, Fork};
use super::baseline::kept;
use super::earlier::{DirtyAtArming, DirtyFile};
use crate::gate::Workspace;
use crate::git::{Delta, Dirty, Disk, FileVersion, Oid, Repo};
use crate::model::RepoPath;

/// Every version of a path that differs somewhere. One that the target does not look at repeats the last.
#[derive(Debug, Clone, Copy)]
pub(super) struct Versions {
    /// The version from before the fire's commits.
    pub(super) base: Option<FileVersion>,
    pub(super) head: Option<FileVersion>,
    pub(super) index: Option<FileVersion>,
    pub(super) disk: Disk,
    /// `base` is the version at arming, which earlier commits on the branch made.
    pub(super) is_from_start: bool,
}

/// A change that the fire answers for.
pub(super) struct Change<'a> {
    pub(super) path: &'a RepoPath,
    pub(super) versions: Versions,
    pub(super) old: Option<FileVersion>,
    pub(super) new: Disk,
    /// A person had changed the file before arming.
    pub(super) earlier: Option<&'a DirtyFile>,
}

pub(super) struct ChangeSet {
    pub(super) target: Target,
    pub(super) head: Option<Oid>,
    /// What a merge in progress brings in.
    pub(super) merging: Vec<Oid>,
    pub(super) fork: Fork,
    pub(super) start: Option<Oid>,
    pub(super) paths: BTreeMap<RepoPath, Versions>,
    earlier: DirtyAtArming,
}

impl Versions {
    fn committed(base: Option<FileVersion>, head: Option<FileVersion>) -> Self {
        Self { base, head, index: head, disk: Disk::Known(head), is_from_start: false }
    }
}

impl ChangeSet {
    /// `base` is asked for while `git status` runs.
    pub(super) fn gather(
        workspace: &Workspace,
        target: Target,
        base: impl FnOnce() -> anyhow::Result<Base>,
    ) -> anyhow::Result<(Self, Base)> {
        let is_on_disk = matches!(target, Target::WorkTree | Target::SinceArming);
        let is_staged = matches!(target, Target::Staged | Target::NewCommit);
        let status = is_on_disk.then(|| workspace.layout.start_status()).transpose()?;
        let (repo, base) = (workspace.repo()?, base()?);
        let head = match &target {
            Target::Commit(rev) | Target::Pushed(rev) => {
                Some(super::base::resolve(repo, rev)?.with_context(|| {
                    format!("{rev:?} is no commit in this clone: check the name, or `git fetch` it")
                })?)
            }
            _ => repo.head()?,
        };
        let merging = if is_on_disk || is_staged { repo.merge_heads()? } else { Vec::new() };
        let start = kept(repo, workspace.fire.as_ref().and_then(|fire| fire.start.as_ref()))?;
        // These two judge only what is new, which takes no merge base.
        let is_new_work = matches!(target, Target::NewCommit | Target::SinceArming);
        let heads: Vec<_> = head.iter().chain(&merging).copied().collect();
        let fork = base.fork(repo, &heads, start.filter(|_| is_new_work))?;

        let head_tree = head.map(|head| repo.tree_of(head)).transpose()?;
        let committed = repo.diff_trees(fork.tree, head_tree)?.into_iter();
        let paths = committed
            .map(|delta| (delta.path, Versions::committed(delta.old, delta.new)))
            .collect();
        let mut set = Self {
            target,
            head,
            merging,
            fork,
            start,
            paths,
            earlier: DirtyAtArming::of(workspace)?,
        };
        let branch_work =
            if is_new_work { set.work_before_arming(repo, &base)? } else { Vec::new() };
        if let Some(status) = status {
            set.overlay(status.finish()?);
        } else if is_staged {
            let staged = repo.diff_index(head_tree)?.into_iter();
            set.overlay(staged.map(|to| Dirty {
                path: to.path,
                head: to.old,
                index: to.new,
                disk: Disk::Known(to.new),
            }));
        }
        for Delta { path, old: forked, new: at_start } in branch_work {
            set.count_from_start(&path, forked, at_start);
        }
        if set.target == Target::SinceArming {
            set.add_discarded(repo)?;
        }
        Ok((set, base))
    }

    fn overlay(&mut self, dirty: impl IntoIterator<Item = Dirty>) {
        for Dirty { path, head, index, disk } in dirty {
            let versions = self.paths.entry(path).or_insert(Versions::committed(head, head));
            (versions.index, versions.disk) = (index, disk);
        }
    }

    /// What the branch had changed by the time of arming.
    fn work_before_arming(&self, repo: &Repo, base: &Base) -> anyhow::Result<Vec<Delta>> {
        let Some(start) = self.start.filter(|start| !self.fork.commits.contains(start)) else {
            return Ok(Vec::new());
        };
        let forked = match self.head == Some(start) && self.merging.is_empty() {
            true => self.fork.commits.first().copied(),
            false => base.merge_bases(repo, &[start])?.first().copied(),
        };
        repo.changes_under(forked.or(Some(start)), Some(start), &RepoPath::default())
    }

    /// Makes a path's version at arming the one to compare with and go back to, unless the path has been
    /// put back as the base has it.
    fn count_from_start(
        &mut self,
        path: &RepoPath,
        forked: Option<FileVersion>,
        at_start: Option<FileVersion>,
    ) {
        let Some(versions) = self.paths.get_mut(path) else { return };
        let is_put_back =
            versions.index == versions.base && versions.disk == Disk::Known(versions.base);
        if !is_put_back && (versions.base == forked || versions.head == at_start) {
            (versions.base, versions.is_from_start) = (at_start, true);
        } else if !is_put_back
            && versions.head != versions.base
            && versions.disk == Disk::Known(versions.head)
        {
            // The base has changed it too, and a merge or a rebase has combined the two.
            versions.base = versions.head;
        }
    }

    /// Adds the paths that are clean only because a person's change to them is gone.
    fn add_discarded(&mut self, repo: &Repo) -> anyhow::Result<()> {
        if self.earlier.is_empty() || repo.resolve("refs/stash")? != self.earlier.stash {
            return Ok(());
        }
        for (path, file) in self.earlier.iter() {
            if !self.paths.contains_key(&path)
                && !file.is_intact(repo, &path)?
                && repo.is_on_disk(&path, file.head)?
                && self.head.map_or(Ok(None), |head| repo.entry_at(head, &path))? == file.head
            {
                self.paths.insert(path, Versions::committed(file.head, file.head));
            }
        }
        Ok(())
    }

    /// The changes to judge, by path.
    pub(super) fn changes(&self, repo: &Repo) -> anyhow::Result<Vec<Change<'_>>> {
        let mut changes = Vec::with_capacity(self.paths.len());
        for (path, versions) in &self.paths {
            // Once the base has a person's change, it is no longer theirs alone.
            let earlier = self.earlier.get(path).filter(|earlier| !earlier.holds(versions.base));
            let stored = |new| (new != versions.base).then_some((versions.base, Disk::Known(new)));
            let sides = match self.target {
                Target::Head | Target::Commit(_) | Target::Pushed(_) => stored(versions.head),
                Target::Staged | Target::NewCommit => stored(versions.index),
                Target::WorkTree | Target::SinceArming => {
                    self.newest_change(repo, path, versions, earlier)?
                }
            };
            changes.extend(sides.map(|(old, new)| Change {
                path,
                versions: *versions,
                old,
                new,
                earlier,
            }));
        }
        Ok(changes)
    }

    /// The change on disk, else one that only the index or a commit still holds.
    fn newest_change(
        &self,
        repo: &Repo,
        path: &RepoPath,
        versions: &Versions,
        earlier: Option<&DirtyFile>,
    ) -> anyhow::Result<Option<(Option<FileVersion>, Disk)>> {
        let Versions { base, head, index, disk, .. } = *versions;
        let is_since_arming = self.target == Target::SinceArming;
        let is_as_base = match disk {
            Disk::Known(entry) => entry == base,
            Disk::Unhashed(mode) => {
                index != base
                    && base.is_some_and(|base| base.mode == mode)
                    && Some(repo.entry_on_disk(path, mode)?) == base
            }
        };
        let is_persons = match earlier {
            // Newer commits from the base under a person's change alter it through no doing of the fire's.
            Some(earlier) => {
                earlier.is_intact(repo, path)?
                    || is_since_arming && head == base && head != earlier.head
            }
            None => false,
        };
        if let Some(earlier) = earlier.filter(|_| !is_persons && (is_since_arming || !is_as_base)) {
            let old =
                if earlier.is_saved(repo) || !earlier.existed() { earlier.disk } else { base };
            return Ok(Some((old, disk)));
        }
        let is_staged =
            index != head && index != base && !earlier.is_some_and(|earlier| earlier.holds(index));
        let is_committed =
            head != base && self.merging.is_empty() && (is_persons || is_since_arming);
        Ok(match () {
            () if !is_persons && !is_as_base => Some((base, disk)),
            () if is_staged => Some((base, Disk::Known(index))),
            () if is_committed => Some((base, Disk::Known(head))),
            () => None,
        })
    }
}
