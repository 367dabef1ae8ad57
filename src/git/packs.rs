//! Reading many objects from packs.
//!
//! gix remembers only the object that was asked for, so each read rebuilds its whole chain of
//! deltas. Like git, this remembers the links too, which makes a wide diff several times cheaper.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, mem};

use gix::objs::Kind;
use gix::odb::pack::Bundle;
use gix::odb::pack::cache::DecodeEntry;
use gix::odb::pack::data::entry::Header;

use super::Oid;

/// Git makes no longer chain than this.
const MAX_DEPTH: usize = 4095;

/// One thread's reader of a repository's packs.
pub(super) struct Packs {
    bundles: Arc<[Bundle]>,
    cache: Cache,
    inflate: gix::zlib::Inflate,
}

/// Objects by pack and offset. When the newer half is full, the older one is dropped.
#[derive(Default)]
struct Cache {
    newer: HashMap<(u32, u64), (Kind, Vec<u8>)>,
    older: HashMap<(u32, u64), (Kind, Vec<u8>)>,
    bytes: usize,
    half: usize,
}

impl Packs {
    /// A reader for each of `threads`, which together hold at most `memory` bytes.
    pub(super) fn open(
        objects: &Path,
        hash: gix::hash::Kind,
        threads: usize,
        memory: usize,
    ) -> Vec<Self> {
        let files = fs::read_dir(objects.join("pack"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path());
        let indexes =
            files.filter(|file| file.extension().is_some_and(|extension| extension == "idx"));
        let numbered = indexes.filter_map(|index| Bundle::at(index, hash).ok()).zip(0..).map(
            |(mut bundle, id)| {
                bundle.pack.id = id;
                bundle
            },
        );
        let bundles: Arc<[Bundle]> = numbered.collect();
        let cache = || Cache { half: memory / threads / 2, ..Cache::default() };
        (0..threads)
            .map(|_| Self { bundles: bundles.clone(), cache: cache(), inflate: Default::default() })
            .collect()
    }

    /// `None` for an object that this cannot read, for whatever reason. The object store then has
    /// the last word.
    pub(super) fn read(&mut self, id: Oid) -> Option<(Kind, Vec<u8>)> {
        let (Bundle { pack, index }, position) =
            self.bundles.iter().find_map(|bundle| Some((bundle, bundle.index.lookup(id.0)?)))?;
        let wanted = pack.entry(index.pack_offset_at_index(position)).ok()?;
        let mut links = Vec::new();
        let mut link = wanted.clone();
        while let Header::OfsDelta { base_distance } = link.header
            && self.cache.find(pack.id, link.data_offset).is_none()
            && links.len() < MAX_DEPTH
        {
            let base = pack.entry(link.checked_base_pack_offset(base_distance)?).ok()?;
            links.push(mem::replace(&mut link, base));
        }
        let mut content = Vec::new();
        for link in links.into_iter().skip(1).rev() {
            pack.decode_entry(
                link,
                &mut content,
                &mut self.inflate,
                &|_, _| Ok(None),
                &mut self.cache,
            )
            .ok()?;
            if !self.cache.takes(&content) {
                break;
            }
        }
        let outcome = pack.decode_entry(
            wanted,
            &mut content,
            &mut self.inflate,
            &|_, _| Ok(None),
            &mut self.cache,
        );
        Some((outcome.ok()?.kind, content))
    }
}

impl Cache {
    fn takes(&self, content: &[u8]) -> bool {
        content.len() <= self.half / 4
    }

    fn find(&self, pack: u32, offset: u64) -> Option<&(Kind, Vec<u8>)> {
        self.newer.get(&(pack, offset)).or_else(|| self.older.get(&(pack, offset)))
    }
}

impl DecodeEntry for Cache {
    fn put(&mut self, pack: u32, offset: u64, content: &[u8], kind: Kind, _compressed_size: usize) {
        if !self.takes(content) {
            return;
        }
        if self.bytes > self.half {
            self.older = mem::take(&mut self.newer);
            self.bytes = 0;
        }
        self.bytes += content.len() + 2 * size_of::<((u32, u64), (Kind, Vec<u8>))>();
        self.newer.insert((pack, offset), (kind, content.to_owned()));
    }

    fn get(&mut self, pack: u32, offset: u64, out: &mut Vec<u8>) -> Option<(Kind, usize)> {
        let (kind, content) = self.find(pack, offset)?;
        content.clone_into(out);
        Some((*kind, 0))
    }
}
