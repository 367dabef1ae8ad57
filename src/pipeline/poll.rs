//! Waiting at a gate. All that a poll knows is stored, so it can be killed and started again.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::Run;
use crate::fire::{Progress, Wait, WaitsFor};
use crate::http::TransientError;
use crate::model::{Cause, Refusal, Timestamp};
use crate::tracker::files::Labels;

/// How soon a sleeping poll notices what happens on this machine.
const LOCAL_CHECK: Duration = Duration::from_millis(250);

pub struct Schedule<'a> {
    pub timeout: Duration,
    pub interval: Duration,
    /// Is told what the poll waits for, after each round.
    pub show: &'a dyn Fn(&str),
}

/// The answer, or what is still awaited.
pub(super) type Round<T> = anyhow::Result<ControlFlow<T, String>>;

impl Run<'_> {
    /// Plays rounds until one has the answer. There is always one, whatever the time-out.
    pub(super) fn poll<T>(
        &self,
        on: WaitsFor,
        schedule: &Schedule,
        mut round: impl FnMut() -> Round<T>,
    ) -> anyhow::Result<T> {
        let store = &self.workspace.store;
        let start = Instant::now();
        loop {
            let (awaited, pause) = match round() {
                Ok(ControlFlow::Break(answer)) => {
                    Progress::update(store, &self.issue, |progress| progress.waiting = None)?;
                    return Ok(answer);
                }
                Ok(ControlFlow::Continue(awaited)) => (awaited, schedule.interval),
                Err(error) => match error.downcast_ref::<TransientError>() {
                    Some(transient) => (
                        format!("an answer ({transient})"),
                        transient.pause.unwrap_or_default().max(schedule.interval),
                    ),
                    None => return Err(error),
                },
            };
            Progress::update(store, &self.issue, |progress| {
                let so_far = progress.waiting.filter(|wait| wait.on == on);
                progress.waiting = Some(so_far.unwrap_or(Wait { on, since: Timestamp::now() }));
            })?;
            (schedule.show)(&format!("{}: waiting for {awaited}", self.issue));
            let left = schedule.timeout.saturating_sub(start.elapsed());
            self.sleep(pause.min(left))?;
            // A last round at the time-out must not cut a rate limit short.
            if left.is_zero() || pause > left.max(schedule.interval) {
                let timeout = humantime::format_duration(schedule.timeout);
                let message = format!(
                    "still waiting after {timeout} for {awaited}; run this again to wait on"
                );
                return Err(Refusal::error(Cause::Timeout, message));
            }
        }
    }

    /// Ends early on a local halt, and on a decision in the files tracker.
    pub(super) fn sleep(&self, length: Duration) -> anyhow::Result<()> {
        let local_labels = || fs::read(self.records().path::<Labels>()).ok();
        let start = Instant::now();
        let labels = local_labels();
        while let Some(left) =
            length.checked_sub(start.elapsed()).filter(|_| local_labels() == labels)
        {
            thread::sleep(left.min(LOCAL_CHECK));
            self.stop_if_halted_here()?;
        }
        Ok(())
    }
}
