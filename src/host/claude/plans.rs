//! The two places where it shows a plan that a person has accepted.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::host::fields::Fields;

/// The first message of a transcript lies within this many bytes.
const TRANSCRIPT_START: u64 = 8 << 20;
const WRITTEN_WITHIN: Duration = Duration::from_secs(3);

/// `ExitPlanMode` has a result only once it is accepted. A sub-agent's plan is put to no person.
pub(super) fn accepted(payload: &Fields) -> Option<String> {
    payload.text("tool_name").filter(|tool| tool == "ExitPlanMode" && !payload.has("agent_id"))?;
    Some(payload.object("tool_response")).filter(|result| !result.is_true("isAgent"))?.text("plan")
}

/// Accepting with "clear context" ends the call with no event. The plan then comes with the first
/// message of the next conversation.
pub(super) fn opening(payload: &Fields) -> Option<String> {
    let transcript = payload.absolute("transcript_path").ok()?;
    // The client writes in batches, so a quick first call can get here before that message does.
    let asked = Instant::now();
    loop {
        match first_message(&transcript) {
            Some(message) => return Fields::read(&message).0.text("planContent"),
            None if asked.elapsed() > WRITTEN_WITHIN => return None,
            None => thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// The person's first message, once its line is whole.
fn first_message(transcript: &Path) -> Option<Vec<u8>> {
    let start = BufReader::new(File::open(transcript).ok()?.take(TRANSCRIPT_START));
    start.split(b'\n').map_while(Result::ok).find(|line| {
        matches!(
            Fields::read(line), (record, None) if record.text("type").is_some_and(|it| it == "user")
        )
    })
}
