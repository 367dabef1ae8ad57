//! Keeping secrets from a confined command, under any name.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::lookup::{Found, Kind};
use crate::check::confined::RunJudge;
use crate::confine::places::{Places, is_within};
use crate::model::Finding;
use crate::{os, shell};

/// How deep the home directory's hidden folders are searched for secrets with a second name.
const HOME_DEPTH: usize = 3;

#[derive(Default)]
pub struct Secrets {
    /// The secrets that have hard links, by device and inode. Built when the command first opens a
    /// file with several links.
    linked: Option<HashMap<(u64, u64), PathBuf>>,
}

impl Secrets {
    /// The objection to reading `file`. Symbolic links have been followed by now.
    pub fn objection(
        &mut self,
        file: &Found,
        judge: &RunJudge<'_>,
        places: &Places,
    ) -> Option<Finding> {
        if file.kind != Kind::File {
            return None;
        }
        // `.env` is a secret wherever it points.
        let mut names = file.aliases.iter().chain([&file.path]);
        names.find_map(|name| judge.against_reading(name)).or_else(|| {
            // Skip installed files: package managers and compilers hard-link thousands.
            let inode = file.shared_inode.filter(|_| !is_installed(&file.path, judge, places))?;
            let secret = self.linked.get_or_insert_with(|| linked_secrets(judge)).get(&inode)?;
            judge.against_reading(secret)
        })
    }
}

fn is_installed(path: &Path, judge: &RunJudge<'_>, places: &Places) -> bool {
    let is_ours = places.is_in_repository(path) || judge.is_in_home_or_temp(path);
    !is_ours || places.is_in_cache(path) || path.iter().any(shell::is_dependency_folder)
}

fn linked_secrets(judge: &RunJudge<'_>) -> HashMap<(u64, u64), PathBuf> {
    let mut secrets = HashMap::new();
    let root = &judge.workspace().layout.root;
    let mut pending = vec![root.clone()];
    let mut consider = |path: &Path| {
        if judge.may_be_secret(path)
            && let Some(found) = path.metadata().ok().filter(|found| found.nlink() > 1)
        {
            secrets.insert((found.dev(), found.ino()), path.to_owned());
        }
    };
    while let Some(dir) = pending.pop() {
        for entry in dir.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                consider(&path);
            } else if !shell::is_dependency_folder(&entry.file_name()) && !judge.is_rebuilt(&path) {
                pending.push(path);
            }
        }
    }
    if let Some(home) = os::home().and_then(|home| home.canonicalize().ok()) {
        let mut walk = WalkBuilder::new(home);
        walk.standard_filters(false).max_depth(Some(HOME_DEPTH)).filter_entry(|entry| {
            entry.depth() > 1 || entry.file_name().as_encoded_bytes().starts_with(b".")
        });
        let files = walk.build().flatten().filter(|entry| !is_within(entry.path(), root));
        files.for_each(|entry| consider(entry.path()));
    }
    secrets
}
