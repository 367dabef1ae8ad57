//! The failures that callers tell apart, and how the services word theirs.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use ureq::http::HeaderMap;

/// A failure that may be gone on the next try.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TransientError {
    pub(super) message: String,
    /// How long the service asked to be left alone.
    pub pause: Option<Duration>,
}

/// The service has no such thing, or hides it from this token.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotFound(pub String);

/// The token is good, but lacks a permission. The message names it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Forbidden(pub(super) String);

/// The messages in the body of an error, each once. GitHub repeats one for every item of a list.
pub(super) fn messages(body: &Value) -> Vec<String> {
    const KEYS: [&str; 6] =
        ["message", "error", "error_description", "detail", "errorMessages", "errors"];
    let mut found: Vec<String> = match body {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(messages).collect(),
        Value::Object(fields) if KEYS.iter().any(|key| fields.contains_key(*key)) => {
            KEYS.iter().flat_map(|key| messages(&body[key])).collect()
        }
        // Jira and GitLab list what is wrong with a request by field.
        Value::Object(fields) => fields.values().flat_map(messages).collect(),
        _ => Vec::new(),
    };
    found.dedup();
    found
}

/// `Retry-After`, or else the time until every spent budget is reset.
pub(super) fn stated_pause(headers: &HeaderMap) -> Option<Duration> {
    /// The start of each pair of headers, and the milliseconds in one unit of its reset time.
    const BUDGETS: [(&str, u64); 5] = [
        // GitHub, then GitLab.
        ("x-ratelimit-", 1_000),
        ("ratelimit-", 1_000),
        // Linear.
        ("x-ratelimit-requests-", 1),
        ("x-ratelimit-complexity-", 1),
        ("x-ratelimit-endpoint-requests-", 1),
    ];
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let spent = BUDGETS.iter().filter(|(name, _)| number(&format!("{name}remaining")) == Some(0));
    let resets =
        spent.filter_map(|(name, unit)| number(&format!("{name}reset"))?.checked_mul(*unit));
    number("retry-after")
        .map(Duration::from_secs)
        .or_else(|| resets.max().map(|reset| Duration::from_millis(reset).saturating_sub(now)))
}
