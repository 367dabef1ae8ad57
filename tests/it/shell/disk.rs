//! The real disk as facts, with no repository, for asking the shell module directly.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use firegate::model::{Facts, FileKind, RepoFacts};

pub struct Disk;

impl Facts for Disk {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(match fs::symlink_metadata(path).ok()?.file_type() {
            kind if kind.is_symlink() => FileKind::Link,
            kind if kind.is_dir() => FileKind::Dir,
            _ => FileKind::File,
        })
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let mut real = PathBuf::new();
        for component in path.components() {
            match (component, fs::read_link(real.join(component))) {
                (Component::ParentDir, _) => _ = real.pop(),
                (_, Ok(target)) => real = self.real_path(&real.join(target)),
                _ => real.push(component),
            }
        }
        real
    }

    fn list(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        let mut entries: Vec<_> =
            entries.map(|entry| (entry.file_name(), self.kind(&entry.path()).unwrap())).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        fs::read(path).ok()
    }

    fn var(&self, _name: &str) -> Option<String> {
        None
    }

    fn is_scratch(&self, _path: &Path) -> bool {
        false
    }

    fn repo(&self, _dir: &Path) -> Option<Rc<dyn RepoFacts>> {
        None
    }
}
