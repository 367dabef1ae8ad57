//! Where a repository's parts lie, found with a few system calls instead of opening it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use anyhow::{Context, anyhow};
use gix::config::{File as Config, Source};

use crate::model::Case;
use crate::os::if_present;

/// The key in the repository's git config that moves firegate's state.
pub const STATE_DIR_KEY: &str = "firegate.stateDir";

/// The real paths of one work tree and its git directories.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The work tree; in a bare repository, the git directory.
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    local: OnceLock<Result<LocalConfig, String>>,
}

/// The keys of the repository's own config file that every tool call needs.
#[derive(Debug, Clone, Default)]
struct LocalConfig {
    ignore_case: bool,
    state_dir: Option<PathBuf>,
}

impl Layout {
    /// The nearest work tree at or above the real path `path`, which need not exist.
    pub fn discover(path: &Path) -> anyhow::Result<Option<Self>> {
        path.ancestors().find_map(|dir| Self::at(dir).transpose()).transpose()
    }

    /// The work tree whose root is the real path `root`, if it is one.
    pub fn at(root: &Path) -> anyhow::Result<Option<Self>> {
        let dot_git = root.join(".git");
        let Ok(metadata) = fs::symlink_metadata(&dot_git) else { return Ok(None) };
        let git_dir = if metadata.is_dir() {
            Some(dot_git)
        } else if dot_git.is_dir() {
            Some(fs::canonicalize(&dot_git)?)
        } else {
            follow(&dot_git, b"gitdir: ")
                .with_context(|| format!("cannot read {}", dot_git.display()))?
        };
        let is_repository = |git_dir: &PathBuf| fs::symlink_metadata(git_dir.join("HEAD")).is_ok();
        git_dir.filter(is_repository).map(|git_dir| Self::new(root.to_owned(), git_dir)).transpose()
    }

    pub fn new(root: PathBuf, git_dir: PathBuf) -> anyhow::Result<Self> {
        let pointer = git_dir.join("commondir");
        let common_dir =
            follow(&pointer, b"").with_context(|| format!("cannot read {}", pointer.display()))?;
        Ok(Self {
            root,
            common_dir: common_dir.unwrap_or_else(|| git_dir.clone()),
            git_dir,
            local: OnceLock::new(),
        })
    }

    /// The bare repository that the current directory is, if it is one.
    pub fn bare_here() -> Option<Self> {
        let dir = env::current_dir().ok()?;
        let is_bare = gix::discover::is_git(&dir).is_ok_and(|kind| kind.is_bare());
        is_bare.then(|| Self::new(dir.clone(), dir).ok())?
    }

    /// The repository that git runs a hook for, if git names it. The hook starts at the work tree's
    /// root, or on the receiving side in the git directory.
    pub fn from_environment() -> anyhow::Result<Option<Self>> {
        let Some(git_dir) = env::var_os("GIT_DIR") else { return Ok(None) };
        let git_dir = fs::canonicalize(&git_dir)
            .with_context(|| format!("cannot find {}", git_dir.display()))?;
        Self::new(env::current_dir().context("cannot tell the current directory")?, git_dir)
            .map(Some)
    }

    /// The checked-out branch, without `refs/heads/`; `None` on a detached head. It may have no
    /// commit yet.
    pub fn branch(&self) -> anyhow::Result<Option<String>> {
        let file = self.git_dir.join("HEAD");
        let head = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let target = match String::from_utf8_lossy(&head).trim_end().strip_prefix("ref: ") {
            // The placeholder that a reftable repository keeps for older tools.
            Some("refs/heads/.invalid") => {
                self.git().args(["symbolic-ref", "-q", "HEAD"]).answer()?
            }
            target => target.map(str::to_owned),
        };
        Ok(target.and_then(|target| target.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// The files that git writes when `branch` moves, here or on a remote. It may be given as
    /// `origin/main`. Few of them exist.
    pub fn ref_files(&self, branch: &str) -> Vec<PathBuf> {
        let names = [Some(branch), branch.split_once('/').map(|(_, rest)| rest)];
        let remotes = fs::read_dir(self.common_dir.join("refs/remotes")).into_iter().flatten();
        let dirs = ["", "refs/heads", "refs/remotes"].map(|dir| self.common_dir.join(dir));
        let dirs = dirs.into_iter().chain(remotes.flatten().map(|remote| remote.path()));
        let loose =
            dirs.flat_map(|dir| names.into_iter().flatten().map(move |name| dir.join(name)));
        loose.chain(["packed-refs", "reftable"].map(|name| self.common_dir.join(name))).collect()
    }

    /// Every work tree of the repository that still exists, the main one first.
    pub fn worktrees(&self) -> anyhow::Result<Vec<Self>> {
        let registry = self.common_dir.join("worktrees");
        let entries = if_present(fs::read_dir(&registry))
            .with_context(|| format!("cannot list {}", registry.display()))?;
        let mut linked = Vec::new();
        for entry in entries.into_iter().flatten().flatten().filter(|entry| entry.path().is_dir()) {
            let dot_git = follow(&entry.path().join("gitdir"), b"")?;
            linked.extend(dot_git.as_deref().and_then(Path::parent).map(Path::to_owned));
        }
        linked.sort();
        let main = if self.is_linked() { self.main_root() } else { Some(self.root.as_path()) };
        let mut found = Vec::new();
        for root in main.into_iter().chain(linked.iter().map(PathBuf::as_path)) {
            found.extend(Self::at(root)?.filter(|layout| layout.common_dir == self.common_dir));
        }
        Ok(found)
    }

    /// The main work tree, unless the repository is bare.
    pub fn main_tree(&self) -> anyhow::Result<Option<Self>> {
        Ok(self.worktrees()?.into_iter().find(|tree| !tree.is_linked()))
    }

    /// In a linked work tree, the root of the main one, unless the repository is bare.
    pub fn main_root(&self) -> Option<&Path> {
        self.common_dir.parent().filter(|_| self.is_linked() && self.common_dir.ends_with(".git"))
    }

    /// Whether this is a work tree that `git worktree add` made.
    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// A name for this work tree that is unique in the repository and survives a move.
    pub fn tree_id(&self) -> String {
        match self.git_dir.file_name().filter(|_| self.is_linked()) {
            Some(name) => format!("linked-{}", name.to_string_lossy()),
            None => "main".into(),
        }
    }

    /// Git probes the file system when it makes a repository, and keeps the answer as
    /// `core.ignoreCase`.
    pub fn case(&self) -> anyhow::Result<Case> {
        Ok(if self.local()?.ignore_case { Case::Insensitive } else { Case::Sensitive })
    }

    pub fn state_dir(&self) -> anyhow::Result<PathBuf> {
        let moved = self.local()?.state_dir.as_ref();
        Ok(moved.map_or_else(|| self.usual_state_dir(), |dir| self.common_dir.join(dir)))
    }

    /// Where the state lies unless git's config moves it.
    pub fn usual_state_dir(&self) -> PathBuf {
        self.common_dir.join("firegate")
    }

    fn local(&self) -> anyhow::Result<&LocalConfig> {
        let path = || self.common_dir.join("config");
        let read = || {
            // Where the state has been moved, a damaged file must not pass for a plain one.
            let has_usual_state = self.usual_state_dir().is_dir();
            if has_usual_state && !may_mention(&path(), &["ignorecase", "statedir"]) {
                return Ok(LocalConfig::default());
            }
            let config = Config::from_path_no_includes(path(), Source::Local)
                .map_err(|error| error.to_string())?;
            Ok(LocalConfig {
                ignore_case: matches!(config.boolean("core.ignoreCase"), Ok(Some(true))),
                state_dir: config.string(STATE_DIR_KEY).map(|dir| OsStr::from_bytes(&dir).into()),
            })
        };
        self.local
            .get_or_init(read)
            .as_ref()
            .map_err(|error| anyhow!("mend {}: {error}", path().display()))
    }
}

/// False only if the config file holds none of these words, in any case. Most hold none of those
/// that a hook asks about, and parsing them would take a twentieth of its time.
pub(super) fn may_mention(config: &Path, words: &[&str]) -> bool {
    let Ok(text) = fs::read_to_string(config) else { return true };
    let text = text.to_ascii_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// The directory that a pointer file names after `prefix`; `None` if either is missing.
fn follow(file: &Path, prefix: &[u8]) -> io::Result<Option<PathBuf>> {
    let resolve = |content: Vec<u8>| {
        let target = content.strip_prefix(prefix).ok_or(io::ErrorKind::NotFound)?.trim_ascii_end();
        fs::canonicalize(file.with_file_name("").join(OsStr::from_bytes(target)))
    };
    if_present(fs::read(file).and_then(resolve))
}
