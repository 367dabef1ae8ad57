//! Everything that firegate prints. Nothing else writes to stdout or stderr.

pub mod diff;
pub mod fire;
mod inert;
mod spinner;

use std::fmt;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
pub use spinner::Spinner;

/// The `version` of every JSON report.
pub const VERSION: u32 = 1;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// A subcommand's result. It serialises to an object with a `kind`, and displays as the text for a
/// terminal, in which users' text has passed through [`crate::model::text::plain`].
pub trait Report: Serialize + JsonSchema + fmt::Display {
    /// What a person or an agent must see on stderr even when stdout carries JSON.
    fn findings(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A report as it is printed.
#[derive(Serialize, JsonSchema)]
pub struct Versioned<R> {
    pub version: u32,
    #[serde(flatten)]
    pub report: R,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Text on a terminal, JSON in a pipe.
    pub fn for_stdout() -> Self {
        if io::stdout().is_terminal() { Self::Text } else { Self::Json }
    }
}

pub fn emit(format: Format, report: &impl Report) -> anyhow::Result<()> {
    match format {
        Format::Text => say(report),
        Format::Json => {
            let findings = report.findings();
            if !findings.is_empty() {
                warn(findings.join("\n"));
            }
            print(
                inert::json(&serde_json::to_string(&Versioned { version: VERSION, report })?)
                    + "\n",
            )
        }
    }
}

/// Prints text on stdout, with its colours only on a terminal.
pub fn say(text: impl fmt::Display) -> anyhow::Result<()> {
    tolerate_closed_pipe(anstream::stdout().write_all(as_lines(text).as_bytes()))
}

/// Prints bytes on stdout as they are.
pub fn print(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    tolerate_closed_pipe(deliver(bytes))
}

/// As [`print`], for a reply that must arrive: a reader that has gone is an error too.
pub fn deliver(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush())
}

/// Prints text on stderr. If that fails there is nowhere left to say so.
pub fn warn(text: impl fmt::Display) {
    let _ = anstream::stderr().write_all(as_lines(text).as_bytes());
}

/// Asks a yes-or-no question on the terminal. With no terminal it fails and names `--yes`.
pub fn confirm(question: &str) -> anyhow::Result<bool> {
    Ok(matches!(ask(&format!("{question} [y/N]"))?.to_lowercase().as_str(), "y" | "yes"))
}

/// Asks for one line on the terminal.
pub fn ask(question: &str) -> anyhow::Result<String> {
    if !io::stdin().is_terminal() {
        return Err(crate::model::Refusal::usage(
            "there is no terminal to ask on: pass --yes to go ahead",
        ));
    }
    write!(anstream::stderr(), "{question} ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}

/// The JSON Schema of a report as it is printed.
pub fn schema<R: Report>() -> Schema {
    schemars::generate::SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Versioned<R>>()
}

fn as_lines(text: impl fmt::Display) -> String {
    let text = inert::lines(&text.to_string());
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}

/// A reader that has gone changes no outcome: the exit code stays the command's own.
fn tolerate_closed_pipe(outcome: io::Result<()>) -> anyhow::Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot write to stdout: {error}"))
        }
        _ => Ok(()),
    }
}
