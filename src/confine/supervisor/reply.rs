//! What becomes of a system call that has waited.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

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
    let error = match outcome {
        Ok(()) => 0,
        Err(Stop::Fails(error)) => error.raw_os_error(),
        Err(Stop::Hidden { closes_on_exec, .. })
            if send_empty_file(listener, id, *closes_on_exec).is_ok() =>
        {
            return;
        }
        Err(Stop::Refused(_) | Stop::Hidden { .. }) => libc::EACCES,
    };
    let flags = if error == 0 { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
    listener.answer(libc::seccomp_notif_resp { id, val: 0, error: -error, flags }).ok();
}

fn send_empty_file(listener: &Listener, id: u64, closes_on_exec: bool) -> io::Result<()> {
    let empty = File::open("/dev/null")?;
    listener.hand_over(libc::seccomp_notif_addfd {
        id,
        flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
        srcfd: empty.as_raw_fd() as u32,
        newfd: 0,
        newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
    })
}
