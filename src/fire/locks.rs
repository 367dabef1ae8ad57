//! Scopes as locks: no two live fires of a repository may change the same path.

use std::path::Path;

use anyhow::Context;

use super::{Progress, Stage, Workspace, merged};
use crate::git::{Layout, Repo};
use crate::model::{Case, Cause, Refusal, text};
use crate::scope::{Footprint, Scope};
use crate::store::Fire;

const OVERLAPS_SHOWN: usize = 5;

/// A fire that has neither ended nor failed, in a work tree that still exists.
pub struct Holder {
    pub layout: Layout,
    pub fire: Fire,
}

/// The fires that hold locks, in every work tree that `counts`.
pub fn holders(
    workspace: &Workspace,
    counts: impl Fn(&Layout) -> bool,
) -> anyhow::Result<Vec<Holder>> {
    let mut holders = Vec::new();
    for layout in workspace.layout.worktrees()?.into_iter().filter(counts) {
        let fire = workspace.store.fire(&layout);
        let fire = fire.with_context(|| {
            format!("cannot tell what the fire in {} locks", layout.root.display())
        })?;
        let Some(fire) = fire.filter(|fire| fire.ended.is_none()) else { continue };
        let progress = Progress::load(&workspace.store, &fire.issue).ok().flatten();
        if progress.is_none_or(|progress| progress.stage() != Stage::Failed) {
            holders.push(Holder { layout, fire });
        }
    }
    Ok(holders)
}

/// Whether the branch of `fire` has been merged, as seen from the work tree `layout`.
pub fn is_merged(layout: &Layout, fire: &Fire) -> anyhow::Result<bool> {
    merged::is_merged(&Repo::open(layout)?, fire)
}

/// What `scope` locks in the work tree at `root`.
pub fn footprint<'a>(scope: &'a Scope, root: &Path, case: Case) -> Footprint<'a> {
    Footprint::new(scope, case, |path| root.join(path).is_file())
}

/// Refuses a scope that shares a path with a live fire, other than the one in the work tree `own`.
pub fn require_free(
    workspace: &Workspace,
    scope: &Scope,
    own: Option<&Layout>,
) -> anyhow::Result<()> {
    let ours = footprint(scope, &workspace.layout.root, workspace.case);
    for Holder { layout, fire } in
        holders(workspace, |layout| own.is_none_or(|own| own.tree_id() != layout.tree_id()))?
    {
        let shared =
            ours.shared_with(&footprint(&fire.scope, &layout.root, workspace.case), OVERLAPS_SHOWN);
        if shared.is_empty() || is_merged(&layout, &fire)? {
            continue;
        }
        let shared =
            shared.iter().map(|overlap| match (overlap.ours.as_str(), overlap.theirs.as_str()) {
                (ours, theirs) if ours == theirs => ours.to_owned(),
                (ours, theirs) if [ours, theirs].contains(&overlap.path.as_str()) => {
                    format!("{ours} with {theirs}")
                }
                (ours, theirs) => format!("{ours} with {theirs} (as in {})", overlap.path),
            });
        let message = format!(
            "the scope overlaps that of {}, armed {} ago in {}: {}\nWait for it to end, or \
             exclude the shared paths. A person may pass --allow-overlap.",
            fire.issue,
            fire.armed_at.rough_age(),
            text::plain(&layout.root.to_string_lossy()),
            text::plain(&shared.collect::<Vec<_>>().join(", ")),
        );
        return Err(Refusal::error(Cause::ScopeLocked, message));
    }
    Ok(())
}
