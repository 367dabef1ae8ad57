//! The record of agents' tool calls, which tells their changes from a person's.
//!
//! A call that may write leaves a marker when it starts, and a line in the journal when it ends. A
//! file's change time then says who changed it: if it lies within a call that could reach the file,
//! that call did, and otherwise a person. No file is read for this, and git is not asked.

mod journal;
mod open_calls;
mod persons_edits;
mod recording;

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use journal::{By, END_LENGTHS, Journal};
pub use open_calls::{Grant, OpenCall};
pub use persons_edits::PersonsEdits;

use crate::model::{Actor, Author};
use crate::store::Store;

/// The calls of all sessions in one repository. Failing to record one changes no verdict.
pub struct Calls {
    dir: PathBuf,
    journal: OnceLock<Journal>,
    journal_ends: [OnceLock<Journal>; END_LENGTHS.len()],
    open: OnceLock<Vec<OpenCall>>,
}

impl Calls {
    pub fn of(store: &Store) -> Self {
        Self {
            dir: store.dir().join("calls"),
            journal: OnceLock::new(),
            journal_ends: Default::default(),
            open: OnceLock::new(),
        }
    }

    /// Who last changed or removed `file`, which lies in the work tree at `root`.
    pub fn author(&self, root: &Path, file: &Path, asking: Option<&Actor>) -> Author {
        let Ok(found) = fs::symlink_metadata(file) else {
            return self.remover(file, asking);
        };
        match self.author_at(change_time(&found), file, asking) {
            // A file keeps its own times when a directory above it is renamed.
            Author::Person => self.author_at(changed_at(root, file), file, asking),
            author => author,
        }
    }

    /// A file that is gone has no time. Its directory has one, but only until something else
    /// changes there, so the journal notes removals once they have been seen.
    fn remover(&self, file: &Path, asking: Option<&Actor>) -> Author {
        if let Some(by) = self.journal().remover_of(file) {
            return by.author(asking);
        }
        let dir = file.ancestors().find_map(|dir| fs::symlink_metadata(dir).ok());
        dir.map_or(Author::Unknown, |dir| self.author_at(change_time(&dir), file, asking))
    }

    /// Who can have touched `file` at that moment.
    pub fn author_at(&self, moment: SystemTime, file: &Path, asking: Option<&Actor>) -> Author {
        let journal = self.journal_end(|end| end.reaches_back_to(moment));
        let authors: Vec<_> = journal.at(moment, file).map(|by| by.author(asking)).collect();
        let ended = [Author::Own, Author::Unknown, Author::OtherAgent]
            .into_iter()
            .find(|one| authors.contains(one));
        let is_running =
            || self.open().iter().any(|call| call.started <= moment && call.reaches(file));
        match ended {
            Some(author) => author,
            None if is_running() => Author::RunningCall,
            None if self.is_kept_at(moment) => Author::Person,
            None => Author::Unknown,
        }
    }

    /// Whether calls are on record, without which no change is known to be a person's.
    pub fn can_tell_persons(&self) -> bool {
        self.is_kept_at(SystemTime::now())
    }

    fn is_kept_at(&self, moment: SystemTime) -> bool {
        self.journal_end(|end| end.is_kept_at(moment)).is_kept_at(moment)
    }

    /// From now on, the actor's calls are on record.
    pub fn note_start(&self, actor: &Actor) {
        self.append(SystemTime::now(), &By::Agent(actor.clone()), &[]);
    }

    /// A call has ended whose start is not on record, so it may have begun at any time since the
    /// last.
    pub fn note_unseen_call(&self, reach: &[PathBuf]) {
        self.append(self.last_written().unwrap_or(UNIX_EPOCH), &By::Anyone, reach);
    }

    /// Puts on record who removed these files, as far as that can be told now.
    pub fn note_removals(&self, files: impl IntoIterator<Item = PathBuf>, asking: &Actor) {
        let unnoted = files.into_iter().filter(|file| self.journal().remover_of(file).is_none());
        let mut own = Vec::new();
        let mut persons = Vec::new();
        for file in unnoted {
            match self.remover(&file, Some(asking)) {
                Author::Own => own.push(file),
                Author::Person => persons.push(file),
                _ => {}
            }
        }
        for (by, files) in [(By::Agent(asking.clone()), own), (By::Person, persons)] {
            if !files.is_empty() {
                self.append(SystemTime::now(), &by, &files);
            }
        }
    }

    /// The session whose call runs this very command, where its shell says that it is `named`.
    pub fn caller(&self, named: Option<&Actor>) -> Option<Actor> {
        let running = self.open().iter().filter(|call| call.runs_firegate).map(|call| &call.actor);
        let is_named = |actor: &&Actor| named.is_some_and(|named| named.session == actor.session);
        // A command that a person types into the client passes no hook.
        let typed = || named.filter(|named| self.journal().knows(named));
        running.clone().find(is_named).or(running.clone().next()).or_else(typed).cloned()
    }

    /// The files and directories that the actor's calls could reach.
    pub fn reach_of(&self, actor: &Actor) -> Vec<PathBuf> {
        self.journal().reach_of(actor)
    }
}

/// The change time, since a program may set the modification time to anything.
fn change_time(found: &Metadata) -> SystemTime {
    UNIX_EPOCH
        + Duration::from_secs(found.ctime().unsigned_abs())
        + Duration::from_nanos(found.ctime_nsec().unsigned_abs())
}

/// When `file` last changed or was moved, be it with a directory under `root`. A rename changes a
/// directory's change time alone, while a new entry changes its modification time too.
pub fn changed_at(root: &Path, file: &Path) -> SystemTime {
    let dirs = file
        .ancestors()
        .skip(1)
        .take_while(|dir| *dir != root)
        .filter_map(|dir| fs::symlink_metadata(dir).ok());
    let renamed = dirs.filter(|dir| dir.modified().ok() != Some(change_time(dir)));
    let own =
        fs::symlink_metadata(file).map_or_else(|_| SystemTime::now(), |found| change_time(&found));
    renamed.map(|dir| change_time(&dir)).fold(own, SystemTime::max)
}

/// Whether the file is sure to be as it was at `moment`. A file's times may lag the clock, by up to
/// two seconds where the file system keeps no fractions.
pub fn is_unchanged_since(found: &Metadata, moment: SystemTime) -> bool {
    let lag =
        if found.ctime_nsec() == 0 { Duration::from_secs(2) } else { Duration::from_millis(10) };
    change_time(found) + lag < moment
}
