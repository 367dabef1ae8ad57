//! Bash's grammar and expansions.
//!
//! A script is followed as far as its text and the disk allow. Where bash could go either way both
//! ways are followed, and what differs afterwards is unknown. Nothing is ever run.

mod expand;
mod limits;
mod overlay;
mod run;
mod state;
mod syntax;

use std::path::Path;

use anyhow::bail;

use crate::model::{Facts, Step};

/// Everything that `script` would do if bash ran it in `dir`. An error means that it is past a
/// limit.
pub fn effects(script: &str, dir: &Path, facts: &dyn Facts) -> anyhow::Result<Vec<Step>> {
    let budget = limits::Budget::default();
    if script.len() > limits::MAX_SCRIPT_BYTES {
        budget.exceed("it is longer than 8 MiB");
    }
    let steps = run::Interpreter::new(dir, facts, &budget).follow(script);
    if let Some(cause) = budget.exceeded() {
        bail!("the command is past a limit: {cause}. Split it into smaller commands");
    }
    Ok(steps)
}
