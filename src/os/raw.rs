//! The system calls that have no safe wrapper. All `unsafe` code is here.
#![allow(unsafe_code)]

use std::sync::OnceLock;

/// What a process prints, and then ends with success, when its time is up.
static LAST_WORDS: OnceLock<String> = OnceLock::new();

/// Has the process print `last_words` and end after `seconds`, whatever it is doing by then. A
/// thread could do the same, but starting one takes a tenth as long as a whole decision.
pub fn give_up_after(seconds: u32, last_words: String) {
    extern "C" fn give_up(_signal: libc::c_int) {
        let words = LAST_WORDS.get().map_or("", String::as_str);
        // SAFETY: both calls are allowed in a signal handler, and `words` is never freed.
        unsafe {
            libc::write(libc::STDOUT_FILENO, words.as_ptr().cast(), words.len());
            libc::_exit(0);
        }
    }
    LAST_WORDS.get_or_init(|| last_words);
    // SAFETY: the handler reads only what was set above.
    unsafe {
        libc::signal(libc::SIGALRM, give_up as *const () as libc::sighandler_t);
        libc::alarm(seconds);
    }
}

/// Takes back [`give_up_after`].
pub fn keep_going() {
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(0) };
}

/// What confining a command takes of Linux. Whoever forks or launches must have only one thread.
#[cfg(can_confine)]
pub mod linux {
    use std::ffi::{CString, c_int, c_void};
    use std::fs::File;
    use std::io::{self, Read};
    use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
    use std::{mem, ptr};

    use rustix::process::{Pid, Signal};

    fn checked<T: PartialOrd + Default>(returned: T) -> io::Result<T> {
        if returned < T::default() { Err(io::Error::last_os_error()) } else { Ok(returned) }
    }

    /// The child's id in the parent, and `None` in the child.
    pub fn fork() -> io::Result<Option<Pid>> {
        // SAFETY: with one thread, no lock is held in the copy.
        checked(unsafe { libc::fork() }).map(Pid::from_raw)
    }

    /// Ends a forked process without the parent's exit handlers.
    pub fn exit_now() -> ! {
        // SAFETY: it takes no pointer.
        unsafe { libc::_exit(0) }
    }

    /// Points stdin, stdout and stderr at `file`.
    pub fn replace_streams(file: &File) {
        for stream in 0..3 {
            // SAFETY: the three numbers stay open, so nothing that uses them is left dangling.
            unsafe { libc::dup2(file.as_raw_fd(), stream) };
        }
    }

    /// Waits until at least one file can be read or has ended, and returns the events of each.
    pub fn poll<const N: usize>(files: [Option<BorrowedFd<'_>>; N]) -> io::Result<[i16; N]> {
        let numbers = files.map(|file| file.map_or(-1, |file| file.as_raw_fd()));
        let mut entries = numbers.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
        // SAFETY: the array has `N` entries.
        match checked(unsafe { libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, -1) }) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(error),
            _ => Ok(entries.map(|entry| entry.revents)),
        }
    }

    /// Signals that are read from a file instead of being delivered.
    pub struct Signals {
        pub file: File,
        /// Those that were blocked before.
        earlier: libc::sigset_t,
    }

    impl Signals {
        pub fn hold(signals: &[Signal]) -> io::Result<Self> {
            // SAFETY: all zeroes are an empty set, and the new file has no other owner.
            unsafe {
                let [mut set, mut earlier]: [libc::sigset_t; 2] = mem::zeroed();
                for signal in signals {
                    libc::sigaddset(&mut set, signal.as_raw());
                }
                // Where this one is ignored, a child's status is thrown away.
                libc::signal(libc::SIGCHLD, libc::SIG_DFL);
                libc::sigprocmask(libc::SIG_BLOCK, &set, &mut earlier);
                let file = checked(libc::signalfd(-1, &set, libc::SFD_CLOEXEC))?;
                Ok(Self { file: File::from_raw_fd(file), earlier })
            }
        }

        /// The next signal's number, and whether the kernel sent it, as it does for a terminal.
        pub fn next(&self) -> io::Result<(u8, bool)> {
            let mut bytes = [0; size_of::<libc::signalfd_siginfo>()];
            (&self.file).read_exact(&mut bytes)?;
            // SAFETY: it is made of integers, for which any bytes will do.
            let info: libc::signalfd_siginfo = unsafe { mem::transmute(bytes) };
            Ok((info.ssi_signo as u8, info.ssi_code == libc::SI_KERNEL))
        }
    }

    /// Copies from another process's memory, as far as it is mapped.
    pub fn read_memory(process: u32, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec { iov_base: address as *mut c_void, iov_len: buffer.len() };
        // SAFETY: only `buffer` is written, and the kernel checks the other address.
        let count = unsafe { libc::process_vm_readv(process as i32, &local, 1, &remote, 1, 0) };
        checked(count).map(|count| count as usize)
    }

    /// The file on which a filter's watched system calls arrive. Each waits for its answer.
    pub struct Listener(pub OwnedFd);

    impl Listener {
        /// # Safety
        /// `argument` must be what `request` takes.
        unsafe fn control(&self, request: libc::Ioctl, argument: *mut c_void) -> io::Result<()> {
            // SAFETY: see above.
            checked(unsafe { libc::ioctl(self.0.as_raw_fd(), request, argument) }).map(drop)
        }

        /// Has the kernel switch between caller and listener on one core, from Linux 6.6 on.
        pub fn prefer_one_core(&self) {
            let sync_wake_up = ptr::without_provenance_mut(1);
            // SAFETY: this request takes flags, and no pointer.
            unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, sync_wake_up) }.ok();
        }

        pub fn receive(&self) -> io::Result<libc::seccomp_notif> {
            // SAFETY: it is made of integers, and is what the request fills in.
            unsafe {
                let mut call: libc::seccomp_notif = mem::zeroed();
                self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, (&raw mut call).cast())?;
                Ok(call)
            }
        }

        pub fn answer(&self, mut answer: libc::seccomp_notif_resp) -> io::Result<()> {
            // SAFETY: it is what the request reads.
            unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, (&raw mut answer).cast()) }
        }

        pub fn hand_over(&self, mut file: libc::seccomp_notif_addfd) -> io::Result<()> {
            // SAFETY: it is what the request reads.
            unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, (&raw mut file).cast()) }
        }
    }

    /// A program to start behind a Landlock ruleset and a seccomp filter.
    pub struct Launch<'a> {
        pub ruleset: BorrowedFd<'a>,
        pub filter: &'a [libc::sock_filter],
        /// With none, the child ends once it is confined.
        pub arguments: &'a [CString],
        pub environment: &'a [CString],
        /// The program gets the mask from before these were held.
        pub signals: Option<&'a Signals>,
    }

    pub enum LaunchError {
        Confining(io::Error),
        Starting(io::Error),
    }

    /// What the child reads and fills in, in memory that it shares with its parent.
    struct Shared<'a> {
        launch: &'a Launch<'a>,
        arguments: Vec<*const libc::c_char>,
        environment: Vec<*const libc::c_char>,
        outcome: Result<RawFd, LaunchError>,
    }

    impl Launch<'_> {
        /// The child shares memory and files with this process, which sleeps until the child has
        /// become the program. That is how the listener gets here: no socket could carry it, since
        /// sending is watched by then.
        pub fn start(&self) -> Result<(Pid, Listener), LaunchError> {
            let pointers = |texts: &[CString]| {
                texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect()
            };
            let mut shared = Shared {
                launch: self,
                arguments: pointers(self.arguments),
                environment: pointers(self.environment),
                outcome: Err(LaunchError::Confining(io::ErrorKind::Interrupted.into())),
            };
            // `execvpe` may copy the list of arguments to the stack.
            let mut stack = Vec::<u128>::with_capacity(4096 + self.arguments.len());
            let flags = libc::CLONE_VM | libc::CLONE_FILES | libc::CLONE_VFORK | libc::SIGCHLD;
            // SAFETY: the stack and `shared` outlive the child's use of them, and nothing else runs
            // in this memory meanwhile.
            let child = checked(unsafe {
                let top = stack.as_mut_ptr().add(stack.capacity());
                libc::clone(become_program, top.cast(), flags, (&raw mut shared).cast())
            });
            let child = Pid::from_raw(child.map_err(LaunchError::Confining)?);
            // SAFETY: the child opened it in the shared table, and has a table of its own by now.
            let listener = Listener(unsafe { OwnedFd::from_raw_fd(shared.outcome?) });
            Ok((child.expect("only the child is given 0"), listener))
        }
    }

    /// It may neither allocate nor make a watched call, since its parent is asleep.
    extern "C" fn become_program(shared: *mut c_void) -> c_int {
        // SAFETY: `start` passes its `Shared`, whose pointers lead to what `Launch` borrows.
        unsafe {
            let Shared { launch, arguments, environment, outcome } = &mut *shared.cast();
            let filter = launch.filter.as_ptr().cast_mut();
            let program = libc::sock_fprog { len: launch.filter.len() as u16, filter };
            let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
                | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
            let confine = || {
                rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
                checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64))?;
                let ruleset = launch.ruleset.as_raw_fd();
                checked(libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0))?;
                let mode = libc::SECCOMP_SET_MODE_FILTER;
                checked(libc::syscall(libc::SYS_seccomp, mode, flags, &program))
            };
            *outcome = confine().map(|listener| listener as RawFd).map_err(LaunchError::Confining);
            if outcome.is_ok() && !launch.arguments.is_empty() {
                // Rust's runtime ignores this one, and a program would inherit that.
                libc::signal(libc::SIGPIPE, libc::SIG_DFL);
                if let Some(signals) = launch.signals {
                    libc::sigprocmask(libc::SIG_SETMASK, &signals.earlier, ptr::null_mut());
                }
                libc::execvpe(arguments[0], arguments.as_ptr(), environment.as_ptr());
                *outcome = Err(LaunchError::Starting(io::Error::last_os_error()));
            }
        }
        0
    }
}
