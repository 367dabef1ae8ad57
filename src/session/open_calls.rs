//! The calls that have started and not ended, one small file each.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::model::{Actor, RepoPath};

/// A call that the pre-tool hook did not deny.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OpenCall {
    pub actor: Actor,
    /// The real paths that it may change, with all under them, percent-encoded.
    reach: Vec<String>,
    /// What a person grants by letting it run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<Grant>,
    /// It runs firegate, which so learns whose command it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub runs_firegate: bool,
    /// The marker's own time, which comes from the same clock as the times of files.
    #[serde(skip, default = "SystemTime::now")]
    pub started: SystemTime,
    #[serde(skip)]
    file: PathBuf,
}

/// What a yes to one of firegate's questions means.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grant {
    /// A working rule is lifted for this file of the work tree at `root`.
    WorkingRule { root: PathBuf, path: RepoPath },
    /// A session fire's scope grows by this file or directory.
    Scope { root: PathBuf, path: RepoPath },
    /// The branch may be rewritten on its remote, once.
    Lease { branch: String },
}

impl OpenCall {
    pub fn new(actor: &Actor, reach: &[PathBuf]) -> Self {
        Self {
            actor: actor.clone(),
            reach: reach
                .iter()
                .map(|path| RepoPath::new(path.as_os_str().as_bytes()).encoded())
                .collect(),
            grants: Vec::new(),
            runs_firegate: false,
            started: SystemTime::now(),
            file: PathBuf::new(),
        }
    }

    pub(super) fn read(file: PathBuf) -> Option<Self> {
        let mut marker = File::open(&file).ok()?;
        let started = marker.metadata().ok()?.modified().ok()?;
        let mut json = Vec::with_capacity(1024);
        marker.read_to_end(&mut json).ok()?;
        Some(Self { started, file, ..serde_json::from_slice(&json).ok()? })
    }

    pub fn reach(&self) -> Vec<PathBuf> {
        self.reach.iter().map(|path| RepoPath::from_encoded(path).as_path().to_owned()).collect()
    }

    pub(super) fn reaches(&self, file: &Path) -> bool {
        self.reach.iter().any(|path| file.starts_with(RepoPath::from_encoded(path).as_path()))
    }

    /// Takes the marker away with no line in the journal.
    pub fn forget(&self) {
        fs::remove_file(&self.file).ok();
    }

    /// Takes a grant off the marker, so that it serves once.
    pub fn use_up(&self, grant: &Grant) {
        let grants = self.grants.iter().filter(|other| *other != grant).cloned().collect();
        let rewrite = || {
            fs::write(&self.file, serde_json::to_vec(&Self { grants, ..self.clone() })?)?;
            File::open(&self.file)?.set_modified(self.started)
        };
        rewrite().ok();
    }
}
