//! Checks of the config and of the state.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};
use serde::de::IgnoredAny;

use super::Check;
use crate::config::{self, PROJECT_FILE};
use crate::fire::{Workspace, baseline};
use crate::git::Layout;
use crate::os;
use crate::store::{FORMAT_VERSION, Fire, Record, RecordKind, Store, Stored};

pub(super) fn check_config(layout: &Layout) -> Vec<Check> {
    let policy = config::project_source(&layout.root)
        .and_then(|source| Ok((config::load(source.as_ref(), None)?, source)));
    let source = match policy {
        Ok((_, source)) => source,
        Err(error) => {
            return vec![Check::fail(
                "config",
                format!("{error:#}"),
                "mend that file; until then every change is refused",
            )];
        }
    };
    let mut checks = vec![Check::ok(
        "config",
        if source.is_some() {
            format!("{PROJECT_FILE} is sound")
        } else {
            "the defaults apply".into()
        },
    )];
    // If the record of what is trusted cannot be read, the state's check says so.
    let trusted = Store::of(layout).and_then(|store| config::load(source.as_ref(), Some(&store)));
    if let Some(policy) = trusted.ok().filter(|policy| !policy.untrusted.is_empty()) {
        let detail = format!("not in force until trusted: {}", policy.untrusted.join(", "));
        checks.push(Check::warn("config", detail, "read those keys, then run `firegate trust`"));
    }
    checks
}

pub(super) fn check_state(layout: &Layout, kinds: &[RecordKind]) -> Vec<Check> {
    let store = match Store::of(layout) {
        Ok(store) => store,
        Err(error) => return vec![Check::fail("state", format!("{error:#}"), "mend git's config")],
    };
    let dir = store.dir();
    if dir.exists() && fs::read_dir(dir).is_err() {
        return vec![Check::fail(
            "state",
            format!("{} is no directory that can be read", dir.display()),
            "mend or remove it",
        )];
    }
    let mut checks = Vec::new();
    let mut errors = unreadable_records(layout, &store, &mut checks);
    errors.dedup();
    checks.extend(errors.iter().map(|error| Check::of_error("state", error)));
    let is_reported =
        |file: &PathBuf| errors.iter().any(|error| error.contains(&*file.to_string_lossy()));
    checks.extend(
        records(dir)
            .iter()
            .filter(|file| !is_reported(file))
            .filter_map(|file| check_record(file, dir, kinds)),
    );

    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(dir);
    let log = store
        .log_files()
        .into_iter()
        .rfind(|log| log.exists() && (log.is_dir() || access(log, Access::WRITE_OK).is_err()));
    if access(nearest, Access::WRITE_OK).is_err() {
        let fix =
            "outside a sandbox, make it writable or move it with `firegate init --state-dir DIR`";
        checks.push(Check::warn(
            "state",
            format!("{} is read-only, so nothing can be armed or logged", dir.display()),
            fix,
        ));
    } else if let Some(log) = log {
        checks.push(Check::warn(
            "state",
            format!("{} cannot be written", log.display()),
            "remove it",
        ));
    }
    if !checks.iter().any(|check| check.name == "state") {
        checks.insert(0, Check::ok("state", format!("{} is sound", dir.display())));
    }
    checks
}

/// Reads what a hook would read, in every work tree. What it learns of this one's fire goes to
/// `checks`.
fn unreadable_records(layout: &Layout, store: &Store, checks: &mut Vec<Check>) -> Vec<String> {
    let mut errors = Vec::new();
    let trees = layout.worktrees().unwrap_or_else(|_| vec![layout.clone()]);
    for tree in &trees {
        errors.extend(store.fire(tree).err());
        // A config that does not load has a check of its own.
        let Ok(workspace) = Workspace::open(tree.clone()) else { continue };
        match describe(&workspace) {
            Ok(found) if tree.root == layout.root => checks.extend(found),
            outcome => errors.extend(outcome.err()),
        }
    }
    let gone = store
        .fire_trees()
        .unwrap_or_default()
        .into_iter()
        .filter(|id| trees.iter().all(|tree| tree.tree_id() != *id));
    checks.extend(gone.map(|id| {
        let fix = format!(
            "if it is gone for good, delete {}",
            store.dir().join("fires").join(&id).display()
        );
        Check::warn("fire", format!("the work tree of a fire ({id}) cannot be found"), fix)
    }));
    errors.iter().map(|error| format!("{error:#}")).collect()
}

fn describe(workspace: &Workspace) -> anyhow::Result<Vec<Check>> {
    let mut checks = vec![match &workspace.fire {
        Some(fire) => Check::ok("fire", format!("{} is armed here", fire.issue)),
        None => Check::ok("fire", "none is armed here, so only the ceiling holds"),
    }];
    baseline::persons_changes(workspace)?;
    let claim = workspace.active_run()?;
    if let Some(halt) =
        workspace.halt(workspace.issue().or(claim.as_ref().map(|claim| &claim.issue)))?
    {
        checks.push(Check::warn("halt", halt, "lift it when the work may go on"));
    }
    if let Some(issue) = claim.filter(|claim| claim.closed).map(|claim| claim.issue) {
        let fix = format!(
            "run `firegate approve {issue}`, or `firegate cleanup {issue}` if that run is dead"
        );
        checks.push(Check::warn(
            "claim",
            format!("agents may not write here until the dispatch of {issue} is approved"),
            fix,
        ));
    }
    Ok(checks)
}

fn records(dir: &Path) -> Vec<PathBuf> {
    let paths = os::walk(dir).flatten().map(|entry| entry.into_path());
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "json") && !path.is_dir())
        .collect()
}

fn check_record(file: &Path, dir: &Path, kinds: &[RecordKind]) -> Option<Check> {
    if let Some(kind) =
        kinds.iter().find(|kind| file.file_stem().is_some_and(|name| name == kind.name))
    {
        let check = Check::of_error("state", &format!("{:#}", (kind.open)(file).err()?));
        // An issue's copy of its last fire is armed nowhere, so disarming would not mend it.
        let is_copy = kind.name == Fire::NAME
            && file.starts_with(dir.join("issues"))
            && check.detail.contains("corrupt");
        return Some(if is_copy {
            Check::fail("state", check.detail, "a person deletes that file")
        } else {
            check
        });
    }
    let stored = fs::read(file)
        .map_err(anyhow::Error::from)
        .and_then(|bytes| Ok(serde_json::from_slice::<Stored<IgnoredAny>>(&bytes)?));
    match stored {
        Ok(stored) if stored.version <= FORMAT_VERSION => None,
        Ok(_) => Some(Check::fail(
            "state",
            format!("{} is from a newer firegate", file.display()),
            "upgrade this one",
        )),
        Err(error) => Some(Check::fail(
            "state",
            format!("{} is corrupt ({error})", file.display()),
            "delete that file",
        )),
    }
}
