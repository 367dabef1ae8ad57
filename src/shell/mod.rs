//! Bash text to effects.

mod bash;
mod command;
mod programs;
mod vcs;

use std::path::Path;

use crate::model::{Effect, Facts, Step};

/// Everything that `script` would do if bash ran it in `dir`. An error means that it is past a limit.
pub fn effects(script: &str, _dir: &Path, _facts: &dyn Facts) -> anyhow::Result<Vec<Step>> {
    Ok(vec![Step { source: script.to_owned(), effect: Effect::Unknown("shell is not read".into()) }])
}

/// What an `apply_patch` envelope would do in `dir`. An error means that it is malformed.
pub fn patch_effects(_text: &str, _dir: &Path) -> anyhow::Result<Vec<Effect>> {
    anyhow::bail!("patches are not read")
}
