//! The places in which a repository's objects can lie.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use gix::objs::{Data, Exists, Find, Kind};
use tempfile::TempDir;

use super::Oid;

/// The repository's object store, with any that lie beside it for now.
#[derive(Clone)]
pub(super) struct Objects {
    pub main: gix::OdbHandle,
    hash: gix::hash::Kind,
    pub beside: RefCell<Vec<gix::odb::Handle>>,
    /// Keeps the temporary ones among them on disk.
    pub temporary: RefCell<Vec<Arc<TempDir>>>,
    pub recent: RefCell<Recent>,
}

/// The trees and commits that were read last. One commit's new tree is the next one's old tree.
#[derive(Clone, Default)]
pub(super) struct Recent {
    pub by_id: HashMap<Oid, (Kind, Vec<u8>)>,
    bytes: usize,
}

impl Recent {
    const MAX_BYTES: usize = 1 << 20;

    pub fn keep(&mut self, id: Oid, object: &(Kind, Vec<u8>)) {
        if self.bytes > Self::MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += object.1.len();
        self.by_id.insert(id, object.clone());
    }
}

/// Line-ending and clean filters, with the attributes that choose them.
pub(super) type Filters = (gix::filter::plumbing::Pipeline, gix::worktree::Stack);

impl Objects {
    pub(super) fn new(gix: &gix::Repository) -> Self {
        let (beside, temporary, recent) = Default::default();
        Self { main: gix.objects.clone(), hash: gix.object_hash(), beside, temporary, recent }
    }

    pub(super) fn add_directory(&self, dir: &Path) -> anyhow::Result<()> {
        let store = gix::odb::at(dir, self.hash)
            .with_context(|| format!("cannot read {}", dir.display()))?;
        let store = store.with_pack_cache(|| {
            Box::new(gix::odb::pack::cache::lru::StaticLinkedList::<64>::default())
        });
        self.beside.borrow_mut().push(store);
        Ok(())
    }
}

impl Find for Objects {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<Data<'a>>> {
        match self.beside.borrow().iter().find(|store| store.exists(id)) {
            Some(store) => store.try_find(id, buffer),
            None => self.main.try_find(id, buffer),
        }
    }
}
