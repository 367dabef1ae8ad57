//! The verdict on each change that a confined command makes to a file.
//!
//! The engine decides. This module skips it where the answer is already known, and tolerates temp
//! files that are about to be renamed, as `sed -i` and atomic saves make.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::io::Errno;

use super::git_dir;
use super::ledger::{Ledger, Mark};
use super::lookup::{Found, Kind};
use super::reply::{Outcome, Stop};
use super::secrets::Secrets;
use crate::check::confined::{Change, RunJudge};
use crate::confine::places::{Places, is_within, lists};
use crate::model::{Case, Finding, name_matches};
use crate::{os, report};

/// A halt, or a new scope, reaches a running command within this time.
const FACTS_LAST: Duration = Duration::from_secs(1);
/// Facts older than this are refreshed before refusing, so a widened scope counts at once.
const FACTS_LAST_TO_REFUSE: Duration = Duration::from_millis(10);

/// How likely it is that a new file is a temp file, about to be renamed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Novelty {
    /// Only its name or its directory could suggest so.
    Plain,
    /// It is created exclusively (`O_EXCL`), as temp files are, or moves with its directory.
    Likely,
}

pub struct Files<'a> {
    pub judge: RunJudge<'a>,
    places: &'a Places,
    ledger: Ledger,
    secrets: Secrets,
    /// For each directory that was asked about, whether anything in it may be changed.
    free_dirs: HashMap<OsString, bool>,
    /// An ignore file has been written since the facts were gathered.
    has_new_ignores: bool,
    hides_secrets: bool,
}

impl<'a> Files<'a> {
    pub fn new(judge: RunJudge<'a>, places: &'a Places, hides_secrets: bool) -> Self {
        let (ledger, secrets, free_dirs, has_new_ignores) = Default::default();
        Self { judge, places, ledger, secrets, free_dirs, has_new_ignores, hides_secrets }
    }

    /// The objection to letting the command see what `file` holds.
    pub fn against_reading(&mut self, file: &Found) -> Option<Finding> {
        if !self.hides_secrets || self.ledger.is_own(&file.path) {
            return None;
        }
        self.secrets.objection(file, &self.judge, self.places)
    }

    /// Judges one change, and notes it.
    pub fn change(&mut self, file: &Found, change: Change, novelty: Novelty) -> Outcome {
        let mark = self.permit(file, change, novelty)?;
        match change {
            Change::Remove { .. } => self.ledger.forget(&file.path),
            Change::Attributes => {}
            _ => self.note(&file.path, mark),
        }
        Ok(())
    }

    fn note(&mut self, path: &Path, mark: Mark) {
        self.has_new_ignores |= path.as_os_str().as_encoded_bytes().ends_with(b"/.gitignore");
        // Drop any answer that was cached for this directory before it existed.
        self.free_dirs.remove(path.as_os_str());
        self.ledger.set(path, mark);
    }

    /// A rename removes each file from one place and writes it in another. With `swaps`, the other
    /// way round too.
    pub fn rename(&mut self, from: &Found, to: &Found, swaps: bool) -> Outcome {
        let is_filled = || fs::read_dir(&to.path).is_ok_and(|mut entries| entries.next().is_some());
        if !swaps && from.kind == Kind::Dir && from.path != to.path && is_filled() {
            return Err(Errno::NOTEMPTY.into());
        }
        let mut moves = self.plan_rename(from, to)?;
        if swaps {
            moves.extend(self.plan_rename(to, from)?);
        }
        moves.iter().for_each(|(old, ..)| self.ledger.forget(old));
        moves.iter().for_each(|(_, new, mark)| self.note(new, *mark));
        Ok(())
    }

    /// The old path, the new path and the mark of all that a rename moves.
    fn plan_rename(&mut self, from: &Found, to: &Found) -> Outcome<Vec<(PathBuf, PathBuf, Mark)>> {
        let mark = self.permit_move(from, to, Novelty::Plain)?;
        let mut moves = vec![(from.path.clone(), to.path.clone(), mark)];
        if from.kind != Kind::Dir {
            return Ok(moves);
        }
        for entry in os::walk(&from.path).skip(1) {
            let old = Found::at(entry?.into_path())?;
            let inner = old.path.strip_prefix(&from.path).map_err(|_| Errno::INVAL)?;
            let new = Found::at(to.path.join(inner))?;
            let is_own = self.ledger.is_own(&old.path);
            let novelty = if is_own { Novelty::Likely } else { Novelty::Plain };
            let mark = self.permit_move(&old, &new, novelty)?;
            moves.push((old.path, new.path, mark));
        }
        Ok(moves)
    }

    fn permit_move(&mut self, from: &Found, to: &Found, novelty: Novelty) -> Outcome<Mark> {
        // What goes to a temp dir or among build output is as good as deleted.
        let lives_on = !self.is_free(&to.path);
        self.permit(from, Change::Remove { lives_on }, Novelty::Plain)?;
        self.permit_new_name(from, to, novelty)
    }

    /// A hard link counts as a write to its source, which it could be used to change.
    pub fn link(&mut self, from: &Found, to: &Found) -> Outcome {
        match self.permit(from, Change::Overwrite, Novelty::Plain) {
            // On `EXDEV`, programs fall back to copying the file.
            Err(Stop::Refused(_)) => return Err(Errno::XDEV.into()),
            outcome => outcome?,
        };
        let mark = self.permit_new_name(from, to, Novelty::Plain)?;
        self.note(&to.path, mark);
        Ok(())
    }

    /// Judges the name that `from` is about to get. A secret may not get one, since secrets are
    /// recognised by name.
    fn permit_new_name(&mut self, from: &Found, to: &Found, novelty: Novelty) -> Outcome<Mark> {
        if let Some(finding) = self.against_reading(from) {
            return Err(finding.into());
        }
        let change = if from.kind == Kind::Dir { Change::MakeDir } else { Change::Overwrite };
        let is_own = self.ledger.is_own(&from.path) || from.kind == Kind::Nameless;
        Ok(match self.permit(to, change, novelty)? {
            Mark::Made if !is_own => Mark::Changed,
            mark => mark,
        })
    }

    /// Judges `change`, and returns the mark that `file` will have after it.
    fn permit(&mut self, file: &Found, change: Change, novelty: Novelty) -> Outcome<Mark> {
        self.renew_facts(FACTS_LAST);
        let path = file.path.as_path();
        let known = self.ledger.mark_of(path).filter(|_| file.exists());
        let is_removal = matches!(change, Change::Remove { .. });
        let mark = if file.exists() { Mark::Changed } else { Mark::Made };
        if let Some(own @ (Mark::Made | Mark::Provisional)) = known {
            return Ok(own);
        }
        let is_content = !is_removal && change != Change::Attributes;
        let holds_nothing = file.kind == Kind::Channel || self.places.is_stream(path);
        if file.kind == Kind::Nameless || (is_content && holds_nothing && file.exists()) {
            return Ok(mark);
        }
        // Runtimes write to `/proc` to name threads and the like. Fail quietly: they cope.
        if is_within(path, Path::new("/proc")) || self.places.is_stream(path) && !is_removal {
            return if is_content { Err(Errno::ACCESS.into()) } else { Ok(mark) };
        }
        if let Some(outcome) = git_dir::permit(self.judge.workspace(), file, change) {
            return outcome.map(|()| mark);
        }

        // Git tracks no directories, and only an empty one can be removed.
        let is_about_dir = file.kind == Kind::Dir || change == Change::MakeDir;
        if is_about_dir && self.places.is_in_repository(path) {
            return Ok(mark);
        }
        if self.is_free(path) && !self.judge.may_be_ruled(path, file.exists()) {
            return Ok(mark);
        }
        match self.ask_engine(file, change) {
            Ok(()) => Ok(mark),
            Err(finding)
                if !file.exists()
                    && RunJudge::exceeds_scope(&finding)
                    && (novelty == Novelty::Likely || self.looks_temporary(path)) =>
            {
                Ok(Mark::Provisional)
            }
            Err(_) if self.renew_facts(FACTS_LAST_TO_REFUSE) => {
                self.ask_engine(file, change).map(|()| mark).map_err(Stop::Refused)
            }
            Err(finding) => Err(Stop::Refused(finding)),
        }
    }

    fn ask_engine(&mut self, file: &Found, change: Change) -> Result<(), Box<Finding>> {
        // What has been saved once is not saved again.
        let is_saved = self.ledger.mark_of(&file.path).is_some() || !file.exists();
        if let Some(note) = self.judge.permit(&file.path, change, !is_saved)? {
            report::warn(note);
        }
        Ok(())
    }

    /// Gathers the facts anew if they are older than `limit`, and returns whether it did.
    fn renew_facts(&mut self, limit: Duration) -> bool {
        let age = self.judge.age();
        let is_due = age >= limit || (self.has_new_ignores && limit < FACTS_LAST);
        if is_due {
            self.judge.renew();
            self.free_dirs.clear();
            self.has_new_ignores = false;
        }
        is_due
    }

    /// Whether `path` lies in a cache, a temp dir, or an ignored directory that can be made again.
    fn is_free(&mut self, path: &Path) -> bool {
        let Some(dir) = path.parent() else { return false };
        if self.places.is_in_cache(path) {
            return true;
        }
        if let Some(is_free) = self.free_dirs.get(dir.as_os_str()) {
            return *is_free;
        }
        // A free directory stays free even if the command creates a repository in it.
        let is_free = (self.ledger.is_own(dir) && self.is_free(dir)) || self.judge.is_free(dir);
        self.free_dirs.insert(dir.into(), is_free);
        is_free
    }

    fn looks_temporary(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        lists::TEMPORARY_NAMES.iter().any(|pattern| name_matches(pattern, &name, Case::Insensitive))
            || path.parent().is_some_and(|dir| self.ledger.is_own(dir))
    }

    /// Saves and removes the provisional files that are still outside the scope, less those younger
    /// than `grace`, and returns their findings.
    pub fn move_strays_aside(&mut self, grace: Duration) -> Vec<Finding> {
        let due = self.ledger.provisional().filter(|(_, made)| made.elapsed() >= grace);
        let mut paths: Vec<_> = due.map(|(path, _)| path.to_owned()).collect();
        paths.retain(|path| fs::symlink_metadata(path).is_ok_and(|found| !found.is_dir()));
        if paths.is_empty() {
            return Vec::new();
        }
        self.renew_facts(Duration::ZERO);
        let (findings, note) = self.judge.move_aside(&paths);
        for path in &paths {
            // The directories that were made for them go too, as far as they are empty now.
            let mut dirs = path.ancestors().skip(1).take_while(|dir| self.ledger.is_own(dir));
            dirs.try_for_each(fs::remove_dir).ok();
        }
        let with_note = |finding: Finding| Finding {
            message: format!("{} {note}", finding.message),
            ..finding
        };
        findings.into_iter().map(with_note).collect()
    }
}
