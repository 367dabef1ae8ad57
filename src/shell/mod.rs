//! Bash text to effects.

mod bash;
mod command;
mod describe;
mod git_state;
mod names;
mod places;
mod programs;
mod secrets;
mod table;
mod vcs;
mod word;

use std::path::Path;

pub use bash::effects;
pub use names::leading_names;
pub use places::{is_dependency_folder, is_dependency_source, is_host_reference};
pub use programs::search::ToolSearch;

use crate::model::Effect;

/// What an `apply_patch` envelope would do in `dir`. An error means that it is malformed.
pub fn patch_effects(text: &str, dir: &Path) -> anyhow::Result<Vec<Effect>> {
    programs::patch::envelope(text, dir)
}
