//! What git, `gh` and firegate itself do.

mod firegate;
mod gh;
mod gh_api;
mod git;
mod hooks;
mod state;

pub use state::State;

use super::command::{Command, Shell, Stream, Word};
use super::programs::Invocation;
use super::programs::options::Args;
use crate::model::{Act, RunKind};

/// If `program` (a bare name) is one of these, emits its effects other than its `Run`, and gives that
/// effect's kind and the program's output.
pub fn describe(
    program: &str,
    command: &Command,
    shell: &mut dyn Shell,
) -> Option<(RunKind, Stream)> {
    let words = command.words.get(1..)?;
    let mut call = Invocation::new(command, shell);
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

/// Whether `name` is among the blank-separated `names`, in which a closing `*` stands for any ending.
fn is_among(name: &str, names: &str) -> bool {
    names
        .split_ascii_whitespace()
        .any(|known| known.strip_suffix('*').map_or(known == name, |it| name.starts_with(it)))
}

/// Emits what the labels and marks of the options that were given stand for.
///
/// | label | the value is | mark | the option |
/// |---|---|---|---|
/// | `read` | a file that is read | `doubt` | is not routine |
/// | `write` | a file that is written | `bypass` | skips hooks |
/// | `script` | a shell command | `person` | is a person's to give |
fn follow_options(call: &mut Invocation, args: &Args) {
    for option in args.options.iter().filter(|option| !option.negated) {
        for (label, value) in option.labelled_values() {
            match label {
                "read" => call.read(value),
                "write" => call.write(value),
                "script" => call.run_script(value, &[Word::literal("sh"), Word::unknown("$@")]),
                _ => {}
            }
        }
        match option.mark() {
            Some("doubt") => call.doubt(option.name(), "is an option that is not routine"),
            Some("bypass") if args.has(option.name()) => call.act(Act::HookBypass),
            Some("person") => call.act(Act::PersonsDecision),
            _ => {}
        }
    }
    if args.uncertain {
        call.doubt(call.name, "is given a word that cannot be resolved, and may be an option");
    }
}

/// For commands whose every option is listed.
fn doubt_unlisted(call: &mut Invocation, args: &Args) {
    if let Some(option) = args.unlisted.first() {
        call.doubt(&option.text, "is an option that is not known");
    }
}
