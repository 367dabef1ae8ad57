//! The *wall*: a Landlock ruleset. The kernel enforces it, so it holds even if a program swaps a
//! path for a link after the supervisor has judged it.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

use anyhow::Context;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

const MISSING: &str = "this kernel has no Landlock, or one from before Linux 5.19";

/// A ruleset under which nothing can be written but `writable` and what lies below it. With
/// `keeps_signals_in`, a kernel from 6.12 on also lets no signal out.
pub fn build(
    writable: impl Iterator<Item = PathBuf>,
    keeps_signals_in: bool,
) -> anyhow::Result<OwnedFd> {
    let writes = AccessFs::from_write(ABI::V3);
    // Landlock V2 is required, since V1 forbids all moves between directories.
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let required = required.handle_access(AccessFs::from_write(ABI::V2)).ok().context(MISSING)?;
    let mut ruleset = required.set_compatibility(CompatLevel::BestEffort).handle_access(writes)?;
    if keeps_signals_in {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    let ruleset = ruleset.create()?.add_rules(path_beneath_rules(writable, writes))?;
    Option::from(ruleset).context(MISSING)
}
