//! What git, `gh` and firegate itself do.

mod firegate;
mod gh;
mod gh_api;
mod git;
mod hooks;
mod options;

use super::command::{Command, Shell, Stream};
use super::programs::Invocation;
use crate::model::{Act, Doubt, RunKind};
use crate::shell::word::Word;

/// If `program` (a bare name) is one of these, emits its effects other than its `Run`, and gives
/// that effect's kind and the program's output.
pub fn describe(
    program: &str,
    command: &Command,
    shell: &mut dyn Shell,
) -> Option<(RunKind, Stream)> {
    let words = command.words.get(1..)?;
    let mut call = Invocation::new(command, shell);
    call.doubts = Doubt::Beyond;
    if matches!(program, "gh" | "firegate") {
        call.connects();
    }
    call.kind = match (program, program.strip_prefix("git-")) {
        ("git", _) => git::describe(&mut call, words),
        (_, Some(subcommand)) => {
            git::describe(&mut call, &[&[Word::literal(subcommand)], words].concat())
        }
        ("gh", _) => gh::describe(&mut call, words),
        ("firegate", _) => firegate::describe(&mut call, words),
        _ if hooks::is_uninstall(program, words) => {
            call.act(Act::HookBypass);
            RunKind::Opaque
        }
        _ => return None,
    };
    Some((call.kind, call.output))
}
