//! One line of a diagnosis.

use schemars::JsonSchema;
use serde::Serialize;

pub(super) const RUN_INIT: &str = "run `firegate init`";

pub(super) const FIND_BINARY: &str = "put firegate on the PATH, then run `firegate init`";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Worth knowing, but protection holds.
    Warn,
    Fail,
}

/// One thing that was looked at.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub status: Status,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Check {
    pub fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Ok, detail: detail.into(), fix: None }
    }

    pub fn warn(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warn, fix: Some(fix.into()), ..Self::ok(name, detail) }
    }

    pub fn fail(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Fail, ..Self::warn(name, detail, fix) }
    }

    /// An error's own words end with its repair, after the last colon. The system's and git's start
    /// with a capital.
    pub fn of_error(name: &str, error: &str) -> Self {
        let (detail, fix) = error
            .rsplit_once(": ")
            .filter(|(_, end)| end.starts_with(char::is_lowercase))
            .unwrap_or((error, "mend this, then run `firegate doctor` again"));
        Self::fail(name, detail, fix)
    }
}
