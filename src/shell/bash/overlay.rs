//! The disk as earlier commands of the script leave it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::limits::{Budget, Resource};
use crate::model::{Facts, FileKind, RepoFacts};
use crate::shell::command::Stream;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

#[derive(Debug, Clone, PartialEq)]
pub enum Made {
    /// With what is known of its content.
    File(Stream),
    /// A new, empty directory.
    Dir,
    /// A directory that was copied or moved here, so its content is not known.
    Tree,
    Link(Option<PathBuf>),
    Gone,
}

pub struct Overlay<'a> {
    disk: &'a dyn Facts,
    budget: &'a Budget,
    /// Each change, and whether it is on a branch that bash may not have taken.
    log: Vec<(Made, bool)>,
    /// For each resolved path, the index in `log` of its latest change.
    latest: BTreeMap<PathBuf, usize>,
    /// The script has changed a link or a directory, so paths may resolve differently than on
    /// disk.
    reroutes: bool,
    was_unsure: Cell<bool>,
}

impl<'a> Overlay<'a> {
    pub fn new(disk: &'a dyn Facts, budget: &'a Budget) -> Self {
        Self {
            disk,
            budget,
            log: Vec::new(),
            latest: BTreeMap::new(),
            reroutes: false,
            was_unsure: Cell::new(false),
        }
    }

    pub fn changes(&self) -> usize {
        self.log.len()
    }

    /// Marks every change after the first `certain` as one that may not have happened.
    pub fn doubt_after(&mut self, certain: usize) {
        for (_, is_doubtful) in self.log.iter_mut().skip(certain) {
            *is_doubtful = true;
        }
    }

    /// Whether any answer since the last `take_doubt` rested on a guess.
    pub fn take_doubt(&self) -> bool {
        self.was_unsure.take()
    }

    /// Records what is at `path`, whose directory must already be resolved.
    pub fn note(&mut self, path: PathBuf, made: Made) {
        self.reroutes |= match made {
            Made::Link(_) | Made::Tree => true,
            Made::Gone => self.disk.kind(&path).is_some_and(|kind| kind != FileKind::File),
            Made::File(_) | Made::Dir => false,
        };
        for inner in self.under(&path).cloned().collect::<Vec<_>>() {
            self.latest.remove(&inner);
        }
        self.latest.insert(path, self.log.len());
        self.log.push((made, false));
    }

    /// `path` with links resolved in its directory, but not in its last name.
    pub fn entry_path(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(dir), Some(name)) => self.real_path(dir).join(name),
            _ => self.real_path(path),
        }
    }

    /// Redirects `path` through the script's earlier changes: after `ln -s a b`, `b/x` is `a/x`.
    pub fn reroute(&self, path: &mut PathBuf, follows_link: bool) {
        if self.reroutes {
            let follows_link = follows_link || path.as_os_str().as_encoded_bytes().ends_with(b"/");
            let real = if follows_link { self.real_path(path) } else { self.entry_path(path) };
            // If the script has replaced a link, the engine would still follow the one on disk.
            let mut followed = real.ancestors().skip(usize::from(!follows_link));
            self.unsure_if(followed.any(|dir| {
                self.latest.contains_key(dir) && self.disk.kind(dir) == Some(FileKind::Link)
            }));
            if real != self.disk.real_path(path) {
                *path = real;
            }
        }
    }

    /// What reading `path` gives.
    pub fn content(&self, path: &Path) -> Stream {
        match (!self.log.is_empty()).then(|| self.made(&self.real_path(path))).flatten() {
            Some(Made::File(content @ (Stream::Text(_) | Stream::Download | Stream::Decoded))) => {
                content.clone()
            }
            Some(_) => Stream::Unknown,
            None => Stream::File(path.to_owned()),
        }
    }

    fn list_disk(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        let entries =
            if self.budget.spend(Resource::Entries, 1) { self.disk.list(dir) } else { Vec::new() };
        self.budget.spend(Resource::Entries, entries.len());
        entries
    }

    fn unsure_if(&self, is_unsure: bool) {
        self.was_unsure.set(self.was_unsure.get() || is_unsure);
    }

    fn under(&self, dir: &Path) -> impl Iterator<Item = &PathBuf> {
        let after = self.latest.range::<Path, _>((Bound::Excluded(dir), Bound::Unbounded));
        after.map(|(path, _)| path).take_while(move |path| path.starts_with(dir))
    }

    /// What the script has put at a resolved path. `None` means that the disk has the answer.
    fn made(&self, path: &Path) -> Option<&Made> {
        let (at, index) = path.ancestors().find_map(|at| Some((at, *self.latest.get(at)?)))?;
        let (made, is_doubtful) = &self.log[index];
        match made {
            Made::File(Stream::Text(_)) if at == path && *is_doubtful => {
                Some(&Made::File(Stream::Unknown))
            }
            Made::File(_) if at == path => Some(made),
            Made::Gone if *is_doubtful => {
                self.unsure_if(true);
                None
            }
            _ if at == path => {
                self.unsure_if(*is_doubtful);
                Some(made)
            }
            _ => {
                self.unsure_if(*made == Made::Tree);
                Some(&Made::Gone)
            }
        }
    }

    fn resolve(&self, mut real: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        for component in path.components() {
            if component == Component::ParentDir {
                real.pop();
            } else if component != Component::CurDir {
                real.push(component);
                match self.made(&real) {
                    Some(Made::Link(Some(target))) if *links < MAX_LINKS => {
                        *links += 1;
                        real.pop();
                        real = self.resolve(real, target, links);
                    }
                    Some(made) => self.unsure_if(matches!(made, Made::Link(_))),
                    None if self.disk.kind(&real) == Some(FileKind::Link) => {
                        real = self.disk.real_path(&real)
                    }
                    None => {}
                }
            }
        }
        real
    }
}

impl Made {
    fn kind(&self) -> Option<FileKind> {
        match self {
            Self::File(_) => Some(FileKind::File),
            Self::Dir | Self::Tree => Some(FileKind::Dir),
            Self::Link(_) => Some(FileKind::Link),
            Self::Gone => None,
        }
    }
}

impl Facts for Overlay<'_> {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        if self.log.is_empty() {
            return self.disk.kind(path);
        }
        let path = self.entry_path(path);
        self.made(&path).map_or_else(|| self.disk.kind(&path), Made::kind)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        if self.reroutes {
            self.resolve(PathBuf::new(), path, &mut 0)
        } else {
            self.disk.real_path(path)
        }
    }

    fn list(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        if self.log.is_empty() {
            return self.list_disk(dir);
        }
        let dir = self.real_path(dir);
        let made = self.made(&dir);
        self.unsure_if(made == Some(&Made::Tree));
        let mut entries =
            BTreeMap::from_iter(if made.is_none() { self.list_disk(&dir) } else { Vec::new() });
        for path in self.under(&dir).filter(|path| path.parent() == Some(&dir)) {
            self.budget.spend(Resource::Entries, 1);
            let name = path.file_name().unwrap_or_default().to_owned();
            match self.made(path).map(Made::kind) {
                Some(Some(kind)) => entries.insert(name, kind),
                Some(None) => entries.remove(&name),
                None => None,
            };
        }
        entries.into_iter().collect()
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        let path = self.real_path(path);
        match self.made(&path) {
            Some(Made::File(Stream::Text(text))) => Some(text.clone().into_bytes()),
            Some(_) => None,
            None => self.disk.read(&path),
        }
    }

    fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let path = self.real_path(path);
        if self.made(&path).is_some() {
            self.read(&path)
        } else {
            self.disk.read_start(&path, limit)
        }
    }

    fn var(&self, name: &str) -> Option<String> {
        self.disk.var(name)
    }

    fn is_scratch(&self, path: &Path) -> bool {
        self.disk.is_scratch(path)
    }

    fn repo(&self, dir: &Path) -> Option<Rc<dyn RepoFacts>> {
        self.disk.repo(dir)
    }
}
