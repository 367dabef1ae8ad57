//! The file system, asked with as few system calls as a call needs.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{anyhow, bail};

use crate::model::FileKind;
use crate::os;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Disk {
    /// What each path that was asked about links to, if anything.
    links: RefCell<BTreeMap<OsString, Option<PathBuf>>>,
    homes: OnceCell<Vec<PathBuf>>,
    temp_dirs: OnceCell<Vec<PathBuf>>,
}

fn kind_of(file_type: FileType) -> FileKind {
    match (file_type.is_dir(), file_type.is_symlink()) {
        (true, _) => FileKind::Dir,
        (_, true) => FileKind::Link,
        _ => FileKind::File,
    }
}

impl Disk {
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        fs::symlink_metadata(path).ok().map(|metadata| kind_of(metadata.file_type()))
    }

    /// Unlike `canonicalize`, this also resolves a path whose end does not exist yet.
    pub fn real_path(&self, path: &Path) -> anyhow::Result<PathBuf> {
        let mut real = PathBuf::with_capacity(path.as_os_str().len());
        self.extend(&mut real, path, &mut 0)
            .map_err(|error| anyhow!("{}: {error}", path.display()))?;
        Ok(real)
    }

    fn extend(&self, real: &mut PathBuf, path: &Path, links: &mut usize) -> anyhow::Result<()> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::RootDir | Component::Prefix(_) => real.push(part),
                Component::Normal(name) => {
                    real.push(name);
                    let Some(target) = self.link_target(real) else { continue };
                    *links += 1;
                    if *links > MAX_LINKS {
                        bail!("its symbolic links form a loop; remove one of them");
                    }
                    real.pop();
                    self.extend(real, &target, links)?;
                }
            }
        }
        Ok(())
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = self.links.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let target = fs::read_link(path).ok();
        self.links.borrow_mut().insert(path.into(), target.clone());
        target
    }

    pub fn list(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name(), kind_of(entry.file_type().ok()?))))
            .collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    /// Only regular files are opened: a pipe would hang the hook.
    pub fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let is_readable =
            fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES);
        is_readable.then(|| fs::read(path)).transpose()
    }

    pub fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let file = path.is_file().then(|| fs::File::open(path).ok())??;
        let mut start = Vec::new();
        file.take(limit as u64).read_to_end(&mut start).ok().and(Some(start))
    }

    /// The home directory as it is named and as it really is.
    pub fn homes(&self) -> &[PathBuf] {
        self.homes.get_or_init(|| {
            let named = os::home().filter(|dir| dir.parent().is_some());
            named
                .into_iter()
                .flat_map(|home| [self.real_path(&home).ok(), Some(home)])
                .flatten()
                .collect()
        })
    }

    /// Whether the real path `path` lies below a temp dir, and not in a home directory that was put
    /// there.
    pub fn is_scratch(&self, path: &Path) -> bool {
        let temp_dirs = self
            .temp_dirs
            .get_or_init(|| os::temp_dirs().filter_map(|dir| self.real_path(&dir).ok()).collect());
        temp_dirs.iter().any(|temp| {
            let is_home = |home: &PathBuf| {
                home.starts_with(temp) && (path.starts_with(home) || home.starts_with(path))
            };
            path != temp && path.starts_with(temp) && !self.homes().iter().any(is_home)
        })
    }
}
