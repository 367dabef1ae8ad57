//! A folder of versioned JSON records, each replaced atomically.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::model::Timestamp;
use crate::os::if_present;

/// The version of every stored format.
pub const FORMAT_VERSION: u32 = 1;

/// Something that is stored as `NAME.json`.
pub trait Record: Serialize + DeserializeOwned {
    const NAME: &'static str;
    /// What to do when the file is corrupt.
    const REPAIR: &'static str = "a person deletes that file";
}

/// A record as it lies on disk.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stored<T> {
    pub version: u32,
    pub data: T,
}

/// What can be done with a [`Record`] without naming its type.
pub struct RecordKind {
    pub name: &'static str,
    /// Reads the file as this kind, and fails as [`RecordDir::load`] would.
    pub open: fn(&Path) -> anyhow::Result<()>,
}

impl RecordKind {
    pub fn of<T: Record>() -> Self {
        Self { name: T::NAME, open: |path| read::<T>(path).map(drop) }
    }
}

#[derive(Debug, Clone)]
pub struct RecordDir {
    dir: PathBuf,
}

impl RecordDir {
    pub(super) fn new(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn path<T: Record>(&self) -> PathBuf {
        self.dir.join([T::NAME, ".json"].concat())
    }

    pub fn load<T: Record>(&self) -> anyhow::Result<Option<T>> {
        read(&self.path::<T>())
    }

    /// Replaces the record, unless a newer firegate wrote it.
    pub fn save<T: Record>(&self, record: &T) -> anyhow::Result<()> {
        refuse_newer(&self.path::<T>(), &fs::read(self.path::<T>()).unwrap_or_default())?;
        let mut bytes = serde_json::to_vec(&Stored { version: FORMAT_VERSION, data: record })?;
        bytes.push(b'\n');
        write_atomically(&self.path::<T>(), &bytes, 0o666)
    }

    /// Returns whether the record was there.
    pub fn remove<T: Record>(&self) -> anyhow::Result<bool> {
        remove(&self.path::<T>())
    }

    /// Removes every record.
    pub fn clear(&self) -> anyhow::Result<()> {
        let removed = if_present(fs::remove_dir_all(&self.dir)).map_err(explain_write);
        removed.map(drop).with_context(|| format!("cannot remove {}", self.dir.display()))
    }

    /// When a record was last saved or removed here.
    pub fn last_change(&self) -> Option<Timestamp> {
        fs::metadata(&self.dir).and_then(|found| found.modified()).map(Timestamp).ok()
    }

    /// Removes every record but `T`.
    pub fn clear_except<T: Record>(&self) -> anyhow::Result<()> {
        let mut others = self
            .children()?
            .into_iter()
            .map(|name| self.dir.join(name))
            .filter(|path| *path != self.path::<T>());
        others.try_for_each(|path| remove(&path).map(drop))
    }

    pub(super) fn children(&self) -> anyhow::Result<Vec<String>> {
        let list = || -> io::Result<Vec<String>> {
            let entries = if_present(fs::read_dir(&self.dir))?.into_iter().flatten();
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        };
        let mut names = list().with_context(|| format!("cannot list {}", self.dir.display()))?;
        names.sort();
        Ok(names)
    }
}

fn read<T: Record>(path: &Path) -> anyhow::Result<Option<T>> {
    let Some(bytes) =
        if_present(fs::read(path)).with_context(|| format!("cannot read {}", path.display()))?
    else {
        return Ok(None);
    };
    let stored = serde_json::from_slice::<Stored<T>>(&bytes);
    if !stored.as_ref().is_ok_and(|stored| stored.version <= FORMAT_VERSION) {
        refuse_newer(path, &bytes)?;
    }
    let stored = stored
        .map_err(|error| anyhow!("{} is corrupt ({error}): {}", path.display(), T::REPAIR))?;
    Ok(Some(stored.data))
}

fn remove(path: &Path) -> anyhow::Result<bool> {
    let removed = if_present(fs::remove_file(path)).map_err(explain_write);
    Ok(removed.with_context(|| format!("cannot remove {}", path.display()))?.is_some())
}

/// Replaces `path` so that a reader, or a crash, meets the old content or the new and nothing
/// between. Missing directories are made, and `mode` is narrowed by the umask.
pub fn write_atomically(path: &Path, content: &[u8], mode: u32) -> anyhow::Result<()> {
    let write = || {
        let dir = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(dir)?;
        let mut file = tempfile::Builder::new()
            .prefix(".firegate-unfinished-")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(dir)?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(explain_write).with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn explain_write(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => {
            anyhow!(
                "{error}; if a sandbox such as Codex's keeps it read-only, ask for escalation and \
                 run this again"
            )
        }
        _ => error.into(),
    }
}

fn refuse_newer(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    match serde_json::from_slice::<Stored<Option<IgnoredAny>>>(bytes) {
        Ok(Stored { version, .. }) if version > FORMAT_VERSION => {
            bail!(
                "{} has format {version}, from a newer firegate: upgrade this one",
                path.display()
            )
        }
        _ => Ok(()),
    }
}
