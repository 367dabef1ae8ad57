//! The named saves of a work tree, which users know as checkpoints.

use std::collections::HashSet;
use std::fs;

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Saves;
use super::manifest::{Held, Manifest};
use crate::git::Oid;
use crate::model::Timestamp;
use crate::store::{Record, RecordDir};

/// The name of the checkpoint that arming takes.
pub const ARMED: &str = "armed";
/// The name of the checkpoint from before a session's first change.
pub const SESSION: &str = "session";
/// How the name of a save of a person's edits starts.
pub const PERSONS_EDITS: &str = "edits";

/// How many checkpoints a work tree keeps. Requested and automatic ones are counted separately.
const MOST_KEPT: usize = 200;
const MOST_SESSIONS: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    pub name: String,
    pub commit: Oid,
    pub at: Timestamp,
    /// firegate took it by itself.
    pub is_automatic: bool,
    /// The folder of its manifest under `saves/` in the state directory. Without one, the commit
    /// is of the whole work tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manifest: Option<String>,
}

/// A work tree's checkpoints, the oldest first. They outlast its fires, and the work tree itself.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Checkpoints {
    taken: Vec<Checkpoint>,
    /// How many there have ever been, so that no number is given twice.
    count: usize,
}

impl Record for Checkpoints {
    const NAME: &'static str = "checkpoints";
    const REPAIR: &'static str =
        "a person deletes that file; `git reflog FIREGATE_HEAD` lists the saves";
}

/// What to call a new checkpoint.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    Chosen(&'a str),
    Numbered,
    Armed,
    Session,
    /// Taken by firegate, and called this with a number, as `before-undo-3`.
    Automatic(&'a str),
}

impl Name<'_> {
    pub(super) fn stem(&self) -> &str {
        match self {
            Self::Chosen(stem) | Self::Automatic(stem) => stem,
            Self::Numbered => "checkpoint",
            Self::Armed => ARMED,
            Self::Session => SESSION,
        }
    }
}

impl Saves<'_> {
    fn records(&self) -> RecordDir {
        self.store.tree(&self.repo.layout().tree_id())
    }

    /// This work tree's checkpoints and those of work trees that are gone, the oldest first.
    pub fn all(&self) -> anyhow::Result<Vec<Checkpoint>> {
        let own = self.repo.layout().tree_id();
        let live: Vec<_> =
            self.repo.layout().worktrees()?.iter().map(|tree| tree.tree_id()).collect();
        let mut all = Vec::new();
        for tree in self.store.trees()?.iter().filter(|tree| **tree == own || !live.contains(tree))
        {
            let Checkpoints { taken, .. } = self.store.tree(tree).load()?.unwrap_or_default();
            let prefix = tree.strip_prefix("linked-").filter(|_| *tree != own);
            all.extend(taken.into_iter().map(|checkpoint| match prefix {
                Some(prefix) => {
                    Checkpoint { name: format!("{prefix}/{}", checkpoint.name), ..checkpoint }
                }
                None => checkpoint,
            }));
        }
        all.sort_by_key(|checkpoint| checkpoint.at);
        Ok(all)
    }

    /// The saves of a person's edits that were made in this work tree after `moment`.
    pub(super) fn persons_saves_since(&self, moment: Timestamp) -> anyhow::Result<Vec<Checkpoint>> {
        let Checkpoints { mut taken, .. } = self.records().load()?.unwrap_or_default();
        taken.retain(|other| {
            other.at > moment && other.is_automatic && other.name.starts_with(PERSONS_EDITS)
        });
        Ok(taken)
    }

    /// Commits `tree` and lists it. `known` is a tree whose objects git is sure to keep. The caller
    /// holds the lock on the checkpoints.
    pub(super) fn add(
        &self,
        name: Name<'_>,
        tree: Oid,
        known: Option<Oid>,
        manifest: &mut Manifest,
    ) -> anyhow::Result<Checkpoint> {
        let mut all: Checkpoints = self.records().load()?.unwrap_or_default();
        if let (Name::Automatic(stem), Some(last)) = (name, all.taken.last())
            && last.name.starts_with(stem)
            && self.manifest(last).is_ok_and(|held| held.files == manifest.files)
        {
            return Ok(last.clone());
        }
        all.count += 1;
        let checkpoint_name = match name {
            Name::Numbered | Name::Automatic(_) => format!("{}-{}", name.stem(), all.count),
            _ => name.stem().to_owned(),
        };
        let commit = self.repo.keep(tree, &format!("firegate: {checkpoint_name}"))?;
        manifest.objects = self.repo.deposit(commit, known, &self.vault())?;
        let folder = uuid::Uuid::new_v4().simple().to_string();
        self.store.save(&folder).save(manifest)?;
        let checkpoint = Checkpoint {
            name: checkpoint_name,
            commit,
            at: Timestamp::now(),
            is_automatic: matches!(name, Name::Automatic(_) | Name::Session),
            manifest: Some(folder),
        };
        all.taken.push(checkpoint.clone());
        let dropped = all.drop_oldest_like(&checkpoint);
        self.records().save(&all)?;
        if let Some(dropped) = dropped {
            // A failure here only wastes disk space.
            self.clear_away(&dropped).ok();
        }
        Ok(checkpoint)
    }

    pub(super) fn manifest(&self, checkpoint: &Checkpoint) -> anyhow::Result<Manifest> {
        let Some(folder) = &checkpoint.manifest else {
            return Ok(Manifest { is_whole: true, ..Manifest::default() });
        };
        let manifest = self.store.save(folder).load()?;
        manifest.with_context(|| format!("the manifest of {:?} is gone", checkpoint.name))
    }

    /// Returns the checkpoint's manifest, after restoring any of its objects that git has pruned.
    pub fn open(&self, checkpoint: &Checkpoint) -> anyhow::Result<Manifest> {
        let manifest = self.manifest(checkpoint)?;
        self.repo.withdraw(&manifest.objects, &self.vault())?;
        if !self.repo.has(checkpoint.commit) {
            let pack = self
                .packs()
                .find_map(|dir| fs::read(dir.join(format!("{}.pack", checkpoint.commit))).ok());
            self.repo.unpack(pack.with_context(|| {
                format!(
                    "git has pruned {:?}: `firegate checkpoint --list` shows the others",
                    checkpoint.name
                )
            })?)?;
        }
        Ok(manifest)
    }

    /// The folders in which a checkpoint with no manifest may have a pack of its objects.
    fn packs(&self) -> impl Iterator<Item = std::path::PathBuf> {
        let trees = self.store.trees().unwrap_or_default().into_iter();
        trees.map(|tree| self.store.tree(&tree).path::<Checkpoints>().with_extension(""))
    }

    /// Removes what only `dropped` needed.
    fn clear_away(&self, dropped: &Checkpoint) -> anyhow::Result<()> {
        dropped.manifest.iter().try_for_each(|folder| self.store.save(folder).clear())?;
        let mut objects = Vec::new();
        let mut copies = HashSet::new();
        for tree in self.store.trees()? {
            let Checkpoints { taken, .. } = self.store.tree(&tree).load()?.unwrap_or_default();
            for checkpoint in &taken {
                let manifest = self.manifest(checkpoint)?;
                objects.extend(manifest.objects);
                copies.extend(manifest.files.into_values().filter_map(|held| match held {
                    Held::Private { name, .. } => Some(self.private_dir().join(name)),
                    _ => None,
                }));
            }
        }
        self.vault().retain(objects);
        for copy in fs::read_dir(self.private_dir())?.flatten().map(|entry| entry.path()) {
            if !copies.contains(&copy) {
                fs::remove_file(&copy).or_else(|_| fs::remove_dir_all(&copy))?;
            }
        }
        Ok(())
    }
}

impl Checkpoints {
    /// Each kind has its own limit, so that automatic saves never push out one that was asked for.
    fn drop_oldest_like(&mut self, newest: &Checkpoint) -> Option<Checkpoint> {
        let kind = |checkpoint: &Checkpoint| (checkpoint.is_automatic, checkpoint.name == SESSION);
        let limit = if newest.name == SESSION { MOST_SESSIONS } else { MOST_KEPT };
        let alike: Vec<_> =
            (0..self.taken.len()).filter(|at| kind(&self.taken[*at]) == kind(newest)).collect();
        (alike.len() > limit).then(|| self.taken.remove(alike[0]))
    }
}
