//! A sign of life while a command waits.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};

use crate::model::text;

/// Turns on stderr if that is a terminal, and leaves nothing behind when it is dropped.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new() -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    pub fn show(&self, waiting_for: &str) {
        self.0.set_message(text::plain(waiting_for).into_owned());
    }
}

impl Default for Spinner {
    fn default() -> Self {
        Self::new()
    }
}
