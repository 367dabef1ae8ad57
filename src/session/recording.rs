//! Putting calls on record.

use std::fmt::Write as _;
use std::fs;
use std::fs::File;
use std::io::Write as _;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::journal::{By, END_LENGTHS, Journal, MAX_BYTES, drop_older_half, encoded, nanoseconds};
use super::{Calls, OpenCall};
use crate::model::{Actor, Call};

impl Calls {
    fn journal_file(&self) -> PathBuf {
        self.dir.with_extension("log")
    }

    pub(super) fn journal(&self) -> &Journal {
        self.journal.get_or_init(|| Journal::read(&self.journal_file(), u64::MAX))
    }

    /// The shortest end of the journal that `is_enough`, or else all of it.
    pub(super) fn journal_end(&self, is_enough: impl Fn(&Journal) -> bool) -> &Journal {
        let ends = self.journal_ends.iter().zip(END_LENGTHS);
        ends.map(|(end, length)| end.get_or_init(|| Journal::read(&self.journal_file(), length)))
            .find(|end| end.is_whole || is_enough(end))
            .unwrap_or_else(|| self.journal())
    }

    pub(super) fn last_written(&self) -> Option<SystemTime> {
        fs::metadata(self.journal_file()).ok()?.modified().ok()
    }

    /// Adds a line that ends now.
    pub(super) fn append(&self, start: SystemTime, by: &By, reach: &[PathBuf]) {
        let mut line =
            format!("{} {} {}", nanoseconds(start), nanoseconds(SystemTime::now()), by.word());
        for path in reach {
            let sign = if fs::symlink_metadata(path).is_ok() { '+' } else { '-' };
            let _ = write!(line, " {sign}{}", encoded(path));
        }
        line.push('\n');
        let file = self.journal_file();
        let write = || {
            let open = || File::options().create(true).append(true).open(&file);
            let mut journal =
                open().or_else(|_| fs::create_dir_all(&self.dir).and_then(|()| open()))?;
            // One write in append mode, so that lines of calls that end together never mix.
            journal.write_all(line.as_bytes())?;
            if journal.metadata()?.len() > MAX_BYTES && journal.try_lock().is_ok() {
                drop_older_half(&file)?;
            }
            anyhow::Ok(())
        };
        write().ok();
    }

    fn marker(&self, call: &Call) -> PathBuf {
        self.dir.join(format!("{}.{}", call.actor.session, call.id))
    }

    pub fn begin(&self, call: &Call, open: &OpenCall) {
        let Ok(json) = serde_json::to_vec(open) else { return };
        let write = || {
            // Emptying a file first would have ext4 send it to the disk at once.
            let path = self.marker(call);
            let mut marker = File::options().create(true).write(true).truncate(false).open(path)?;
            marker.write_all(&json)?;
            let length = json.len() as u64;
            if marker.metadata()?.len() > length { marker.set_len(length) } else { Ok(()) }
        };
        write().or_else(|_| fs::create_dir_all(&self.dir).and_then(|()| write())).ok();
    }

    /// Ends the call, if its start is on record.
    pub fn end(&self, call: &Call) -> Option<OpenCall> {
        OpenCall::read(self.marker(call)).inspect(|open| self.close(open))
    }

    /// Some hosts send no event after a call that failed, so the end of a turn ends its calls.
    pub fn end_all_of(&self, actor: &Actor) {
        self.list().iter().filter(|open| open.actor == *actor).for_each(|open| self.close(open));
    }

    /// A person has spoken, so the actor's open calls are ones that they turned down.
    pub fn forget_all_of(&self, actor: &Actor) {
        self.list().iter().filter(|open| open.actor == *actor).for_each(OpenCall::forget);
    }

    fn close(&self, open: &OpenCall) {
        self.append(open.started, &By::Agent(open.actor.clone()), &open.reach());
        open.forget();
    }

    /// The open calls as they were when this was first asked, the newest first.
    pub fn open(&self) -> &[OpenCall] {
        self.open.get_or_init(|| self.list())
    }

    fn list(&self) -> Vec<OpenCall> {
        let markers = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut open: Vec<_> = markers.filter_map(|entry| OpenCall::read(entry.path())).collect();
        open.retain(|call| call.started.elapsed().unwrap_or_default() < STALE_AFTER);
        open.sort_by_key(|call| std::cmp::Reverse(call.started));
        open
    }

    /// Removes the markers of sessions that died.
    pub fn tidy(&self) {
        for marker in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let age =
                marker.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > STALE_AFTER) {
                fs::remove_file(marker.path()).ok();
            }
        }
    }
}

/// A marker this old was left by a session that died.
const STALE_AFTER: Duration = Duration::from_secs(12 * 3600);
