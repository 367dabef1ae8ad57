//! An open repository, and its configuration.

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, panic, thread};

use anyhow::Context;

use super::Layout;
use super::objects::{Filters, Objects};

/// Fewer items than this are not worth a thread.
const ITEMS_PER_THREAD: usize = 48;
const MAX_THREADS: usize = 8;

/// An open repository.
pub struct Repo {
    pub(super) layout: Layout,
    pub(super) gix: gix::Repository,
    pub(super) objects: Objects,
    pub(super) filters: RefCell<Option<Filters>>,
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
        Ok(Self { layout: layout.clone(), gix, objects, filters: RefCell::default() })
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

    /// Maps `items` in order, on several threads if there are many. Each thread has a handle of its own.
    pub fn map_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        map: impl Fn(&Self, &T) -> anyhow::Result<R> + Sync,
    ) -> anyhow::Result<Vec<R>> {
        if items.len() < 2 * ITEMS_PER_THREAD {
            return items.iter().map(|item| map(self, item)).collect();
        }
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let threads = cores.min(MAX_THREADS).min(items.len() / ITEMS_PER_THREAD);
        // Neighbours share delta bases, so a thread takes a run of them at a time.
        let runs: Vec<_> = items.chunks(items.len().div_ceil(threads * 16)).collect();
        let next = AtomicUsize::new(0);
        let work = |repo: &Self| -> anyhow::Result<Vec<(usize, Vec<R>)>> {
            let mut done = Vec::new();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(run) = runs.get(number) else { return Ok(done) };
                done.push((number, run.iter().map(|item| map(repo, item)).collect::<anyhow::Result<_>>()?));
            }
        };
        let mut done = thread::scope(|scope| {
            let work = &work;
            let handles = (1..threads).map(|_| self.handle());
            let workers: Vec<_> = handles.map(|repo| scope.spawn(move || work(&repo))).collect();
            let mut done = work(self)?;
            for worker in workers {
                done.extend(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
            }
            anyhow::Ok(done)
        })?;
        done.sort_by_key(|(number, _)| *number);
        Ok(done.into_iter().flat_map(|(_, results)| results).collect())
    }

    fn handle(&self) -> Self {
        let (layout, gix, objects) = (self.layout.clone(), self.gix.clone(), self.objects.clone());
        Self { layout, gix, objects, filters: RefCell::default() }
    }
}
