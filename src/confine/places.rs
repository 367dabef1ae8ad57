//! The places outside the repository that a confined command may write.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, iter};

use crate::fire::Workspace;
use crate::os;

/// The lists of `policies/confine/places.toml`.
pub mod lists {
    include!(concat!(env!("OUT_DIR"), "/places.rs"));
}

/// Every path here has its links resolved.
pub struct Places {
    /// The repository's work trees, and its git directory.
    pub repository: Vec<PathBuf>,
    caches: Vec<Cache>,
    /// The files that the caller has pointed stdout and stderr at.
    streams: Vec<PathBuf>,
}

struct Cache {
    dir: PathBuf,
    /// The prefix of the cache's entries in `dir`. Empty if the cache is all of `dir`.
    name_start: String,
}

impl Places {
    pub fn find(workspace: &Workspace) -> anyhow::Result<Self> {
        let layout = &workspace.layout;
        let trees = layout.worktrees()?.into_iter().map(|tree| tree.root);
        let mut repository: Vec<_> = iter::once(layout.root.clone()).chain(trees).collect();
        repository.push(layout.common_dir.clone());
        repository.dedup();

        let home = os::home().and_then(|home| fs::canonicalize(home).ok());
        // Landlock can allow only paths that exist, and most tools keep their caches here.
        if let Some(dir) = os::user_dir("XDG_CACHE_HOME", ".cache") {
            fs::create_dir(dir).ok();
        }
        let own = workspace.policy().settings.confine.writable.iter().map(String::as_str);
        let entries = lists::CACHES.iter().copied().chain(own);
        let mut caches: Vec<_> =
            entries.filter_map(|entry| Cache::find(entry, home.as_deref())).collect();
        caches.retain(|cache| !home.as_ref().is_some_and(|home| cache.holds(home)));

        let streams = ["/proc/self/fd/1", "/proc/self/fd/2"].into_iter();
        let streams = streams.filter_map(|link| fs::read_link(link).ok());
        let streams = streams.filter(|file| file.is_absolute() && file.exists()).collect();
        Ok(Self { repository, caches, streams })
    }

    pub fn is_in_repository(&self, path: &Path) -> bool {
        self.repository.iter().any(|dir| is_within(path, dir))
    }

    pub fn is_in_cache(&self, path: &Path) -> bool {
        !self.is_in_repository(path) && self.caches.iter().any(|cache| cache.holds(path))
    }

    /// Creates `dir` if it is a known cache. Landlock allows only paths that existed at the start,
    /// so this command cannot use it, but the next one can.
    pub fn make_if_cache(&self, dir: &Path) {
        if self.caches.iter().any(|cache| cache.dir.as_os_str() == dir.as_os_str()) {
            fs::create_dir(dir).ok();
        }
    }

    /// Whether `path` is a standard device, or the command's own output.
    pub fn is_stream(&self, path: &Path) -> bool {
        self.streams.iter().any(|stream| stream.as_os_str() == path.as_os_str())
            || lists::DEVICES.iter().any(|device| is_within(path, Path::new(device)))
    }

    /// Whether `path`, as a program has spelled it, is among the system's libraries and the like.
    pub fn is_public(&self, path: &Path) -> bool {
        lists::PUBLIC.iter().any(|dir| is_within(path, Path::new(dir)))
            && !path.iter().any(|name| name == "..")
            && !self.is_in_repository(path)
    }

    /// Every path that Landlock lets the command write.
    pub fn writable(&self) -> impl Iterator<Item = PathBuf> {
        let known = self.repository.iter().chain(&self.streams);
        let known = known.chain(self.caches.iter().map(|cache| &cache.dir)).cloned();
        known.chain(os::temp_dirs()).chain(lists::DEVICES.iter().map(PathBuf::from))
    }
}

impl Cache {
    /// Reads an entry such as `~/.npm` or `$CARGO_HOME/.package-cache*`.
    fn find(entry: &str, home: Option<&Path>) -> Option<Self> {
        let (dir, name_start) = match entry.strip_suffix('*') {
            Some(start) => start.rsplit_once('/')?,
            None => (entry, ""),
        };
        let (first, rest) = dir.split_once('/').unwrap_or((dir, ""));
        let base = match first {
            "" => PathBuf::from("/"),
            "~" => home?.to_owned(),
            variable => os::dir_from_env(variable.strip_prefix('$')?)?,
        };
        // Most caches do not exist, and checking that is cheaper than resolving the path.
        let dir = base.join(rest);
        let dir = if dir.exists() { fs::canonicalize(dir).ok()? } else { dir };
        Some(Self { dir, name_start: name_start.to_owned() })
    }

    fn holds(&self, path: &Path) -> bool {
        below(path, &self.dir).is_some_and(|rest| rest.starts_with(self.name_start.as_bytes()))
    }
}

/// The part of the resolved `path` after `dir/`. This runs for every file that a command opens, and
/// is many times quicker than `Path::strip_prefix`.
pub fn below<'a>(path: &'a Path, dir: &Path) -> Option<&'a [u8]> {
    match path.as_os_str().as_bytes().strip_prefix(dir.as_os_str().as_bytes())? {
        [b'/', rest @ ..] => Some(rest),
        rest => (rest.is_empty() || dir == Path::new("/")).then_some(rest),
    }
}

pub fn is_within(path: &Path, dir: &Path) -> bool {
    below(path, dir).is_some()
}
