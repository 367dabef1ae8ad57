//! The files that differ between two trees. Renames are not looked for.

use std::cmp::Ordering;

use gix::objs::tree::name_order;
use gix::objs::{Kind, TreeRefIter};

use super::trees::Node;
use super::{FileVersion, Oid, Repo};
use crate::model::{Case, RepoPath};

/// A path whose two versions differ. `None` stands for no file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Delta {
    pub path: RepoPath,
    pub old: Option<FileVersion>,
    pub new: Option<FileVersion>,
}

/// Two versions of a path that are yet to be compared, either of which may be a directory.
pub(super) struct Pair {
    pub(super) path: Vec<u8>,
    pub(super) old: Option<Node>,
    pub(super) new: Option<Node>,
}

impl Repo {
    /// What differs between two trees, by path. `None` is the empty tree.
    pub fn diff_trees(&self, old: Option<Oid>, new: Option<Oid>) -> anyhow::Result<Vec<Delta>> {
        self.deltas(vec![Pair {
            path: Vec::new(),
            old: old.map(Node::Tree),
            new: new.map(Node::Tree),
        }])
    }

    /// What differs between two commits at or under `dir`. `None` is a commit with no files.
    pub fn changes_under(
        &self,
        old: Option<Oid>,
        new: Option<Oid>,
        dir: &RepoPath,
    ) -> anyhow::Result<Vec<Delta>> {
        let node = |commit: Option<Oid>| {
            commit.map_or(Ok(None), |commit| self.node_at(commit, dir, Case::Sensitive))
        };
        self.deltas(vec![Pair {
            path: dir.as_bytes().to_owned(),
            old: node(old)?,
            new: node(new)?,
        }])
    }

    /// Compares level by level, so that a wide change uses every core and a deep tree no stack.
    pub(super) fn deltas(&self, mut level: Vec<Pair>) -> anyhow::Result<Vec<Delta>> {
        let mut deltas = Vec::new();
        while !level.is_empty() {
            let mut directories = Vec::new();
            for Pair { path, old, new } in level.into_iter().filter(|pair| pair.old != pair.new) {
                let trees = (old.and_then(Node::tree), new.and_then(Node::tree));
                if trees != (None, None) {
                    directories.push((path.clone(), trees));
                }
                let old = old.and_then(Node::leaf);
                let new = new.and_then(Node::leaf);
                if old != new {
                    deltas.push(Delta { path: RepoPath::new(path), old, new });
                }
            }
            let below = self.map_parallel(&directories, |repo, (dir, (old, new))| {
                repo.differing(dir, *old, *new)
            })?;
            level = below.into_iter().flatten().collect();
        }
        deltas.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(deltas)
    }

    /// The names in one directory whose two versions differ.
    fn differing(
        &self,
        dir: &[u8],
        old: Option<Oid>,
        new: Option<Oid>,
    ) -> anyhow::Result<Vec<Pair>> {
        let read =
            |tree: Option<Oid>| tree.map_or(Ok(Vec::new()), |tree| self.read(tree, Kind::Tree));
        let old = read(old)?;
        let new = read(new)?;
        let hash = self.gix.object_hash();
        let mut olds = &old[..];
        let mut news = &new[..];
        let mut pairs = Vec::new();
        loop {
            let same = same_entries(olds, news, hash.len_in_bytes());
            olds = &olds[same..];
            news = &news[same..];
            let mut old_rest = TreeRefIter::from_bytes(olds, hash);
            let mut new_rest = TreeRefIter::from_bytes(news, hash);
            let old = old_rest.next().transpose()?;
            let new = new_rest.next().transpose()?;
            let (order, name) = match (&old, &new) {
                (None, None) => return Ok(pairs),
                (Some(old), None) => (Ordering::Less, old.filename),
                (None, Some(new)) => (Ordering::Greater, new.filename),
                (Some(old), Some(new)) => {
                    let order = name_order(
                        old.filename,
                        old.mode.is_tree(),
                        new.filename,
                        new.mode.is_tree(),
                    );
                    (order, if order.is_le() { old.filename } else { new.filename })
                }
            };
            let [old, new] = [old.filter(|_| order.is_le()), new.filter(|_| order.is_ge())]
                .map(|side| side.map(|entry| Node::new(entry.mode, entry.oid)));
            pairs.push(Pair { path: join(dir, name), old, new });
            if order.is_le() {
                olds = old_rest.remaining_bytes();
            }
            if order.is_ge() {
                news = new_rest.remaining_bytes();
            }
        }
    }
}

/// How many bytes of whole entries two trees start with alike. Most entries are, and need no
/// parsing: each is a mode and a name, a zero byte, then an id.
fn same_entries(old: &[u8], new: &[u8], id_length: usize) -> usize {
    let mut same = 0;
    while let Some(zero) = old[same..].iter().position(|byte| *byte == 0)
        && let end = same + zero + 1 + id_length
        && old.get(same..end).is_some_and(|entry| new.get(same..end) == Some(entry))
    {
        same = end;
    }
    same
}

pub(super) fn join(dir: &[u8], name: &[u8]) -> Vec<u8> {
    if dir.is_empty() { name.to_owned() } else { [dir, b"/", name].concat() }
}
