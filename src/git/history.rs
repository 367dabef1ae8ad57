//! Questions about the graph of commits.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, bail};
use bstr::ByteSlice;
use gix::objs::{CommitRef, CommitRefIter, Data, Find, Kind, WriteTo};
use gix::revision::plumbing::{Graph, merge_base};
use gix::traverse::commit::simple::{CommitTimeOrder, Sorting};
use gix::traverse::commit::{Info, Simple};

use super::program::Git;
use super::stores::Objects;
use super::{Oid, Repo};
use crate::model::{RepoPath, Timestamp};

/// A commit with its parents, of which a shallow clone's oldest commits have none.
#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Oid,
    pub parents: Vec<Oid>,
}

impl Commit {
    fn walked(info: gix::Result<Info>) -> anyhow::Result<Self> {
        let info = info.context("cannot walk the history: run `git fsck`")?;
        Ok(Self { id: Oid(info.id), parents: info.parent_ids.into_iter().map(Oid).collect() })
    }
}

/// The objects as a walk must see them: a commit at which a shallow clone is cut off has no
/// parents.
struct Walkable<'a> {
    objects: &'a Objects,
    cut: Vec<Oid>,
}

impl Find for Walkable<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<Data<'a>>> {
        if self.cut.binary_search(&Oid(id.to_owned())).is_err() {
            return self.objects.try_find(id, buffer);
        }
        let mut stored = Vec::new();
        let Some(object) = self.objects.try_find(id, &mut stored)? else { return Ok(None) };
        let mut commit = CommitRef::from_bytes(object.data, id.kind())?;
        commit.parents.clear();
        buffer.clear();
        commit.write_to(buffer).map_err(gix::Error::from_error)?;
        Ok(Some(Data { kind: Kind::Commit, object_hash: id.kind(), data: buffer }))
    }
}

impl Repo {
    /// The commits at which a shallow clone's history is cut off, sorted; none in a full clone.
    pub fn shallow_commits(&self) -> anyhow::Result<Vec<Oid>> {
        let commits = self.gix.shallow_commits()?;
        let mut cut: Vec<_> =
            commits.iter().flat_map(|commits| commits.iter()).copied().map(Oid).collect();
        cut.sort_unstable();
        Ok(cut)
    }

    pub fn tree_of(&self, commit: Oid) -> anyhow::Result<Oid> {
        Ok(Oid(CommitRefIter::from_bytes(&self.read(commit, Kind::Commit)?, commit.0.kind())
            .tree_id()?))
    }

    /// The best common ancestors of `one` and a merge of all `others`.
    pub fn merge_bases(&self, one: Oid, others: &[Oid]) -> anyhow::Result<Vec<Oid>> {
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let (objects, cache) = self.walkable()?;
        let others: Vec<_> = others.iter().map(|other| other.0).collect();
        let bases = merge_base(one.0, &others, &mut Graph::new(&objects, cache.as_ref()))?;
        Ok(bases.into_iter().flatten().map(Oid).collect())
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> anyhow::Result<Option<Oid>> {
        Ok(self.merge_bases(one, &[other])?.first().copied())
    }

    /// A commit counts as its own ancestor.
    pub fn is_ancestor(&self, ancestor: Oid, descendant: Oid) -> anyhow::Result<bool> {
        Ok(ancestor == descendant || self.merge_bases(ancestor, &[descendant])?.contains(&ancestor))
    }

    /// The commits that `tips` hold and `hidden` do not, roughly the newest first.
    pub fn commits(&self, tips: &[Oid], hidden: &[Oid]) -> anyhow::Result<Vec<Commit>> {
        if tips.iter().all(|tip| hidden.contains(tip)) {
            return Ok(Vec::new());
        }
        let (objects, cache) = self.walkable()?;
        let walk = Simple::new(tips.iter().map(|tip| tip.0), &objects).commit_graph(cache);
        walk.hide(hidden.iter().map(|tip| tip.0))?.map(Commit::walked).collect()
    }

    /// The newest `limit` commits that `tip` holds.
    pub fn newest_commits(&self, tip: Oid, limit: usize) -> anyhow::Result<Vec<Commit>> {
        let (objects, cache) = self.walkable()?;
        let by_time = Sorting::ByCommitTime(CommitTimeOrder::NewestFirst);
        let walk = Simple::new([tip.0], &objects).commit_graph(cache).sorting(by_time)?;
        walk.take(limit).map(Commit::walked).collect()
    }

    /// Whether a remote-tracking branch holds the commit `rev`.
    pub fn is_published(&self, rev: &str) -> anyhow::Result<bool> {
        let Some(commit) = self.resolve(rev)? else { return Ok(false) };
        Ok(self.merge_bases(commit, &self.tips("refs/remotes/")?)?.contains(&commit))
    }

    /// Whether rebasing `head` on `upstream` would rewrite a commit that a remote already holds.
    pub fn rebase_rewrites_published(&self, upstream: &str, head: &str) -> anyhow::Result<bool> {
        let Some((upstream, head)) = self.resolve(upstream)?.zip(self.resolve(head)?) else {
            return Ok(false);
        };
        let mut hidden = self.tips("refs/remotes/")?;
        hidden.push(upstream);
        Ok(self.commits(&[head], &hidden)?.len() < self.commits(&[head], &[upstream])?.len())
    }

    pub fn message(&self, commit: Oid) -> anyhow::Result<Vec<u8>> {
        let content = self.read(commit, Kind::Commit)?;
        Ok(content.split_once_str("\n\n").map_or(Vec::new(), |(_, message)| message.to_vec()))
    }

    pub fn author_address(&self, commit: Oid) -> anyhow::Result<String> {
        let content = self.read(commit, Kind::Commit)?;
        Ok(CommitRefIter::from_bytes(&content, commit.0.kind()).author()?.email.to_string())
    }

    pub fn committed_at(&self, commit: Oid) -> anyhow::Result<SystemTime> {
        let content = self.read(commit, Kind::Commit)?;
        let seconds = CommitRefIter::from_bytes(&content, commit.0.kind()).committer()?.seconds();
        let since = Duration::from_secs(seconds.try_into().unwrap_or_default());
        UNIX_EPOCH.checked_add(since).context("a commit's date is out of range")
    }

    /// The authors' addresses of the commits that `rev` has and `base` lacks, one on each line.
    pub fn author_addresses(&self, rev: &str, base: &str) -> anyhow::Result<String> {
        let git = self.layout.git().args(["log", "--format=%aE", "--ignore-missing"]);
        git.args([rev, &format!("^{base}"), "--"]).text()
    }

    /// When the last change to `path` reached `commit`; `None` if a shallow clone is cut off there.
    pub fn last_changed(&self, commit: Oid, path: &RepoPath) -> anyhow::Result<Option<Timestamp>> {
        let git = self.layout.git().args(["rev-list", "-1", "--first-parent", "--timestamp"]);
        let line = git.arg(commit.to_string()).arg("--").arg(path.as_path()).text()?;
        let Some((seconds, commit)) = line.split_once(' ') else { return Ok(None) };
        let is_cut = self.shallow_commits()?.contains(&commit.parse()?);
        let time = UNIX_EPOCH.checked_add(Duration::from_secs(seconds.parse()?));
        Ok(time.filter(|_| !is_cut).map(Timestamp))
    }

    /// The tree that merging two commits gives, conflict markers included. It is readable through
    /// this handle only: the repository gains no object.
    pub fn merged_tree(&self, one: Oid, other: Oid) -> anyhow::Result<Oid> {
        self.with_scratch_objects(|objects| {
            let git = self.layout.git().env("GIT_OBJECT_DIRECTORY", objects);
            Ok(merge_trees(git, one, other)?.tree)
        })
    }

    fn walkable(&self) -> anyhow::Result<(Walkable<'_>, Option<gix::commitgraph::Graph>)> {
        // The commit-graph file only saves time, so one that cannot be read is done without.
        let cache = self.gix.commit_graph_if_enabled().ok().flatten();
        Ok((Walkable { objects: &self.objects, cut: self.shallow_commits()? }, cache))
    }
}

/// What merging two commits gives.
pub(super) struct MergedTree {
    pub tree: Oid,
    /// `None` for a clean merge.
    pub conflicts: Option<Vec<RepoPath>>,
}

pub(super) fn merge_trees(git: Git, ours: Oid, theirs: Oid) -> anyhow::Result<MergedTree> {
    let options =
        ["--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z"];
    let output = git
        .arg("merge-tree")
        .args(options)
        .args([ours.to_string(), theirs.to_string()])
        .output()?;
    let mut fields = output.stdout.split_str("\0").filter(|field| !field.is_empty());
    let Some(tree) = fields.next().and_then(|hex| hex.to_str().ok()?.parse().ok()) else {
        bail!("`git merge-tree`, which needs git 2.38, failed: {}", output.stderr.trim().as_bstr());
    };
    Ok(MergedTree {
        tree,
        conflicts: (!output.status.success()).then(|| fields.map(RepoPath::new).collect()),
    })
}
