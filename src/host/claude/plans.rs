//! The two places where it shows a plan that a person has accepted.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use crate::host::fields::Fields;

/// The first message of a transcript lies within this many bytes.
const TRANSCRIPT_START: u64 = 8 << 20;

/// `ExitPlanMode` has a result only once it is accepted. A sub-agent's plan is put to no person.
pub(super) fn accepted(payload: &Fields) -> Option<String> {
    payload.text("tool_name").filter(|tool| tool == "ExitPlanMode" && !payload.has("agent_id"))?;
    Some(payload.object("tool_response")).filter(|result| !result.is_true("isAgent"))?.text("plan")
}

/// Accepting with "clear context" ends the call with no event. The plan then comes with the first
/// message of the next conversation.
pub(super) fn opening(payload: &Fields) -> Option<String> {
    let transcript = File::open(payload.absolute("transcript_path").ok()?).ok()?;
    let mut lines =
        BufReader::new(transcript.take(TRANSCRIPT_START)).split(b'\n').map_while(Result::ok);
    let first_message = lines.find_map(|line| {
        let record = Fields::read(&line).0;
        (record.text("type")? == "user").then(|| record.text("planContent"))
    });
    first_message.flatten()
}
