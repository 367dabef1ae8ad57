//! The supervisor's reply to a waiting system call.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use crate::model::Finding;
use crate::os::raw::linux::Listener;

/// Why a call does not go ahead as it is.
pub enum Stop {
    /// It fails with this error, and nothing is said: it would have failed anyway, or the program
    /// is known to cope.
    Fails(Errno),
    /// It fails with `EACCES`.
    Refused(Box<Finding>),
    /// It opens an empty file instead. An error would crash tools that read `.env` if there is one.
    Hidden { finding: Box<Finding>, closes_on_exec: bool },
    /// It opens this file for reading alone.
    ReadOnly { path: PathBuf, closes_on_exec: bool },
}

pub type Outcome<T = ()> = Result<T, Stop>;

impl From<Errno> for Stop {
    fn from(error: Errno) -> Self {
        Self::Fails(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Fails(Errno::from_io_error(&error).unwrap_or(Errno::ACCESS))
    }
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Refused(Box::new(finding))
    }
}

/// Ends the wait of the call `id`. Its caller may have been killed since, which is no fault.
pub fn send(listener: &Listener, id: u64, outcome: &Outcome) {
    let opens = |path: &Path, closes_on_exec| hand_over(listener, id, path, closes_on_exec).is_ok();
    let error = match outcome {
        Ok(()) => 0,
        Err(Stop::Fails(error)) => error.raw_os_error(),
        Err(Stop::Hidden { closes_on_exec, .. })
            if opens(Path::new("/dev/null"), *closes_on_exec) =>
        {
            return;
        }
        Err(Stop::ReadOnly { path, closes_on_exec }) if opens(path, *closes_on_exec) => return,
        Err(_) => libc::EACCES,
    };
    let flags = if error == 0 { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
    listener.answer(libc::seccomp_notif_resp { id, val: 0, error: -error, flags }).ok();
}

/// Ends the wait with the file at `path`, open for reading, as the call's result.
fn hand_over(listener: &Listener, id: u64, path: &Path, closes_on_exec: bool) -> io::Result<()> {
    let file = File::open(path)?;
    listener.hand_over(libc::seccomp_notif_addfd {
        id,
        flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
        srcfd: file.as_raw_fd() as u32,
        newfd: 0,
        newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
    })
}
