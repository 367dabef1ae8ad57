//! Merging the user's and the project's config into one policy.

use anyhow::Context;
use serde_json::{Map, Value};

use super::trust;
use crate::model::Layer;
use crate::policy::{Policy, Settings, Source};

/// Lists to which a project adds, so that it cannot take away what a user put there.
const ADDITIVE: [&str; 9] = [
    "rule",
    "collateral",
    "waiver",
    "gate",
    "rules.off",
    "rules.packs",
    "routine.commands",
    "confine.writable",
    "git.protected",
];

pub fn is_additive(key: &str) -> bool {
    ADDITIVE.contains(&key)
}

/// The project's settings go over the user's. Unless `trusted`, its sensitive keys are left out.
pub fn merge(
    user: Option<&Source>,
    project: Option<&Source>,
    trusted: bool,
) -> anyhow::Result<Policy> {
    let untrusted: Vec<_> = project
        .filter(|_| !trusted)
        .into_iter()
        .flat_map(trust::sensitive_parts)
        .map(|(key, _)| key)
        .collect();
    let mut merged = Map::new();
    let elsewhere = of_other_services(user, project);
    for (source, skipped) in [(user, &elsewhere), (project, &untrusted)] {
        if let Some(Value::Object(table)) = source.map(|source| &source.content) {
            overlay(&mut merged, table, "", skipped);
        }
    }
    let mut settings: Settings = serde_json::from_value(merged.into()).context(
        "the policy that was frozen at arming cannot be read: a person runs `firegate \
         scope-disarm`",
    )?;

    let from_user =
        |list: &str| user.and_then(|user| user.get(list)?.as_array()).map_or(0, Vec::len);
    let layer_of = |list: &str, index: usize| {
        if index < from_user(list) { Layer::User } else { Layer::Project }
    };
    settings
        .rule
        .iter_mut()
        .enumerate()
        .for_each(|(index, rule)| rule.layer = layer_of("rule", index));
    settings
        .waiver
        .iter_mut()
        .enumerate()
        .for_each(|(index, waiver)| waiver.layer = layer_of("waiver", index));
    for (index, mapping) in settings.collateral.iter_mut().enumerate() {
        mapping.layer = layer_of("collateral", index);
    }
    Ok(Policy::new(settings, untrusted, from_user("routine.commands")))
}

/// The user's tables that are about another service than the one which the project chooses. An
/// address there would get that other service's token.
fn of_other_services(user: Option<&Source>, project: Option<&Source>) -> Vec<&'static str> {
    let differs = |table: &&str| {
        let kinds = [user, project].map(|source| source?.get(table)?.get("kind"));
        matches!(kinds, [Some(users), Some(projects)] if users != projects)
    };
    ["tracker", "forge"].into_iter().filter(differs).collect()
}

fn overlay(
    merged: &mut Map<String, Value>,
    table: &Map<String, Value>,
    prefix: &str,
    skipped: &[&str],
) {
    for (name, value) in table {
        let key = [prefix, name].concat();
        if skipped.contains(&key.as_str()) {
            continue;
        }
        let empty = if value.is_object() { Map::new().into() } else { Value::Null };
        match (merged.entry(name).or_insert(empty), value) {
            (Value::Object(below), Value::Object(above)) => {
                overlay(below, above, &format!("{key}."), skipped)
            }
            (Value::Array(below), Value::Array(above)) if is_additive(&key) => {
                below.extend(above.iter().cloned());
            }
            (below, above) => *below = above.clone(),
        }
    }
}
