//! Errors that a pipeline tells apart from a plain failure.

use std::fmt;

/// Why a subcommand stopped. The command line maps it to an exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefusalKind {
    /// The arguments make no sense.
    Usage,
    /// A halt, a time-out, a held lock, or no scope.
    Stopped,
    /// Red CI or a failed gate.
    Failed,
}

/// An error with a stable name, which becomes the `kind` of the JSON report.
#[derive(Debug)]
pub struct Refusal {
    pub kind: RefusalKind,
    pub name: &'static str,
    /// The cause and the repair.
    pub message: String,
}

impl Refusal {
    pub fn error(
        kind: RefusalKind,
        name: &'static str,
        message: impl Into<String>,
    ) -> anyhow::Error {
        Self { kind, name, message: message.into() }.into()
    }

    pub fn usage(message: impl Into<String>) -> anyhow::Error {
        Self::error(RefusalKind::Usage, "usage", message)
    }

    pub fn stopped(name: &'static str, message: impl Into<String>) -> anyhow::Error {
        Self::error(RefusalKind::Stopped, name, message)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
