//! Errors that a pipeline tells apart from a plain failure.

use super::named_enum;

named_enum! {
    /// Why a subcommand stopped. It is the `kind` of the JSON report, and decides the exit code.
    pub enum Cause {
        /// A plain failure.
        Error,
        /// The arguments make no sense.
        Usage,
        NoScope,
        /// The issue declares no path.
        SpecParseEmpty,
        /// A name in the issue could mean several files.
        SpecAmbiguous,
        /// An entry lies outside the repository.
        SpecOutside,
        SpecInvalid,
        SpecTooLarge,
        AlreadyArmed,
        /// Another fire's scope holds a path.
        ScopeLocked,
        ReadOnly,
        Halted,
        LockHeld,
        Timeout,
        /// The pull request was closed with no merge.
        Closed,
        NoChecks,
        ReviewNeeded,
        SelfReview,
        /// A review asked for changes, and there are none yet.
        TreeUnchanged,
    }
}

/// An error with a cause that programs can act on.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub cause: Cause,
    /// What is wrong, and the repair.
    pub message: String,
}

impl Refusal {
    pub fn error(cause: Cause, message: impl Into<String>) -> anyhow::Error {
        Self { cause, message: message.into() }.into()
    }

    pub fn usage(message: impl Into<String>) -> anyhow::Error {
        Self::error(Cause::Usage, message)
    }

    /// The cause of any error.
    pub fn cause_of(error: &anyhow::Error) -> Cause {
        error.downcast_ref::<Self>().map_or(Cause::Error, |refusal| refusal.cause)
    }
}
