//! What the back ends of the services have in common.

use anyhow::{Context, anyhow};
use serde::Deserialize;
use uuid::Uuid;

use super::interface::NoSuchIssue;
use crate::http::NotFound;
use crate::model::{IssueId, Timestamp};

/// Six hex digits.
pub const LABEL_COLOR: &str = "d9622b";
/// Ends a comment of ours, before its key. Rendered Markdown does not show it.
const KEY_MARK: &str = "\n\n<!-- firegate ";

/// There is no token for a service. The words name the repair.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoToken(pub String);

/// No remote points to a service that the user has chosen. The words name the repair.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoRemote(pub String);

/// A time in any zone, such as Jira's `2026-01-31T15:10:45.080+0100`.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Time(pub Timestamp);

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(Timestamp(text.parse::<jiff::Timestamp>()?.try_into()?)))
    }
}

/// In any letter case.
pub fn is_among(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

pub fn or_no_such_issue<T>(id: &IssueId, outcome: anyhow::Result<T>) -> anyhow::Result<T> {
    outcome.map_err(|error| match error.downcast::<NotFound>() {
        Ok(said) => {
            NoSuchIssue(format!("there is no issue {id}, or the token may not see it ({said})"))
                .into()
        }
        Err(error) => error,
    })
}

/// `None` where the service has no such thing.
pub fn if_found<T>(outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match outcome {
        Err(error) if error.is::<NotFound>() => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The number of an issue on a service that has no other names.
pub fn number_of(id: &IssueId, service: &str) -> anyhow::Result<i32> {
    let number = id.as_str().parse().ok();
    number.with_context(|| format!("{id} is no {service} issue: name it by its number"))
}

/// The name of issue `number` of `repository`: `7` at `home`, else `owner.repository.7`.
pub fn numbered_id(number: &str, repository: &str, home: &str) -> anyhow::Result<IssueId> {
    let id = if repository.eq_ignore_ascii_case(home) {
        number.to_owned()
    } else {
        format!("{}.{number}", repository.replace("/.", "/").replace('/', "."))
    };
    id.parse().map_err(|error: String| anyhow!(error))
}

/// A Markdown comment with its key at the end.
pub fn with_key(body: &str, key: Uuid) -> String {
    format!("{body}{KEY_MARK}{key} -->")
}

/// A comment's own text, and its key. Anyone can copy a key, so it counts only in our comments.
pub fn split_key(body: &str, is_ours: bool) -> (&str, Option<&str>) {
    let marked = body.rsplit_once(KEY_MARK).filter(|_| is_ours);
    marked
        .and_then(|(body, key)| Some((body, Some(key.strip_suffix(" -->")?))))
        .unwrap_or((body, None))
}
