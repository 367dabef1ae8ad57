//! `pre-commit`.

use super::hook;
use super::hook::Objections;
use crate::check::{Basis, secrets, verify};
use crate::diff::Target;

/// Judges what the commit under way adds: against the fire, or with none for secrets alone.
pub fn pre_commit() -> anyhow::Result<Option<String>> {
    let workspace = hook::open()?;
    let objections = if workspace.fire.is_some() {
        let verified = verify(&Basis::of(&workspace), Target::NewCommit)?;
        Objections { files: verified.files, others: verified.budget }
    } else {
        Objections { files: secrets::staged_secrets(&Basis::of(&workspace))?, others: Vec::new() }
    };
    Ok(objections.conclude(&workspace, "pre-commit", "commit"))
}
