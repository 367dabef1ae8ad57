//! The `[worktree]` settings that `init` proposes, from the lock files and env files that it finds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table};

use super::plan::{entries, exists};
use crate::git::{Ignores, Layout};
use crate::model::RepoPath;

#[derive(Deserialize)]
struct Known {
    copy: Vec<String>,
    install: Vec<Install>,
}

#[derive(Deserialize)]
struct Install {
    language: String,
    with: Vec<String>,
    run: Vec<String>,
}

/// The table as TOML, or nothing if a new work tree seems to need nothing.
pub(super) fn worktree_table(layout: &Layout) -> anyhow::Result<Option<String>> {
    let known: Known = toml::from_str(include_str!("../../policies/setup/worktree.toml"))?;
    let ignores = Ignores::new(layout);
    let is_ignored = |path: &Path, is_dir| {
        ignores.is_ignored(&RepoPath::new(path.as_os_str().as_encoded_bytes()), is_dir)
    };
    let mut copy = Array::new();
    let mut setup = Array::new();
    for dir in project_dirs(&layout.root) {
        if is_ignored(&dir, true)? {
            continue;
        }
        for file in known.copy.iter().map(|name| dir.join(name)) {
            if layout.root.join(&file).is_file() && is_ignored(&file, false)? {
                copy.extend(file.to_str());
            }
        }
        let mut languages = BTreeSet::new();
        for install in &known.install {
            // A lock file that git ignores will not be in the new work tree.
            let applies =
                install.with.iter().all(|name| exists(&layout.root.join(&dir).join(name)))
                    && !is_ignored(&dir.join(&install.with[0]), false)?;
            if applies && languages.insert(&install.language) {
                setup.extend(install.run.iter().map(|line| command(line, &dir)));
            }
        }
    }
    setup.iter_mut().for_each(|command| command.decor_mut().set_prefix("\n  "));
    setup.set_trailing_comma(true);
    setup.set_trailing("\n");
    let lists = [("copy", copy), ("setup", setup)].into_iter();
    let table = Table::from_iter(lists.filter(|(_, list)| !list.is_empty()));
    if table.is_empty() {
        return Ok(None);
    }
    let mut document = DocumentMut::new();
    document["worktree"] = Item::Table(table);
    Ok(Some(document.to_string()))
}

/// The root, as an empty path, and the directories right below it that are part of this repository.
fn project_dirs(root: &Path) -> impl Iterator<Item = PathBuf> {
    let below = entries(root).into_iter().filter(|name| {
        let dir = root.join(name);
        let is_shown = name.to_str().is_some_and(|name| !name.starts_with('.'));
        is_shown && dir.is_dir() && !dir.is_symlink() && !exists(&dir.join(".git"))
    });
    [PathBuf::new()].into_iter().chain(below)
}

fn command(line: &str, dir: &Path) -> InlineTable {
    let mut command = InlineTable::new();
    command.insert("run", Array::from_iter(line.split(' ')).into());
    if let Some(dir) = dir.to_str().filter(|dir| !dir.is_empty()) {
        command.insert("dir", dir.into());
    }
    command
}
