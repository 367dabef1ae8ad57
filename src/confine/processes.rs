//! The three processes of a confined run.
//!
//! | Process | Its job |
//! |---|---|
//! | front | It is what the caller started. It passes signals on, and ends as the command does. |
//! | supervisor | The command's parent, since only an ancestor may read its memory. It adopts |
//! | | what the command leaves running, and lives until the last of that has ended. |
//! | command | It stays in the front's process group, so the terminal is its own. |
//!
//! A socket joins the first two. A signal's number goes down it, and the command's status comes up.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::{env, iter};

use anyhow::{Context, anyhow, ensure};
use rustix::io::Errno;
use rustix::process::{self as kernel, Pid, Resource, Rlimit, Signal, WaitOptions};

use super::places::Places;
use super::supervisor::Supervisor;
use super::terms::Terms;
use super::{filter, wall};
use crate::check::confined::RunJudge;
use crate::model::{Actor, Call, text};
use crate::os::raw::linux::{self, Launch, LaunchError, Listener, Signals};
use crate::{os, report};

/// The variable that holds the supervisor's process id.
const CONFINED: &str = "FIREGATE_CONFINED";

/// The signals that the front passes on, plus `SIGCHLD` for the supervisor.
const HELD: [Signal; 9] = [
    Signal::HUP,
    Signal::INT,
    Signal::QUIT,
    Signal::TERM,
    Signal::USR1,
    Signal::USR2,
    Signal::ALARM,
    Signal::WINCH,
    Signal::CHILD,
];

/// Fails with the reason if a command could not be confined here. It tries all that a run needs.
pub fn probe() -> anyhow::Result<()> {
    let ruleset = wall::build(iter::empty(), false)?;
    let filter = filter::program(false);
    let ruleset = ruleset.as_fd();
    let trial =
        Launch { ruleset, filter: &filter, arguments: &[], environment: &[], signals: None };
    let (child, _listener) = trial.start().map_err(|error| match error {
        LaunchError::Confining(error) | LaunchError::Starting(error) => explain(error),
    })?;
    kernel::waitpid(Some(child), WaitOptions::empty()).ok();
    check_sight()
}

fn explain(error: io::Error) -> anyhow::Error {
    match Errno::from_io_error(&error) {
        Some(Errno::BUSY) => anyhow!("another supervisor watches this process already"),
        _ => anyhow!("the kernel refuses a seccomp listener or a Landlock ruleset ({error})"),
    }
}

/// Checks that this process may read others' memory and `/proc`, where the supervisor finds a
/// call's paths.
fn check_sight() -> anyhow::Result<()> {
    let own = fs::read_link("/proc/self").unwrap_or_default();
    ensure!(own == *process::id().to_string(), "/proc does not show this process");
    let yama = fs::read("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let is_barred = match yama.first() {
        Some(b'2') => !kernel::geteuid().is_root(),
        scope => scope == Some(&b'3'),
    };
    let can_read = linux::read_memory(process::id(), CONFINED.as_ptr() as u64, &mut [0]).is_ok();
    ensure!(can_read && !is_barred, "no process may read another's memory here");
    Ok(())
}

/// Runs `command` confined, and returns its exit code. If a signal kills it, this process dies of
/// the same signal.
pub fn run(terms: &Terms, command: &[OsString]) -> anyhow::Result<u8> {
    // Supervisors cannot be nested. Run the command directly: an outer one still watches it.
    if (terms.if_possible || is_supervised()) && probe().is_err() {
        let mut as_it_is = Command::new(&command[0]);
        if terms.if_possible {
            // Keeps the shell from restarting itself a second time.
            as_it_is.env(CONFINED, std::os::unix::process::parent_id().to_string());
        }
        let error = as_it_is.args(&command[1..]).exec();
        return Ok(cannot_start(command, &error));
    }
    let signals = Signals::hold(&HELD)?;
    let (front_end, supervisor_end) = UnixStream::pair()?;
    let front = kernel::getpid();
    // Fork before loading anything, while it is cheap.
    if let Some(supervisor) = linux::fork().context("cannot start the supervisor")? {
        drop(supervisor_end);
        return wait_for_status(front_end, &signals, supervisor);
    }
    drop(front_end);
    supervise(terms, command, signals, front, supervisor_end)
}

/// Starts the command and watches it. It returns only if the command has not run, and the front
/// then ends with this process's exit code.
fn supervise(
    terms: &Terms,
    command: &[OsString],
    signals: Signals,
    front: Pid,
    socket: UnixStream,
) -> anyhow::Result<u8> {
    let here = || env::current_dir().context("cannot tell the current directory");
    let call = Call {
        actor: Actor::new(terms.session.as_deref(), None),
        id: format!("run-{}", process::id()),
        tool: "run".into(),
        cwd: terms.tree.clone().map_or_else(here, Ok)?,
        launch_dir: terms.launched_in.clone(),
        ..Call::default()
    };
    let judge = RunJudge::new(&call, terms.session.is_none())?;
    let places = Places::find(judge.workspace())?;
    check_sight()?;
    let ruleset = wall::build(places.writable(), !terms.writes_only)?;
    let (child, listener) = match start(command, ruleset, terms.writes_only, &signals) {
        Ok(started) => started,
        Err(LaunchError::Starting(error)) => return Ok(cannot_start(command, &error)),
        Err(LaunchError::Confining(error)) => return Err(explain(error)),
    };
    let supervisor = Supervisor::new(judge, &places, terms.writes_only);
    let mut watch = Watch { supervisor, listener, signals, child, front, socket: Some(socket) };
    watch.until_all_have_ended().ok();
    linux::exit_now()
}

/// Whether `FIREGATE_CONFINED` holds the id of a running firegate, rather than a stale one.
fn is_supervised() -> bool {
    let name = |process: &str| fs::read(format!("/proc/{process}/comm")).ok();
    os::variable(CONFINED).and_then(|id| name(&id)).is_some_and(|its| Some(its) == name("self"))
}

/// Says why, and returns the exit code that a shell would give.
fn cannot_start(command: &[OsString], error: &io::Error) -> u8 {
    let program = command[0].to_string_lossy();
    report::warn(format_args!("firegate: cannot run {}: {error}", text::plain(&program)));
    if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
}

/// Starts the command as this process's child.
fn start(
    command: &[OsString],
    ruleset: OwnedFd,
    writes_only: bool,
    signals: &Signals,
) -> Result<(Pid, Listener), LaunchError> {
    let c_string = |text: OsString| CString::new(text.into_vec()).unwrap_or_default();
    let inherited = env::vars_os().filter(|(name, _)| name != CONFINED);
    let variables = inherited.chain([(CONFINED.into(), process::id().to_string().into())]);
    let variables = variables.map(|(name, value)| [name, value].join("=".as_ref()));
    kernel::set_child_subreaper(Some(kernel::getpid())).ok();
    let launch = Launch {
        ruleset: ruleset.as_fd(),
        filter: &filter::program(writes_only),
        arguments: &Vec::from_iter(command.iter().cloned().map(c_string)),
        environment: &Vec::from_iter(variables.map(c_string)),
        signals: Some(signals),
    };
    launch.start()
}

/// Four bytes of status, and one that says whether the supervisor is about to end.
fn send_status(mut socket: UnixStream, status: ExitStatus, is_last: bool) {
    let message = [&status.into_raw().to_ne_bytes()[..], &[is_last.into()]].concat();
    socket.write_all(&message).ok();
}

/// The front's main loop: forwards signals until the command's status arrives.
fn wait_for_status(
    mut socket: UnixStream,
    signals: &Signals,
    supervisor: Pid,
) -> anyhow::Result<u8> {
    while linux::poll([Some(socket.as_fd()), Some(signals.file.as_fd())])?[0] == 0 {
        // A terminal sends its signals to the whole group, so the command has those already.
        let (signal, is_from_terminal) = signals.next()?;
        let is_for_leader_alone = i32::from(signal) == libc::SIGHUP;
        if !is_from_terminal || is_for_leader_alone {
            socket.write_all(&[signal]).ok();
        }
    }
    let mut message = [0; 5];
    if socket.read_exact(&mut message).is_err() {
        // No status came. If the command could not start, the supervisor has printed why.
        let ending = kernel::waitpid(Some(supervisor), WaitOptions::empty()).ok().flatten();
        let code = ending.and_then(|(_, how)| how.exit_status()).filter(|code| *code != 0);
        return Ok(code.context("the supervisor has died, and the command with it")? as u8);
    }
    let [status @ .., is_last] = message;
    if is_last == 1 {
        kernel::waitpid(Some(supervisor), WaitOptions::empty()).ok();
    }
    let status = ExitStatus::from_raw(i32::from_ne_bytes(status));
    let Some(signal) = status.signal() else { return Ok(status.code().unwrap_or(1) as u8) };
    // Die of the same signal, but without leaving a useless core file.
    kernel::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).ok();
    signal_hook::low_level::emulate_default_handler(signal).ok();
    Ok(128 + signal as u8)
}

/// The state of the supervisor's main loop.
struct Watch<'a> {
    supervisor: Supervisor<'a>,
    listener: Listener,
    signals: Signals,
    child: Pid,
    front: Pid,
    /// The link to the front. `None` once the status is sent or the front has died.
    socket: Option<UnixStream>,
}

impl Watch<'_> {
    fn until_all_have_ended(&mut self) -> io::Result<()> {
        // Leave the caller's process group, so that its signals cannot kill the supervisor.
        kernel::setsid().ok();
        self.listener.prefer_one_core();
        let mut has_callers = true;
        loop {
            let listener = has_callers.then(|| self.listener.0.as_fd());
            let socket = self.socket.as_ref().map(AsFd::as_fd);
            let [call, signal, front] =
                linux::poll([listener, Some(self.signals.file.as_fd()), socket])?;
            if call & libc::POLLIN != 0 {
                self.supervisor.serve(&self.listener);
            }
            has_callers &= call & libc::POLLHUP == 0;
            if front != 0 {
                self.hear_front();
            }
            if signal != 0 {
                let (signal, _) = self.signals.next()?;
                if i32::from(signal) == libc::SIGCHLD && self.reap() {
                    return Ok(());
                }
            }
        }
    }

    /// Forwards a signal from the front. If the front was killed, kills the command too.
    fn hear_front(&mut self) {
        let mut number = [0];
        if self.socket.as_mut().is_some_and(|socket| socket.read_exact(&mut number).is_err()) {
            self.socket = None;
            kernel::kill_process(self.child, Signal::KILL).ok();
        } else if let Some(signal) = Signal::from_named_raw(number[0].into()) {
            kernel::kill_process(self.child, signal).ok();
        }
    }

    /// Reaps the children that have exited, and returns whether none is left.
    fn reap(&mut self) -> bool {
        let mut status = None;
        let is_last = loop {
            match kernel::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
                Ok(Some((process, _))) if process != self.child => {}
                // The command suspended itself. Suspend the front too, since the shell waits on it.
                Ok(Some((_, how))) if how.stopping_signal() == Some(libc::SIGTSTP) => {
                    kernel::kill_process(self.front, Signal::TSTP).ok();
                }
                Ok(Some((_, how))) if how.stopped() => {}
                Ok(Some((_, how))) => status = Some(ExitStatus::from_raw(how.as_raw())),
                Ok(None) => break false,
                Err(_) => break true,
            }
        };
        if status.is_some() || is_last {
            self.supervisor.wind_up(is_last, status.is_some_and(|status| !status.success()));
        }
        let Some(status) = status else { return is_last };
        // Release stdout and stderr, or a reader of the output would wait for the supervisor.
        if !is_last && let Ok(null) = File::options().read(true).write(true).open("/dev/null") {
            linux::replace_streams(&null);
        }
        if let Some(socket) = self.socket.take() {
            send_status(socket, status, is_last);
        }
        is_last
    }
}
