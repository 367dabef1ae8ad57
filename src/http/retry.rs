//! Trying again.

use std::thread;
use std::time::Duration;

use super::failure::TransientError;

const PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];
/// A longer rate limit is handed to the caller: a poll sits it out, and a command says when to
/// return.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// Tries again after a transient failure, a few times.
pub fn retrying<T>(mut attempt: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<T> {
    for least in PAUSES {
        let outcome = attempt();
        let transient =
            outcome.as_ref().err().and_then(|error| error.downcast_ref::<TransientError>());
        match transient.map(|transient| transient.pause.unwrap_or_default().max(least)) {
            Some(pause) if pause <= LONGEST_PAUSE => thread::sleep(pause),
            _ => return outcome,
        }
    }
    attempt()
}

/// Sends something that must not arrive twice. A request that failed may have arrived all the same,
/// so each try first looks for it.
pub fn send_once<T>(
    find: impl Fn() -> anyhow::Result<Option<T>>,
    send: impl Fn() -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    retrying(|| match find() {
        Ok(Some(found)) => Ok(Ok(found)),
        Ok(None) => send().map(Ok),
        // `find` has had its own retries, so its failure is hidden from these.
        Err(error) => Ok(Err(error)),
    })?
}
