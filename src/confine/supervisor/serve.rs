//! From a waiting system call to the change that it would make, and from a verdict to its answer.

use std::path::Path;
use std::time::Duration;

use rustix::io::Errno;

use super::caller::Caller;
use super::files::{Files, Novelty};
use super::git_dir;
use super::lookup::{Found, Kind};
use super::network::Network;
use super::reply::{self, Outcome, Stop};
use super::voice::Voice;
use crate::check::confined::{Change, RunJudge};
use crate::confine::filter::{self, Follows, PathArgument, WRITE_FLAGS, Watched};
use crate::confine::places::{Places, lists};
use crate::os::raw::linux::Listener;

/// If the command leaves processes running, they may still need a provisional file this new.
const GRACE: Duration = Duration::from_millis(20);

pub struct Supervisor<'a> {
    places: &'a Places,
    files: Files<'a>,
    network: Network,
    voice: Voice,
}

impl<'a> Supervisor<'a> {
    pub fn new(judge: RunJudge<'a>, places: &'a Places, writes_only: bool) -> Self {
        let files = Files::new(judge, places, !writes_only);
        Self { places, files, network: Network::default(), voice: Voice::default() }
    }

    /// Answers the next call.
    pub fn serve(&mut self, listener: &Listener) {
        // This fails if a signal has interrupted the call.
        let Ok(call) = listener.receive() else { return };
        let caller = Caller { thread: call.pid, arguments: call.data.args };
        let outcome = match filter::watched(call.data.nr.into()) {
            Some(watched) => self.judge(watched, &caller),
            None => Err(Errno::NOSYS.into()),
        };
        match &outcome {
            Err(Stop::Refused(finding)) => self.voice.refuse(finding, &self.files.judge),
            Err(Stop::Hidden { finding, .. }) => self.voice.hide(finding, &self.files.judge),
            Ok(()) | Err(Stop::Fails(_) | Stop::ReadOnly { .. }) => {}
        }
        reply::send(listener, call.id, &outcome);
    }

    /// Cleans up and reports after the command ends. `is_last`: no process of its is left running.
    pub fn wind_up(&mut self, is_last: bool, has_failed: bool) {
        self.move_strays_aside(if is_last { Duration::ZERO } else { GRACE });
        self.voice.conclude(has_failed, &self.files.judge);
        if is_last {
            self.files.judge.finish();
        }
    }

    fn move_strays_aside(&mut self, grace: Duration) {
        for finding in self.files.move_strays_aside(grace) {
            self.voice.refuse(&finding, &self.files.judge);
        }
    }

    fn judge(&mut self, watched: Watched, caller: &Caller) -> Outcome {
        let flags_in = |place: Option<usize>| place.map_or(0, |place| caller.number(place));
        match watched {
            Watched::Open { file, flags } => {
                let of_creat = libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC;
                self.open(caller, file, flags.map_or(of_creat, |place| caller.number(place)))
            }
            Watched::Truncate => {
                let file = caller.find(PathArgument { dir: None, path: 0 }, true)?;
                self.change(&present(file)?, Change::Overwrite)
            }
            Watched::TruncateOpenFile => self.change(&caller.open_file(0)?, Change::Edit),
            Watched::Remove(file) => self
                .change(&present(caller.find(file, false)?)?, Change::Remove { lives_on: false }),
            Watched::Rename { from, to, flags } => {
                let has = |flag: u32| flags_in(flags) as u32 & flag != 0;
                let from = present(caller.find(from, false)?)?;
                let to = caller.find(to, false)?;
                let to = if has(libc::RENAME_NOREPLACE) { absent(to)? } else { to };
                self.files.rename(&from, &to, has(libc::RENAME_EXCHANGE) && to.exists())
            }
            Watched::Link { from, to, flags } => {
                let from = caller.find(from, flags_in(flags) & libc::AT_SYMLINK_FOLLOW != 0)?;
                self.files.link(&present(from)?, &absent(caller.find(to, false)?)?)
            }
            Watched::MakeDir(dir) => {
                let dir = absent(caller.find(dir, false)?)?;
                self.change(&dir, Change::MakeDir)?;
                self.places.make_if_cache(&dir.path);
                Ok(())
            }
            Watched::MakeEntry(file) => {
                let entry = absent(caller.find(file, false)?)?;
                self.files.change(&entry, Change::Overwrite, Novelty::Likely)
            }
            Watched::Attributes(file, follows) => {
                let follow = match follows {
                    Follows::Always => true,
                    Follows::Never => false,
                    Follows::ByFlags(place) => {
                        caller.number(place) & libc::AT_SYMLINK_NOFOLLOW == 0
                    }
                };
                self.change(&present(caller.find(file, follow)?)?, Change::Attributes)
            }
            Watched::AttributesOfOpenFile => self.change(&caller.open_file(0)?, Change::Attributes),
            Watched::Bind => self.network.bind(caller),
            Watched::Connect => self.network.connect(caller),
            Watched::SendTo => self.network.send_to(caller, caller.arguments[4], caller.number(5)),
            Watched::SendMessage => self.network.send_messages(caller, 1),
            Watched::SendMessages => {
                self.network.send_messages(caller, caller.number(2) as u32 as usize)
            }
        }
    }

    fn change(&mut self, file: &Found, change: Change) -> Outcome {
        self.files.change(file, change, Novelty::Plain)
    }

    fn open(&mut self, caller: &Caller, file: PathArgument, flags: i32) -> Outcome {
        let has = |wanted: i32| flags & wanted == wanted;
        // A file with no name is judged when it is given one.
        if has(libc::O_TMPFILE) || has(libc::O_PATH) {
            return Ok(());
        }
        let closes_on_exec = has(libc::O_CLOEXEC);
        let writes = flags & WRITE_FLAGS != 0;
        let path = caller.path(file)?;
        if !writes && self.places.is_public(&path) {
            return Ok(());
        }
        let is_exclusive = has(libc::O_CREAT | libc::O_EXCL);
        let file = caller.locate(file, path, !is_exclusive && !has(libc::O_NOFOLLOW))?;
        match file.kind {
            Kind::Missing if !writes => return Ok(()),
            Kind::Missing if !has(libc::O_CREAT) => return Err(Errno::NOENT.into()),
            Kind::Missing => {}
            _ if is_exclusive => return Err(Errno::EXIST.into()),
            // Neither can be opened for writing, and the kernel says so.
            Kind::Dir | Kind::Link => return Ok(()),
            _ => {}
        }
        if flags & libc::O_ACCMODE != libc::O_WRONLY
            && let Some(finding) = self.files.against_reading(&file).map(Box::new)
        {
            return Err(match writes {
                true => Stop::Refused(finding),
                false => Stop::Hidden { finding, closes_on_exec },
            });
        }
        // `flock` opens for reading, and makes the file only if there is none.
        if !writes || (file.exists() && flags & WRITE_FLAGS == libc::O_CREAT) {
            return Ok(());
        }
        // Remove provisional files before git can stage them.
        if git_dir::is_index_lock(self.files.judge.workspace(), &file.path) && caller.is_staging() {
            self.move_strays_aside(Duration::ZERO);
        }
        let change = match has(libc::O_TRUNC) {
            true => Change::Overwrite,
            false if has(libc::O_APPEND) => Change::Append,
            false => Change::Edit,
        };
        let novelty = if is_exclusive { Novelty::Likely } else { Novelty::Plain };
        let may_only_read = change == Change::Edit && has(libc::O_RDWR) && file.kind == Kind::File;
        match self.files.change(&file, change, novelty) {
            // Give `ENOENT`: many programs then create the directory and try again.
            Err(_) if !file.path.parent().is_some_and(Path::exists) => Err(Errno::NOENT.into()),
            Err(Stop::Refused(_)) if may_only_read && caller.is_one_of(lists::EAGER_WRITERS) => {
                Err(Stop::ReadOnly { path: file.path, closes_on_exec })
            }
            outcome => outcome,
        }
    }
}

/// Fails with `ENOENT` for a missing file. Leaving that to the kernel would be a race: the file
/// could appear in between, and be changed without a verdict.
fn present(file: Found) -> Result<Found, Errno> {
    if file.exists() { Ok(file) } else { Err(Errno::NOENT) }
}

fn absent(file: Found) -> Result<Found, Errno> {
    if file.exists() { Err(Errno::EXIST) } else { Ok(file) }
}
