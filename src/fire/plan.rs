//! The scope of a plan that a person accepts.

use super::{Advice, Checkout, Workspace};
use crate::engine::FireTerms;
use crate::scope::{self, Scope};

/// What a plan says it will write.
#[derive(Debug)]
pub struct PlanScope {
    /// It includes at least one entry.
    pub scope: Scope,
    /// What the person should be shown beside it.
    pub advice: Advice,
}

/// Reads a plan against the files of a work tree. It arms nothing and writes nothing.
///
/// A plan that names no path is a [`Refusal`](crate::model::Refusal) of the cause `SpecParseEmpty`,
/// and one past a limit of the cause `SpecTooLarge`.
pub fn read_plan(workspace: &Workspace, text: &str) -> anyhow::Result<PlanScope> {
    let tree = Checkout::of(workspace, &workspace.layout.root)?;
    let reading = scope::read_plan(text, &workspace.policy().settings.scope, &tree)?.declared()?;
    let mut advice = Advice::of(&reading);
    let scope = reading.scope;
    let terms = FireTerms { name: "the plan", scope: &scope, waivers: &[], read_only: false };
    advice.check(workspace, terms, &tree, scope.include(), scope.exclude());
    Ok(PlanScope { scope, advice })
}
