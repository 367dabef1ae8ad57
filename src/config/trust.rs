//! The parts of a project's config that take effect only once a person has pinned them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::text;
use crate::policy::Source;
use crate::store::audit::LogEntry;
use crate::store::{Record, Store};

/// The keys that run commands, pre-approve commands, open the wall around them, or say where a
/// token or an event goes.
const SENSITIVE: &[&str] = &[
    "gate",
    "routine.commands",
    "confine.writable",
    "tracker.api_url",
    "tracker.api_key_env",
    "forge.api_url",
    "forge.api_key_env",
    "webhook.url",
    "webhook.url_env",
    "webhook.secret_env",
    "webhook.mute",
    "worktree.copy",
    "worktree.setup",
];

/// The digests of the sensitive parts that a person has trusted in this repository.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Trusted {
    pub digests: Vec<String>,
}

impl Record for Trusted {
    const NAME: &'static str = "trust";
    const REPAIR: &'static str = "a person runs `firegate trust`";
}

/// The sensitive keys that `source` sets, with their values.
pub fn sensitive_parts(source: &Source) -> Vec<(&'static str, &Value)> {
    let is_set = |value: &&Value| value.as_array().is_none_or(|list| !list.is_empty());
    SENSITIVE.iter().filter_map(|key| Some((*key, source.get(key).filter(is_set)?))).collect()
}

/// One digest over the sensitive parts, whatever their order or layout in the file; `None` if there
/// are none.
pub fn digest(source: &Source) -> Option<String> {
    let mut parts = Value::from_iter(
        sensitive_parts(source).into_iter().map(|(key, value)| (key, value.clone())),
    );
    parts.sort_all_objects();
    parts
        .as_object()
        .is_some_and(|parts| !parts.is_empty())
        .then(|| text::digest(parts.to_string()))
}

pub fn is_trusted(source: &Source, store: &Store) -> anyhow::Result<bool> {
    let Some(digest) = digest(source) else { return Ok(true) };
    Ok(store.shared().load::<Trusted>()?.is_some_and(|trusted| trusted.digests.contains(&digest)))
}

pub fn pin(digests: &[String], store: &Store) -> anyhow::Result<()> {
    if digests.is_empty() {
        return Ok(());
    }
    // Trusting again is the repair for a corrupt record.
    let mut trusted: Trusted = store.shared().load().ok().flatten().unwrap_or_default();
    trusted.digests.retain(|digest| !digests.contains(digest));
    trusted.digests.extend_from_slice(digests);
    store.shared().save(&trusted)?;
    store.log(&LogEntry::outcome("trust", None, "trusted"));
    Ok(())
}
