//! The saves that let a person get back whatever an agent's session replaces.

use std::fs;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Workspace, baseline};
use crate::diff::base::kept;
use crate::git::{Dirty, Disk, Oid};
use crate::model::{Actor, Author, RepoPath, Timestamp, text};
use crate::saves::{Checkpoint, Name, PERSONS_EDITS};
use crate::session;
use crate::store::Record;

/// With more untracked files than this, a session's checkpoint holds the tracked ones alone.
pub const MOST_UNTRACKED: usize = 5000;
const IDLE_SESSIONS_KEPT: Duration = Duration::from_secs(14 * 24 * 3600);

/// The state of a work tree before a session's first change to it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionStart {
    pub at: Timestamp,
    pub checkpoint: Checkpoint,
    /// The checkpoint has every uncommitted file.
    is_complete: bool,
}

impl Record for SessionStart {
    const NAME: &'static str = "session";
}

/// A commit that git is sure to keep, since the work will land on it.
pub fn lasting_commit(workspace: &Workspace) -> anyhow::Result<Option<Oid>> {
    kept(workspace.repo()?, workspace.fire.as_ref().and_then(|fire| fire.base.commit.as_ref()))
}

/// Whether the actor's session has made a call that may have changed this work tree.
pub fn has_begun(workspace: &Workspace) -> bool {
    workspace.session_records().is_some_and(|records| records.path::<SessionStart>().exists())
}

/// Takes the checkpoint `session`, unless this session has one here.
pub fn begin_session(workspace: &Workspace) -> anyhow::Result<()> {
    let Some(records) =
        workspace.session_records().filter(|records| !records.path::<SessionStart>().exists())
    else {
        return Ok(());
    };
    // Calls run side by side, and none may change a file before the checkpoint is whole.
    let _held = workspace.store.lock("sessions")?;
    if records.path::<SessionStart>().exists() {
        return Ok(());
    }
    let at = Timestamp::now();
    let dirty = workspace.repo()?.status()?;
    let is_small = dirty.iter().filter(|file| !file.is_tracked()).count() <= MOST_UNTRACKED;
    let saves = workspace.saves()?;
    let snapshot = saves.snapshot(Name::Session, &dirty, lasting_commit(workspace)?, is_small)?;
    let is_complete = snapshot.manifest.left_out().is_empty();
    records.save(&SessionStart { at, checkpoint: snapshot.checkpoint, is_complete })?;
    forget_old_sessions(workspace, &saves.all()?)
}

/// The sessions that have changed this work tree, each with its checkpoint. The one that was active
/// last comes last.
pub fn sessions(workspace: &Workspace) -> anyhow::Result<Vec<(Actor, Checkpoint)>> {
    let tree = workspace.layout.tree_id();
    let mut found = Vec::new();
    for session in workspace.store.sessions(&tree)? {
        let records = workspace.store.session(&tree, &session);
        if let Ok(Some(SessionStart { checkpoint, .. })) = records.load() {
            found.push((records.last_change(), Actor { session, agent: None }, checkpoint));
        }
    }
    found.sort_unstable_by_key(|(last_change, _, checkpoint)| (*last_change, checkpoint.at));
    Ok(found.into_iter().map(|(_, actor, checkpoint)| (actor, checkpoint)).collect())
}

/// A session's records go with its checkpoint. Those of one that changed nothing go by their age.
fn forget_old_sessions(workspace: &Workspace, listed: &[Checkpoint]) -> anyhow::Result<()> {
    let tree = workspace.layout.tree_id();
    for session in workspace.store.sessions(&tree)? {
        let records = workspace.store.session(&tree, &session);
        let is_old = match records.load() {
            Ok(Some(SessionStart { checkpoint, .. })) => {
                listed.iter().all(|other| other.manifest != checkpoint.manifest)
            }
            _ => records.last_change().is_some_and(|at| at.age() > IDLE_SESSIONS_KEPT),
        };
        if is_old {
            records.clear()?;
        }
    }
    Ok(())
}

/// Saves what a call is about to replace, and returns the checkpoint if there was anything to save.
///
/// All that is uncommitted at or under `discards` is saved. Of `replaces`, only what may be a
/// person's, and is in no earlier checkpoint.
pub fn save_before_call(
    workspace: &Workspace,
    discards: &[RepoPath],
    replaces: &[RepoPath],
) -> anyhow::Result<Option<Checkpoint>> {
    let mut files = unsaved(workspace, replaces);
    if files.is_empty() && discards.is_empty() {
        return Ok(None);
    }
    let repo = workspace.repo()?;
    let saves = workspace.saves()?;
    let (dirs, named): (Vec<_>, Vec<_>) =
        discards.iter().partition(|path| workspace.on_disk(path).is_dir());
    let head = repo.head()?;
    files.extend(named.iter().copied().cloned());
    let mut uncommitted = Vec::new();
    for path in files {
        uncommitted.extend(
            repo.dirty_file(head, &path)?
                .filter(|file| file.disk != Disk::Known(None))
                .map(|file| file.path),
        );
    }
    // A restore from a commit also replaces what is staged.
    let is_staged = |path: &&RepoPath| repo.is_tracked(path).unwrap_or(true);
    if !dirs.is_empty() || named.iter().any(is_staged) {
        let named: std::collections::HashSet<_> = named.into_iter().collect();
        let is_discarded = |file: &Dirty| {
            named.contains(&file.path) || dirs.iter().any(|dir| file.path.is_within(dir))
        };
        let dirty: Vec<_> = repo
            .status()?
            .into_iter()
            .filter(|file| is_discarded(file) && file.is_tracked())
            .collect();
        saves.staged(Name::Automatic("staged"), &dirty)?;
        uncommitted.extend(
            dirty.into_iter().filter(|file| file.disk != Disk::Known(None)).map(|file| file.path),
        );
    }
    uncommitted.retain(|path| !workspace.on_disk(path).is_dir());
    uncommitted.sort();
    uncommitted.dedup();
    let is_persons = |path: &RepoPath| workspace.author(path) == Author::Person;
    let name = Name::Automatic(match discards {
        [] if uncommitted.iter().any(is_persons) => PERSONS_EDITS,
        [] => "before-edit",
        _ => "before-undo",
    });
    (!uncommitted.is_empty()).then(|| saves.files(name, &uncommitted)).transpose()
}

/// Tells an agent how to get back what a call discards.
pub fn note_on(checkpoint: Checkpoint) -> String {
    let name = text::shell_word(&checkpoint.name);
    format!("firegate: what this replaces is saved. To get it back: firegate rollback {name} --yes")
}

/// Those of `paths` that no agent is known to have written since the session's checkpoint, which
/// does not have them as they are.
fn unsaved(workspace: &Workspace, paths: &[RepoPath]) -> Vec<RepoPath> {
    let start = match workspace.session_records().filter(|_| !paths.is_empty()) {
        Some(records) => {
            records.load::<SessionStart>().ok().flatten().filter(|start| start.is_complete)
        }
        None => None,
    };
    let is_in_checkpoint = |path: &RepoPath| {
        let found = fs::symlink_metadata(workspace.on_disk(path)).ok();
        start
            .as_ref()
            .zip(found)
            .is_some_and(|(start, found)| session::is_unchanged_since(&found, start.at.0))
    };
    paths
        .iter()
        .filter(|path| !is_in_checkpoint(path) && !workspace.author(path).is_agent())
        .cloned()
        .collect()
}

/// Saves and notes what a person has changed during a session, before a command of the agent's can
/// reach it.
pub fn save_persons_edits(workspace: &Workspace) -> anyhow::Result<()> {
    if !has_begun(workspace) {
        return Ok(());
    }
    let changes = baseline::recent_persons_changes(workspace)?.into_iter();
    let (removed, edited): (Vec<_>, Vec<_>) =
        changes.partition(|file| file.disk == Disk::Known(None));
    workspace.note_removals(removed.iter().map(|file| &file.path));
    let paths: Vec<_> = edited.into_iter().map(|file| file.path).collect();
    let mut seen = workspace.persons_edits().clone();
    seen.note(workspace.repo()?, paths.iter().take(MOST_UNTRACKED));
    if seen != *workspace.persons_edits() {
        workspace.tree_records().save(&seen)?;
    }
    let saves = workspace.saves()?;
    let mut paths = unsaved(workspace, &paths);
    paths.retain(|path| saves.would_leave_out(path).is_ok_and(|is_left_out| !is_left_out));
    if (1..=MOST_UNTRACKED).contains(&paths.len()) {
        saves.files(Name::Automatic(PERSONS_EDITS), &paths)?;
    }
    Ok(())
}
