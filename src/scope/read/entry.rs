//! A declared path as a pattern from the repository's root.

use schemars::JsonSchema;
use serde::Serialize;

use super::sentence::join;
use super::spelling;
use crate::model::{Cause, Pattern, PatternError, Refusal};
use crate::scope::tree::Lookup;

const NAMESAKES_SHOWN: usize = 10;

/// A bare name, and the path that it was taken to mean.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Resolved {
    pub name: String,
    pub path: String,
}

pub struct ScopeEntry {
    pub pattern: Pattern,
    pub resolved: Option<Resolved>,
}

/// `written` is clean, and `within` is the entry that it stands under or after, if any.
pub fn resolve(
    written: &str,
    within: Option<&str>,
    excludes: bool,
    lookup: &Lookup,
) -> anyhow::Result<ScopeEntry> {
    if spelling::is_elsewhere(written) {
        return Err(refusal(PatternError::Outside(written.to_owned())));
    }
    let placed = match within.and_then(|dir| under(dir, written, excludes, lookup)) {
        Some(path) => Some(path),
        None => namesake(written, lookup)?,
    };
    let mut path = placed.as_deref().unwrap_or(written).trim_start_matches("./").to_owned();
    if path.is_empty() || path == "." {
        path = "**".into();
    } else if !path.ends_with('/') && lookup.is_directory(&path) {
        path.push('/');
    } else if path.ends_with('/') && lookup.exists(&path) && !lookup.is_directory(&path) {
        // A submodule or a link to a directory, which git holds as a file.
        path.pop();
    }
    let resolved = placed.map(|_| Resolved { name: written.to_owned(), path: path.clone() });
    Ok(ScopeEntry { pattern: path.try_into().map_err(refusal)?, resolved })
}

fn refusal(error: PatternError) -> anyhow::Error {
    let is_outside = matches!(error, PatternError::Outside(_));
    Refusal::error(
        if is_outside { Cause::SpecOutside } else { Cause::SpecInvalid },
        error.to_string(),
    )
}

/// `login.ts` under `src/auth/` is `src/auth/login.ts`.
fn under(dir: &str, written: &str, excludes: bool, lookup: &Lookup) -> Option<String> {
    let dir = dir.trim_start_matches("./");
    let dir = dir.find("/*").map_or(dir, |star| &dir[..=star]);
    let first = written.split('/').next().unwrap_or_default();
    if !(dir.ends_with('/') || lookup.is_directory(dir))
        || written.starts_with("./")
        || first == "**"
    {
        return None;
    }
    let prefix = join(dir, "");
    let joined = join(dir, written);
    if spelling::is_glob(first) && first == written {
        return Some(if excludes { format!("{prefix}**/{written}") } else { joined });
    }
    if lookup.exists(&joined) || lookup.is_directory(&join(dir, first)) && !lookup.exists(first) {
        return Some(joined);
    }
    if lookup.exists(first) || prefix.starts_with(&format!("{first}/")) {
        return None;
    }
    let namesakes = lookup.named(written);
    let mut inside =
        namesakes.iter().map(|file| file.to_str()).filter(|file| file.starts_with(&prefix));
    match (inside.next(), inside.next()) {
        (Some(only), None) => Some(only.into_owned()),
        (None, _) if namesakes.is_empty() || !excludes => Some(joined),
        _ => None,
    }
}

/// The one tracked file that a bare name means, where it is not at the root.
fn namesake(name: &str, lookup: &Lookup) -> anyhow::Result<Option<String>> {
    if name.contains('/') || name == "." || spelling::is_glob(name) || lookup.exists(name) {
        return Ok(None);
    }
    match &lookup.named(name)[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.to_str().into_owned())),
        several => {
            let shown: Vec<_> =
                several.iter().take(NAMESAKES_SHOWN).map(ToString::to_string).collect();
            let more = if several.len() > shown.len() { ", ..." } else { "" };
            let message = format!(
                "{name} could be any of {} files: {}{more}\nWrite its whole path, or ./{name} for \
                 a new file at the root.",
                several.len(),
                shown.join(", ")
            );
            Err(Refusal::error(Cause::SpecAmbiguous, message))
        }
    }
}
