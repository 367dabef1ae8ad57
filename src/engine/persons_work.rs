//! A person's uncommitted changes, which the fire may neither discard nor commit as its own.

use super::Judge;
use crate::model::{Finding, Layer, RepoPath, Verdict};

pub const PERSONS_WORK: &str = "persons-work";

fn denial(path: &RepoPath, message: impl Into<String>) -> Finding {
    Finding::on_path(Verdict::Deny, PERSONS_WORK, path, message).from_layer(Layer::Fire)
}

pub(super) fn discarded(path: &RepoPath) -> Finding {
    denial(path, "A person changed this, and that must not be discarded. Leave it.")
}

pub(super) fn replaced(path: &RepoPath) -> Finding {
    let message =
        "This replaces a person's uncommitted change. Edit the file, and keep their lines.";
    Finding { verdict: Verdict::Ask, ..denial(path, message) }
}

pub(super) fn stashed(path: &RepoPath) -> Finding {
    let message = "This puts a person's uncommitted change aside. Stash your own files by name.";
    Finding { verdict: Verdict::Ask, ..denial(path, message) }
}

impl Judge<'_> {
    /// The denial of staging or committing a person's change to `path`. In scope it may go along.
    pub fn persons_change(&self, path: &RepoPath) -> Option<Finding> {
        let message = "A person changed this outside the scope. Leave it out of commits.";
        (!self.fire?.scope.holds(&path.to_str(), self.case)).then(|| denial(path, message))
    }
}
