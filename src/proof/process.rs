//! Running one gate's command so that nothing it starts outlives it, and nothing it prints reaches
//! our stdout.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// How much of the end of a command's output is kept.
const OUTPUT_KEPT: usize = 16 << 10;

/// How long to wait for the end of the output, which a daemon that left the group may hold open for
/// ever.
const OUTPUT_PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Ended {
    /// `None` if it ran out of time.
    pub(super) status: Option<ExitStatus>,
    /// The end of stdout and stderr, interleaved.
    pub(super) output: String,
}

/// A process group that dies with this value, and with this process however that ends.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Self> {
        // A group of its own misses the terminal's Ctrl-C. Its leader waits for our end of a pipe
        // to close.
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.id(), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Runs `words` in `dir`, with no shell and no input.
pub(super) fn run(words: &[String], dir: &Path, limit: Option<Duration>) -> io::Result<Ended> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let group = Group::new()?;
    let (reader, writer) = io::pipe()?;
    let mut child =
        Command::new(if program.contains('/') { dir.join(program) } else { program.into() })
            .args(arguments)
            .current_dir(dir)
            .process_group(group.id().as_raw_nonzero().get())
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
    let id = Pid::from_child(&child);
    let tail = Arc::new(Mutex::new(VecDeque::new()));
    let is_read = in_background({
        let tail = Arc::clone(&tail);
        move || keep_tail(reader, &tail)
    });
    let exit = in_background(move || child.wait());
    let status = exit.recv_timeout(limit.unwrap_or(Duration::MAX)).ok().transpose()?;
    if status.is_none() {
        // A program such as `timeout` moves itself to a group of its own.
        let _ = kill_process_group(id, Signal::KILL);
        let _ = kill_process(id, Signal::KILL);
    }
    drop(group);
    let _ = is_read.recv_timeout(OUTPUT_PATIENCE);
    let output =
        tail.lock().map(|mut tail| String::from_utf8_lossy(tail.make_contiguous()).into_owned());
    Ok(Ended { status, output: output.unwrap_or_default() })
}

fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> mpsc::Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()).ok());
    receiver
}

fn keep_tail(mut reader: PipeReader, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = vec![0; OUTPUT_KEPT];
    while let Ok(count @ 1..) = reader.read(&mut chunk)
        && let Ok(mut tail) = tail.lock()
    {
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(OUTPUT_KEPT);
        tail.drain(..excess);
    }
}
