//! The only table of exit codes, and how an error ends a run.

use std::process::{self, ExitCode};
use std::{env, fmt, panic};

use anyhow::anyhow;
use schemars::JsonSchema;
use serde::Serialize;

use crate::fire::Suggestion;
use crate::model::{Cause, Refusal, text};
use crate::report::{self, BAD, Format, Report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Ok = 0,
    Error = 1,
    Usage = 2,
    /// A halt, a time-out, a held lock, or no scope.
    Stopped = 3,
    /// Red CI or a failed gate.
    Failed = 4,
    /// The dispatch was rejected.
    Rejected = 5,
    /// The scope or the ceiling was exceeded.
    Exceeded = 6,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A subcommand that could not do its job.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    kind: Cause,
    /// The cause and the repair.
    message: String,
    /// For `spec-parse-empty`: the files that the text seems to be about.
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<Suggestion>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.message.lines().map(text::plain).collect();
        // Indented, so that a quoted line cannot pass for one of ours.
        write!(f, "{BAD}{}:{BAD:#} {}", self.kind, lines.join("\n  | "))?;
        // Not indented, since it is there to be pasted.
        self.suggestion.iter().try_for_each(|suggestion| write!(f, "\n{suggestion}"))
    }
}

impl Report for Failure {
    fn findings(&self) -> Vec<String> {
        vec![self.to_string()]
    }
}

/// Reports an error on stderr, and as JSON too where the caller reads that.
pub fn fail(error: &anyhow::Error) -> Exit {
    fail_in(if wants_json() { Format::Json } else { Format::Text }, error)
}

pub fn fail_in(format: Format, error: &anyhow::Error) -> Exit {
    let suggestion = error.downcast_ref::<Suggestion>().cloned();
    let message = if suggestion.is_some() { error.to_string() } else { format!("{error:#}") };
    let failure = Failure { kind: Refusal::cause_of(error), message, suggestion };
    match format {
        Format::Json => drop(report::emit(format, &failure)),
        Format::Text => report::warn(&failure),
    }
    match failure.kind {
        Cause::Error => Exit::Error,
        Cause::Usage => Exit::Usage,
        Cause::ReviewNeeded | Cause::SelfReview | Cause::TreeUnchanged => Exit::Failed,
        Cause::NoScope
        | Cause::SpecParseEmpty
        | Cause::SpecAmbiguous
        | Cause::SpecOutside
        | Cause::SpecInvalid
        | Cause::SpecTooLarge
        | Cause::AlreadyArmed
        | Cause::ScopeLocked
        | Cause::ReadOnly
        | Cause::Halted
        | Cause::LockHeld
        | Cause::Timeout
        | Cause::Closed
        | Cause::NoChecks => Exit::Stopped,
    }
}

/// Has a panic, in any thread, end the process with the code that `tell` returns. Release builds do
/// not unwind, since that takes a fifth of their code and of the time to compile it.
pub fn on_panic(tell: impl Fn(&anyhow::Error) -> u8 + Send + Sync + 'static) {
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let crash = anyhow!("firegate crashed{place}, which is a bug: please report it");
        process::exit(tell(&crash).into())
    }));
}

fn wants_json() -> bool {
    let words: Vec<_> = env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let chosen = words.iter().enumerate().find_map(|(index, word)| match word.as_str() {
        "--json" => Some("json"),
        "--format" => words.get(index + 1).map(String::as_str),
        word => word.strip_prefix("--format="),
    });
    chosen.map_or(Format::for_stdout() == Format::Json, |format| format == "json")
}
