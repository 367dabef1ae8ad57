//! The net change from the base to a target: which paths changed, from what to what, and whose
//! change it is.

use std::collections::BTreeMap;

use anyhow::Context;

use super::base::{Base, Fork};
use super::dirty_at_arming::DirtyFile;
use super::{ChangedFile, DirtyAtArming};
use crate::git::{Delta, Dirty, Disk, FileVersion, Oid, Repo};
use crate::model::RepoPath;

/// The state whose difference from the base is judged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// The checked-out commit.
    Head,
    /// Any revision.
    Commit(String),
    /// What would be committed.
    Staged,
    /// That, with unstaged and untracked files. A person's earlier changes are left out.
    WorkTree,
    /// What the commit that is being made adds to the fire's changes. Older commits are not judged
    /// again.
    NewCommit,
    /// A revision that is being pushed. Its net change is judged; the caller knows which commits
    /// are new.
    Pushed(String),
    /// All that has happened since arming: on disk, in the index and in commits.
    SinceArming,
    /// What lies on disk at these files. It asks git for no status, and does not read the index.
    Files(Vec<RepoPath>),
}

/// Every version of a path that differs somewhere. One that the target does not look at repeats the
/// last.
#[derive(Debug, Clone, Copy)]
pub struct Versions {
    /// The version from before the fire's commits.
    pub base: Option<FileVersion>,
    pub head: Option<FileVersion>,
    pub index: Option<FileVersion>,
    pub disk: Disk,
}

/// A change that the fire answers for.
pub struct Change<'a> {
    pub path: &'a RepoPath,
    pub versions: Versions,
    pub old: Option<FileVersion>,
    pub new: Disk,
    /// A person had changed the file before arming.
    pub earlier: Option<&'a DirtyFile>,
}

/// Every path that differs between the base and a target.
pub struct ChangeSet<'a> {
    pub target: Target,
    pub head: Option<Oid>,
    /// What a merge in progress brings in.
    pub merging: Vec<Oid>,
    pub fork: Fork,
    pub start: Option<Oid>,
    pub paths: BTreeMap<RepoPath, Versions>,
    /// The `git status` that it was made from, if the target needs one.
    pub status: Vec<Dirty>,
    earlier: &'a DirtyAtArming,
}

impl Target {
    /// Whether it takes a `git status` to know.
    pub fn needs_status(&self) -> bool {
        matches!(self, Self::WorkTree | Self::SinceArming)
    }
}

impl Change<'_> {
    /// The change as the engine sees it.
    pub fn file<'a>(&'a self, repo: &'a Repo) -> ChangedFile<'a> {
        ChangedFile::new(repo, self.path, self.old, self.new)
    }
}

impl Versions {
    fn committed(base: Option<FileVersion>, head: Option<FileVersion>) -> Self {
        Self { base, head, index: head, disk: Disk::Known(head) }
    }
}

impl<'a> ChangeSet<'a> {
    /// `status` waits for what is dirty, if the target needs that. `start` is the commit that was
    /// checked out at arming, and `earlier` what was uncommitted then.
    pub fn gather(
        repo: &Repo,
        base: &Base,
        target: Target,
        status: impl FnOnce() -> anyhow::Result<Vec<Dirty>>,
        start: Option<Oid>,
        earlier: &'a DirtyAtArming,
    ) -> anyhow::Result<Self> {
        let is_on_disk = target.needs_status() || matches!(target, Target::Files(_));
        let is_staged = matches!(target, Target::Staged | Target::NewCommit);
        let head = match &target {
            Target::Commit(rev) | Target::Pushed(rev) => {
                Some(super::base::resolve(repo, rev)?.with_context(|| {
                    format!("{rev:?} is no commit in this clone: check the name, or `git fetch` it")
                })?)
            }
            _ => repo.head()?,
        };
        let merging = if is_on_disk || is_staged { repo.merge_heads()? } else { Vec::new() };

        // These two judge only what is new, which takes no merge base.
        let is_new_work =
            matches!(target, Target::NewCommit | Target::SinceArming | Target::Files(_));
        let heads: Vec<_> = head.iter().chain(&merging).copied().collect();
        let fork = base.fork(repo, &heads, start.filter(|_| is_new_work))?;

        let head_tree = head.map(|head| repo.tree_of(head)).transpose()?;
        let committed = repo.diff_trees(fork.tree, head_tree)?.into_iter();
        let paths = committed
            .map(|delta| (delta.path, Versions::committed(delta.old, delta.new)))
            .collect();
        let mut set =
            Self { target, head, merging, fork, start, paths, status: Vec::new(), earlier };
        let branch_work =
            if is_new_work { set.work_before_arming(repo, base)? } else { Vec::new() };
        if set.target.needs_status() {
            set.status = status()?;
            set.overlay(set.status.clone());
        } else if let Target::Files(files) = &set.target {
            let dirty = files.iter().filter_map(|path| repo.dirty_file(head, path).transpose());
            set.overlay(dirty.collect::<anyhow::Result<Vec<_>>>()?);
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
        Ok(set)
    }

    fn overlay(&mut self, dirty: impl IntoIterator<Item = Dirty>) {
        for Dirty { path, head, index, disk } in dirty {
            let versions = self.paths.entry(path).or_insert(Versions::committed(head, head));
            versions.index = index;
            versions.disk = disk;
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

    /// Makes a path's version at arming the one to compare with and go back to, unless the path has
    /// been put back as the base has it.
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
            versions.base = at_start;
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
            if !self.paths.contains_key(path)
                && !file.is_intact(repo, path)?
                && repo.is_on_disk(path, file.head)?
                && self.head.map_or(Ok(None), |head| repo.entry_at(head, path))? == file.head
            {
                self.paths.insert(path.clone(), Versions::committed(file.head, file.head));
            }
        }
        Ok(())
    }

    /// The changes to judge, by path.
    pub fn changes(&self, repo: &Repo) -> anyhow::Result<Vec<Change<'_>>> {
        let mut changes = Vec::with_capacity(self.paths.len());
        for (path, versions) in &self.paths {
            // Once the base has a person's change, it is no longer theirs alone.
            let earlier = self.earlier.get(path).filter(|earlier| !earlier.holds(versions.base));
            let stored = |new| (new != versions.base).then_some((versions.base, Disk::Known(new)));
            let sides = match self.target {
                Target::Head | Target::Commit(_) | Target::Pushed(_) => stored(versions.head),
                Target::Staged | Target::NewCommit => stored(versions.index),
                Target::WorkTree | Target::SinceArming | Target::Files(_) => {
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

    /// The newest version of `path` that the fire answers for, with the one that it replaced.
    ///
    /// With `B` for the base's version, `P` for a person's edit from before arming, and `X` for the
    /// fire's:
    ///
    /// | at arming | `HEAD` | index | disk | the change |
    /// |---|---|---|---|---|
    /// | B | B | B | X | B to X, on disk |
    /// | B | B | X | B | B to X, which only the index holds |
    /// | B | X | X | B | none; but since arming, B to X, which the commit still holds |
    /// | P | B | B | P | none: the edit is the person's |
    /// | P | B | B | X | P to X |
    /// | P | B | B | B | none; but since arming, P to B: the person's edit was discarded |
    fn newest_change(
        &self,
        repo: &Repo,
        path: &RepoPath,
        versions: &Versions,
        earlier: Option<&DirtyFile>,
    ) -> anyhow::Result<Option<(Option<FileVersion>, Disk)>> {
        let Versions { base, head, index, disk, .. } = *versions;
        let is_since_arming = self.target != Target::WorkTree;
        let is_as_base = match disk {
            Disk::Known(entry) => entry == base,
            Disk::Unhashed(mode) => {
                index != base
                    && base.is_some_and(|base| base.mode == mode)
                    && Some(repo.entry_on_disk(path, mode)?) == base
            }
        };
        let is_persons = match earlier {
            // Newer commits from the base under a person's change alter it through no doing of the
            // fire's.
            Some(earlier) => {
                earlier.is_intact(repo, path)?
                    || is_since_arming && head == base && head != earlier.head
            }
            None => false,
        };
        if let Some(earlier) = earlier.filter(|_| !is_persons && (is_since_arming || !is_as_base)) {
            let old = earlier.saved(repo).or(base).filter(|_| earlier.existed());
            return Ok(Some((old, disk)));
        }
        let is_staged =
            index != head && index != base && !earlier.is_some_and(|earlier| earlier.holds(index));
        let is_committed =
            head != base && self.merging.is_empty() && (is_persons || is_since_arming);
        Ok(if !is_persons && !is_as_base {
            Some((base, disk))
        } else if is_staged {
            Some((base, Disk::Known(index)))
        } else {
            is_committed.then_some((base, Disk::Known(head)))
        })
    }
}
