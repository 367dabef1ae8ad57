//! What firegate remembers about a repository: fires, halts, locks and the audit log.

pub mod audit;
mod fire;
mod halt;
mod records;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Context;
pub use fire::{BaseAtArming, Ending, Fire, ScopeSource, Widening};
pub use halt::{ActiveRun, Halt};
pub use records::{FORMAT_VERSION, Record, RecordDir, RecordKind, Stored, write_atomically};

use crate::git::Layout;
use crate::model::IssueId;

/// The state directory. Nothing is created until something is saved.
#[derive(Debug, Clone)]
pub struct Store {
    dir: PathBuf,
}

impl Store {
    pub fn of(layout: &Layout) -> anyhow::Result<Self> {
        layout.state_dir().map(Self::at)
    }

    pub fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Records of the whole repository.
    pub fn shared(&self) -> RecordDir {
        RecordDir::new(self.dir.clone())
    }

    /// Records of one work tree, by [`Layout::tree_id`], that outlast its fires.
    pub fn tree(&self, tree_id: &str) -> RecordDir {
        RecordDir::new(self.dir.join("trees").join(tree_id))
    }

    /// Records of the fire in one work tree. They go when it is disarmed.
    pub fn fire_records(&self, tree_id: &str) -> RecordDir {
        RecordDir::new(self.dir.join("fires").join(tree_id))
    }

    /// Every work tree that has records, whether or not it still exists.
    pub fn trees(&self) -> anyhow::Result<Vec<String>> {
        RecordDir::new(self.dir.join("trees")).children()
    }

    /// Records of one conversation with an agent in one work tree.
    pub fn session(&self, tree_id: &str, session: &str) -> RecordDir {
        RecordDir::new(self.dir.join("trees").join(tree_id).join("sessions").join(session))
    }

    /// Every session that has records in a work tree.
    pub fn sessions(&self, tree_id: &str) -> anyhow::Result<Vec<String>> {
        RecordDir::new(self.dir.join("trees").join(tree_id).join("sessions")).children()
    }

    /// Records of one save.
    pub fn save(&self, folder: &str) -> RecordDir {
        RecordDir::new(self.dir.join("saves").join(folder))
    }

    /// Records of one issue.
    pub fn issue(&self, issue: &IssueId) -> RecordDir {
        RecordDir::new(self.dir.join("issues").join(issue.as_str()))
    }

    /// Every work tree that has a fire's records, whether or not it still exists.
    pub fn fire_trees(&self) -> anyhow::Result<Vec<String>> {
        RecordDir::new(self.dir.join("fires")).children()
    }

    /// Every issue that has records.
    pub fn issues(&self) -> anyhow::Result<Vec<IssueId>> {
        let names = RecordDir::new(self.dir.join("issues")).children()?;
        Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
    }

    /// Waits for the mutex `name`, which is held until the file is dropped or the process ends.
    pub fn lock(&self, name: &str) -> anyhow::Result<File> {
        let path = self.dir.join(format!("{name}.mutex"));
        let open = || {
            fs::create_dir_all(&self.dir)?;
            let file = File::options().create(true).append(true).open(&path)?;
            file.lock().map(|()| file)
        };
        open()
            .map_err(records::explain_write)
            .with_context(|| format!("cannot lock {}", path.display()))
    }
}
