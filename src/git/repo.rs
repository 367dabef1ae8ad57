//! An open repository, and its configuration.

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, panic, thread};

use anyhow::Context;

use super::Layout;
use super::packs::Packs;
use super::stores::{Filters, Objects};

/// Fewer items than this are not worth threads.
const MIN_ITEMS: usize = 96;
const MAX_THREADS: usize = 8;
/// For objects that others are deltas of, over all threads.
const PACK_MEMORY: usize = 48 << 20;

/// An open repository.
pub struct Repo {
    pub(super) layout: Layout,
    pub(super) gix: gix::Repository,
    pub(super) objects: Objects,
    pub(super) filters: RefCell<Option<Filters>>,
    /// Only the handles of [`Self::map_parallel`] have this.
    pub(super) packs: Option<RefCell<Packs>>,
    /// Those readers, between one use and the next.
    idle_packs: RefCell<Vec<Packs>>,
}

impl Repo {
    pub fn open(layout: &Layout) -> anyhow::Result<Self> {
        let options = gix::open::Options::default().open_path_as_is(true);
        let mut gix = gix::open_opts(&layout.git_dir, options)
            .with_context(|| format!("cannot open the repository {}", layout.git_dir.display()))?;
        // A push sends the real objects, whatever `git replace` shows in their place.
        gix.objects.ignore_replacements = true;
        let objects = Objects::new(&gix);
        // While `pre-receive` runs, the pushed objects lie apart from the repository's.
        if let Some(quarantine) = env::var_os("GIT_QUARANTINE_PATH") {
            objects.add_directory(quarantine.as_ref())?;
        }
        let (filters, idle_packs) = Default::default();
        Ok(Self { layout: layout.clone(), gix, objects, filters, packs: None, idle_packs })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Every value of a config key, the winning one last.
    pub fn config(&self, key: &str) -> anyhow::Result<Vec<String>> {
        let values = self.gix.config_snapshot().plumbing().strings(key).unwrap_or_default();
        Ok(values.iter().map(ToString::to_string).collect())
    }

    /// The configured remotes: `origin` first, then by name.
    pub fn remotes(&self) -> Vec<String> {
        let mut names: Vec<_> = self.gix.remote_names().iter().map(ToString::to_string).collect();
        names.sort_by_key(|name| name != "origin");
        names
    }

    /// Maps `items` in order, on several threads if there are many. Each thread has a handle of its
    /// own.
    pub fn map_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        map: impl Fn(&Self, &T) -> anyhow::Result<R> + Sync,
    ) -> anyhow::Result<Vec<R>> {
        if items.len() < MIN_ITEMS || self.packs.is_some() {
            return items.iter().map(|item| map(self, item)).collect();
        }
        let mut readers = self.idle_packs.take();
        if readers.is_empty() {
            let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
            readers = Packs::open(
                &self.layout.common_dir.join("objects"),
                self.gix.object_hash(),
                threads,
                PACK_MEMORY,
            );
        }
        let mut handles: Vec<_> = readers.into_iter().map(|packs| self.handle(packs)).collect();
        // Neighbours share delta bases, so a thread takes a run of them at a time.
        let runs: Vec<_> = items.chunks(items.len().div_ceil(handles.len() * 16)).collect();
        let next = AtomicUsize::new(0);
        let work = |repo: &Self| -> anyhow::Result<Vec<(usize, Vec<R>)>> {
            let mut done = Vec::new();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(run) = runs.get(number) else { return Ok(done) };
                done.push((
                    number,
                    run.iter().map(|item| map(repo, item)).collect::<anyhow::Result<_>>()?,
                ));
            }
        };
        let done = thread::scope(|scope| {
            let work = &work;
            let workers: Vec<_> =
                handles.iter_mut().map(|repo| scope.spawn(move || work(repo))).collect();
            let join = |worker: thread::ScopedJoinHandle<_>| {
                worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
            };
            workers.into_iter().map(join).collect::<anyhow::Result<Vec<_>>>()
        });
        self.idle_packs.replace(
            handles.into_iter().filter_map(|repo| repo.packs.map(RefCell::into_inner)).collect(),
        );
        let mut done: Vec<_> = done?.into_iter().flatten().collect();
        done.sort_by_key(|(number, _)| *number);
        Ok(done.into_iter().flat_map(|(_, results)| results).collect())
    }

    fn handle(&self, packs: Packs) -> Self {
        let layout = self.layout.clone();
        let gix = self.gix.clone();
        let objects = self.objects.clone();
        let (filters, idle_packs) = Default::default();
        Self { layout, gix, objects, filters, packs: Some(packs.into()), idle_packs }
    }
}
