//! Finding a collateral file's *owner*: the path in scope that it travels with.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::engine::TreeView;
use crate::model::{Case, Pattern, RepoPath};
use crate::scope::Scope;

/// A placeholder for an arbitrary file name. Only a wildcard or a directory entry matches it.
pub const ANY_NAME: &str = "\u{fffc}";
const ANY_CHAR: char = '\u{fffc}';

/// Finds owners in the scope, and caches the look-ups that many files share.
#[derive(Default)]
pub struct Owners {
    /// One path for each scope entry, so that owners need not exist yet.
    declared: OnceLock<Vec<String>>,
    /// The files in scope that exist, by the directory that was searched.
    existing: Mutex<HashMap<String, Vec<String>>>,
}

impl Owners {
    /// The first owner in scope. The tree is searched only if the scope's own entries do not settle
    /// it.
    pub fn find(
        &self,
        owners: &[String],
        scope: &Scope,
        case: Case,
        around: &dyn TreeView,
    ) -> anyhow::Result<Option<String>> {
        let (wild, exact): (Vec<_>, Vec<_>) =
            owners.iter().partition(|owner| owner.contains(['*', '?']));
        let shown = |path: &str| Some(path.replace(ANY_NAME, "*"));
        if let Some(owner) =
            exact.iter().map(|owner| probe(owner)).find(|owner| scope.holds(owner, case))
        {
            return Ok(shown(&owner));
        }
        if wild.is_empty() {
            return Ok(None);
        }
        let owned = |files: &[String]| {
            wild.iter().find_map(|owner| {
                shown(files.iter().find(|file| is_owner(owner, file, scope, case))?)
            })
        };
        if let Some(owner) = owned(self.declared.get_or_init(|| declared(scope, case))) {
            return Ok(Some(owner));
        }
        let mut existing = self.existing.lock().unwrap_or_else(PoisonError::into_inner);
        for dir in search_dirs(&wild, scope) {
            if !existing.contains_key(dir) {
                let files = around.files_under(&RepoPath::new(dir))?;
                let files = files
                    .iter()
                    .map(|file| file.to_str().into_owned())
                    .filter(|file| scope.holds(file, case));
                existing.insert(dir.to_owned(), files.collect());
            }
            if let Some(owner) = owned(&existing[dir]) {
                return Ok(Some(owner));
            }
        }
        Ok(None)
    }
}

/// The path to test against the scope. For a directory owner, an arbitrary file in it.
fn probe(owner: &str) -> String {
    if owner.ends_with('/') { [owner, ANY_NAME].concat() } else { owner.to_owned() }
}

/// Whether the in-scope `file` is `owner`, or lies directly in the directory `owner`.
fn is_owner(owner: &str, file: &str, scope: &Scope, case: Case) -> bool {
    match (owner.strip_suffix('/'), file.rsplit_once('/')) {
        (Some(owner), Some((dir, _))) => {
            Pattern::glob_matches(owner, dir, case)
                && scope.holds(&[dir, "/", ANY_NAME].concat(), case)
        }
        (Some(_), None) => false,
        (None, _) => Pattern::glob_matches(owner, file, case),
    }
}

fn declared(scope: &Scope, case: Case) -> Vec<String> {
    let globs = scope.include().iter().flat_map(Pattern::globs);
    let paths = globs.map(|glob| Pattern::sample(glob, ANY_CHAR));
    paths.filter(|path| scope.holds(path, case)).collect()
}

/// The directories that could hold a file matching both an owner and a wildcard scope entry.
fn search_dirs<'s>(owners: &[&'s String], scope: &'s Scope) -> Vec<&'s str> {
    let fixed_dir = |glob: &'s str| {
        glob[..glob.find(['*', '?']).unwrap_or(0)].rsplit_once('/').map_or("", |(dir, _)| dir)
    };
    let holds = |outer: &str, inner: &str| RepoPath::new(inner).is_within(&RepoPath::new(outer));
    let entries =
        scope.include().iter().flat_map(Pattern::globs).filter(|glob| glob.contains(['*', '?']));
    let mut dirs: Vec<_> = entries
        .flat_map(|entry| owners.iter().map(move |owner| (fixed_dir(entry), fixed_dir(owner))))
        .filter_map(|(a, b)| if holds(a, b) { Some(b) } else { holds(b, a).then_some(a) })
        .collect();
    dirs.sort_unstable();
    dirs.dedup();
    dirs
}

/// Whether an owner is deleted too. A directory is gone only once nothing is left in it.
pub(super) fn goes_with_owner(
    owners: &[String],
    scope: &Scope,
    case: Case,
    around: &dyn TreeView,
) -> anyhow::Result<bool> {
    let deleted = around.deleted();
    for owner in owners {
        let mut gone = deleted.iter().map(RepoPath::to_str);
        let Some(file) =
            gone.find(|file| is_owner(owner, file, scope, case) && scope.holds(file, case))
        else {
            continue;
        };
        let dir = match owner.strip_suffix("**") {
            Some(dir) if !dir.contains('*') => dir,
            _ if owner.ends_with(['/', '*']) => file.rsplit_once('/').map_or("", |(dir, _)| dir),
            _ => return Ok(true),
        };
        let deleted: HashSet<_> = deleted.iter().collect();
        if around
            .files_under(&RepoPath::new(dir.trim_end_matches('/')))?
            .iter()
            .all(|file| deleted.contains(file))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
