//! What is staged, compared with a tree.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;

use anyhow::Context;
use bstr::ByteSlice;
use gix::index::entry::{Flags, Stage};
use gix::index::extension::Tree as CachedTree;
use gix::objs::{Kind, TreeRefIter};

use super::diff::{Pair, join};
use super::trees::Node;
use super::{Delta, Oid, Repo};

/// A directory of the index that is yet to be compared with its version in the tree.
struct Directory<'a> {
    path: Vec<u8>,
    tree: Option<Oid>,
    staged: &'a [(&'a [u8], Node)],
    /// The tree that git last wrote for it.
    cached: Option<&'a CachedTree>,
}

impl Repo {
    /// What committing the index would change in `tree`, by path. Git gives a hook its own index
    /// for `commit -a` and `commit PATH`. A file in conflict counts as our side has it.
    pub fn diff_index(&self, tree: Option<Oid>) -> anyhow::Result<Vec<Delta>> {
        let file = env::var_os("GIT_INDEX_FILE")
            .map_or_else(|| self.layout.git_dir.join("index"), PathBuf::from);
        // As git does, this leaves the checksum to `git fsck`.
        let index = gix::index::File::at_or_default(
            &file,
            self.gix.object_hash(),
            true,
            Default::default(),
        )
        .with_context(|| format!("cannot read the index {}", file.display()))?;
        let staged: Vec<_> = (index.entries().iter())
            .filter(|entry| matches!(entry.stage(), Stage::Unconflicted | Stage::Ours))
            .filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD))
            .filter_map(|entry| {
                Some((
                    &**entry.path(&index),
                    Node::new(entry.mode.to_tree_entry_mode()?, &entry.id),
                ))
            })
            .collect();
        let mut pending =
            vec![Directory { path: Vec::new(), tree, staged: &staged, cached: index.tree() }];
        let mut pairs = Vec::new();
        while let Some(directory) = pending.pop() {
            let is_known = |cached: &CachedTree| {
                cached.num_entries.is_some() && Some(Oid(cached.id)) == directory.tree
            };
            if !directory.cached.is_some_and(is_known) {
                self.compare_directory(&directory, &mut pending, &mut pairs)?;
            }
        }
        self.deltas(pairs)
    }

    fn compare_directory<'a>(
        &self,
        directory: &Directory<'a>,
        pending: &mut Vec<Directory<'a>>,
        pairs: &mut Vec<Pair>,
    ) -> anyhow::Result<()> {
        let content = directory.tree.map_or(Ok(Vec::new()), |tree| self.read(tree, Kind::Tree))?;
        let mut committed = HashMap::new();
        for entry in TreeRefIter::from_bytes(&content, self.gix.object_hash()) {
            let entry = entry?;
            committed.insert(
                (&**entry.filename, entry.mode.is_tree()),
                Node::new(entry.mode, entry.oid),
            );
        }
        let children = directory.cached.iter().flat_map(|cached| &cached.children);
        let children: HashMap<_, _> =
            children.map(|child| (child.name.as_slice(), child)).collect();
        let name_start = if directory.path.is_empty() { 0 } else { directory.path.len() + 1 };
        let mut rest = directory.staged;
        while let Some(&(path, node)) = rest.first() {
            let slash = path[name_start..].find_byte(b'/').map(|offset| name_start + offset);
            let end = slash.unwrap_or(path.len());
            let name = &path[name_start..end];
            let old = committed.remove(&(name, slash.is_some()));
            // A sparse index holds a whole directory as one entry, whose path ends in a slash.
            if end + 1 >= path.len() {
                if old != Some(node) {
                    pairs.push(Pair { path: path[..end].to_owned(), old, new: Some(node) });
                }
                rest = &rest[1..];
                continue;
            }
            let staged;
            (staged, rest) =
                rest.split_at(rest.partition_point(|(other, _)| other.starts_with(&path[..=end])));
            let tree = old.and_then(Node::tree);
            let cached = children.get(name).copied();
            pending.push(Directory { path: path[..end].to_owned(), tree, staged, cached });
        }
        let deleted = committed.into_iter();
        pairs.extend(deleted.map(|((name, _), old)| Pair {
            path: join(&directory.path, name),
            old: Some(old),
            new: None,
        }));
        Ok(())
    }
}
