//! What git, `gh`, `glab` and firegate itself do.

mod api;
pub mod curl;
mod firegate;
mod forge;
mod gh;
mod gh_api;
mod git;
mod glab;
pub mod grants;
mod hooks;
mod options;

use super::programs::Invocation;
use crate::model::{Act, Doubt, RunKind};
use crate::shell::word::Word;

/// Emits the effects of the command other than its `Run`, if it is one of these programs.
pub fn describe(call: &mut Invocation, words: &[Word]) -> bool {
    let program = call.name;
    let is_described =
        matches!(program, "git" | "gh" | "glab" | "firegate") || program.starts_with("git-");
    if !is_described && !hooks::is_uninstall(program, words) {
        return false;
    }
    call.doubts = Doubt::Beyond;
    if matches!(program, "gh" | "glab" | "firegate") {
        call.connects();
    }
    call.kind = match (program, program.strip_prefix("git-")) {
        ("git", _) => git::describe(call, words),
        (_, Some(subcommand)) => {
            git::describe(call, &[&[Word::literal(subcommand)], words].concat())
        }
        ("gh", _) => gh::describe(call, words),
        ("glab", _) => glab::describe(call, words),
        ("firegate", _) => firegate::describe(call, words),
        _ => {
            call.act(Act::HookBypass);
            RunKind::Opaque
        }
    };
    true
}
