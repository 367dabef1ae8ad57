//! The changes that `init` or `uninstall` would make. They are worked out in full before any is
//! made, so that the same list can be shown, applied, or read by `doctor` as what is amiss.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use crate::git::{Layout, STATE_DIR_KEY};
use crate::model::named_enum;
use crate::os;
use crate::os::{dir_from_env, read_if_present};
use crate::store::write_atomically;

pub(super) const PLAIN: u32 = 0o666;
pub(super) const PRIVATE: u32 = 0o600;
pub(super) const EXECUTABLE: u32 = 0o777;

#[derive(Debug, Default)]
pub struct Plan {
    steps: Vec<(Change, Step)>,
    /// What cannot be done, each with its repair.
    pub problems: Vec<String>,
}

/// One change to a file.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Change {
    pub action: FileAction,
    pub path: String,
    /// What the file is for.
    pub purpose: String,
}

named_enum! {
    pub enum FileAction { Create, Update, Remove, Move, Link }
}

#[derive(Debug)]
enum Step {
    Write { path: PathBuf, content: Vec<u8>, mode: u32, over: Option<Vec<u8>> },
    Remove(PathBuf),
    Move { from: PathBuf, to: PathBuf },
    MoveState { from: PathBuf, to: PathBuf },
    Link { at: PathBuf, target: PathBuf },
    GitConfig(Vec<String>),
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The changes, with paths relative to `root` where they lie in it.
    pub fn changes(&self, root: &Path) -> Vec<Change> {
        let shorten = |change: &Change| Change {
            path: shown(Path::new(&change.path), root),
            ..change.clone()
        };
        self.steps.iter().map(|(change, _)| shorten(change)).collect()
    }

    /// What `path` will hold once the steps so far are made.
    pub(super) fn read(&self, path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
        let planned = self.steps.iter().rev().find_map(|(_, step)| match step {
            Step::Write { path: written, content, .. } if written == path => {
                Some(Some(content.clone()))
            }
            Step::Remove(gone)
            | Step::Move { from: gone, .. }
            | Step::MoveState { from: gone, .. }
                if gone == path =>
            {
                Some(None)
            }
            _ => None,
        });
        planned.map_or_else(|| read_if_present(path), Ok)
    }

    /// Gives `path` this content, unless it has it already.
    pub(super) fn write(
        &mut self,
        path: &Path,
        content: impl Into<Vec<u8>>,
        mode: u32,
        purpose: &str,
    ) -> anyhow::Result<()> {
        let content = content.into();
        let present = self.read(path)?;
        if present.as_ref() != Some(&content) || (mode == EXECUTABLE && !is_executable(path)) {
            let action = if present.is_some() { FileAction::Update } else { FileAction::Create };
            self.push(
                action,
                path,
                purpose,
                Step::Write { path: path.to_owned(), content, mode, over: present },
            );
        }
        Ok(())
    }

    /// Removes a file or link if it is there, and the directories that this leaves empty.
    pub(super) fn remove(&mut self, path: &Path, purpose: &str) {
        let is_planned =
            self.steps.iter().any(|(_, step)| matches!(step, Step::Remove(gone) if gone == path));
        if exists(path) && !is_planned {
            self.push(FileAction::Remove, path, purpose, Step::Remove(path.to_owned()));
        }
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path, purpose: &str) {
        self.push(
            FileAction::Move,
            from,
            purpose,
            Step::Move { from: from.to_owned(), to: to.to_owned() },
        );
    }

    /// Moves the state directory and points git's config at it.
    pub(super) fn move_state(&mut self, from: &Path, to: &Path, purpose: &str) {
        self.push(
            FileAction::Move,
            from,
            purpose,
            Step::MoveState { from: from.to_owned(), to: to.to_owned() },
        );
    }

    pub(super) fn link(&mut self, at: &Path, target: &Path, purpose: &str) {
        self.push(
            FileAction::Link,
            at,
            purpose,
            Step::Link { at: at.to_owned(), target: target.to_owned() },
        );
    }

    /// Runs `git config --local` with these arguments.
    pub(super) fn git_config(&mut self, layout: &Layout, arguments: &[&str], purpose: &str) {
        let step = Step::GitConfig(arguments.iter().map(ToString::to_string).collect());
        self.push(FileAction::Update, &layout.common_dir.join("config"), purpose, step);
    }

    fn push(&mut self, action: FileAction, path: &Path, purpose: &str, step: Step) {
        self.steps.push((
            Change { action, path: path.to_string_lossy().into_owned(), purpose: purpose.into() },
            step,
        ));
    }

    pub fn apply(&self, layout: &Layout) -> anyhow::Result<()> {
        for (change, step) in &self.steps {
            step.apply(layout).with_context(|| {
                format!(
                    "cannot {} {}; what came before it is done, and running this again goes on \
                     from here",
                    change.action, change.path
                )
            })?;
        }
        Ok(())
    }
}

impl Step {
    fn apply(&self, layout: &Layout) -> anyhow::Result<()> {
        let make_parent = |path: &Path| path.parent().map_or(Ok(()), fs::create_dir_all);
        match self {
            Self::Write { path, content, mode, over } => {
                ensure!(read_if_present(path)? == *over, "it has changed meanwhile");
                // A user's file stays what it was: behind its link, with its mode.
                let path = fs::canonicalize(path).unwrap_or_else(|_| path.clone());
                let kept = fs::metadata(&path)
                    .ok()
                    .filter(|_| *mode == PLAIN)
                    .map(|found| found.permissions().mode());
                write_atomically(&path, content, kept.unwrap_or(*mode))?;
                kept.map_or(Ok(()), |mode| {
                    fs::set_permissions(&path, Permissions::from_mode(mode))
                })?;
            }
            Self::Remove(path) => {
                fs::remove_file(path)?;
                prune(path, layout);
            }
            Self::Move { from, to } => {
                ensure!(!exists(to) || to.is_dir(), "{} has appeared meanwhile", to.display());
                make_parent(to)?;
                move_tree(from, to)?;
                prune(from, layout);
            }
            // The old state stays until the config names the new, so that no hook ever finds its
            // fire missing.
            Self::MoveState { from, to } => {
                let point = || layout.change_config([Path::new(STATE_DIR_KEY), to]);
                if let Err(error) = copy_tree(from, to).map_err(Into::into).and_then(|()| point()) {
                    fs::remove_dir_all(to).ok();
                    return Err(error);
                }
                fs::remove_dir_all(from)?;
            }
            Self::Link { at, target } => make_parent(at).and_then(|()| symlink(target, at))?,
            Self::GitConfig(arguments) => layout.change_config(arguments)?,
        }
        Ok(())
    }
}

/// Renames, or copies and then removes where the two lie on different file systems.
fn move_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            copy_tree(from, to).and_then(|()| fs::remove_dir_all(from))
        }
        outcome => outcome,
    }
}

fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in os::walk(from) {
        let source = entry?.into_path();
        let target: PathBuf =
            to.iter().chain(source.strip_prefix(from).unwrap_or(&source)).collect();
        if source.is_dir() {
            fs::create_dir_all(target)?
        } else {
            fs::copy(source, target).map(drop)?
        }
    }
    Ok(())
}

/// Removes the empty directories above `gone`, but not the home or the one that git made for hooks.
fn prune(gone: &Path, layout: &Layout) {
    let kept = [layout.common_dir.join("hooks"), dir_from_env("HOME").unwrap_or_default()];
    let _ = gone
        .ancestors()
        .skip(1)
        .take_while(|dir| kept.iter().all(|kept| kept != dir))
        .try_for_each(fs::remove_dir);
}

/// Whether the file holds `text`.
pub(super) fn mentions(path: &Path, text: &str) -> bool {
    fs::read(path).is_ok_and(|content| memchr::memmem::find(&content, text.as_bytes()).is_some())
}

/// True of a dangling link too.
pub(super) fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

pub(super) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// The names in a directory, sorted; none if it is missing.
pub(super) fn entries(dir: &Path) -> Vec<PathBuf> {
    let mut names: Vec<PathBuf> = fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().into())
        .collect();
    names.sort();
    names
}

/// `path` for a report: relative to `root` if it lies in it.
pub(super) fn shown(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned()
}
