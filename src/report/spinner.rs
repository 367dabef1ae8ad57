//! A sign of life while a command waits.
//!
//! It is drawn by hand because progress-bar crates link the maths library, which every hook would
//! then load.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::model::text;

const TICK: Duration = Duration::from_millis(120);
/// Back to the start of the line, and clear it.
const WIPE: &str = "\r\x1b[K";
/// A line that wrapped could not be wiped.
const WIDTH: usize = 76;

/// Turns on stderr if that is a terminal, and leaves nothing behind when it is dropped.
pub struct Spinner(Option<(Sender<String>, JoinHandle<()>)>);

impl Spinner {
    pub fn new() -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let (sender, messages) = mpsc::channel();
            (sender, thread::spawn(move || turn(&messages)))
        }))
    }

    pub fn show(&self, waiting_for: &str) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(text::clip(&text::plain(waiting_for), WIDTH).into_owned());
        }
    }
}

fn turn(messages: &Receiver<String>) {
    let mut message = String::new();
    for frame in "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏".chars().cycle() {
        match messages.recv_timeout(TICK) {
            Ok(next) => message = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        let _ = write!(io::stderr(), "{WIPE}{frame} {message}");
    }
    let _ = write!(io::stderr(), "{WIPE}");
}

impl Default for Spinner {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
