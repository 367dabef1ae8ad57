//! Shells, and wrappers that may start one.

use crate::model::{Act, Effect, Heed, RunKind};
use crate::shell::command::{Command, Stream};
use crate::shell::programs::invocation::{Invocation, is_stdin};
use crate::shell::programs::options::{Args, Syntax, certain, tail};
use crate::shell::programs::{local, roles};
use crate::shell::table::{Program, Role, lists, option_lists};
use crate::shell::word::{Word, joined};

pub fn shell(call: &mut Invocation, args: &Args) {
    let runs_after_all = args.operands.iter().any(|word| word.text == "+n");
    let args =
        Syntax::new(option_lists::SHELL_OWN).until_operand().read(&with_dashes(&args.operands));
    let is_plain =
        |name: &Word| matches!(name.known(), Some("errexit" | "nounset" | "pipefail" | "xtrace"));
    let is_unusual = !args.unlisted.is_empty()
        || args.has_any(&["-O", "--rcfile"])
        || !args.values("-o").all(is_plain);
    // Other shells and unusual options have expansions that we would mistake for plain text.
    if is_unusual || !matches!(call.name, "sh" | "bash" | "dash" | "ash" | "zsh") {
        call.kind = RunKind::Opaque;
    }
    match args.operands.split_first() {
        _ if args.has("-n") && !args.has("-c") && !runs_after_all => {
            args.operands.iter().take(1).for_each(|file| call.read(file))
        }
        Some((script, arguments)) if args.has("-c") => call.run_script(script, arguments),
        Some((file, arguments)) if !args.has("-s") => script_file(call, file, arguments),
        _ => script_file(call, &Word::literal("-"), &args.operands),
    }
}

/// `words` with each leading `+x`, which switches an option off, spelled `-x`.
fn with_dashes(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    for word in words.iter_mut().take_while(|word| certain(word).starts_with(['-', '+'])) {
        if word.text.starts_with('+') {
            *word =
                Word { text: format!("-{}", tail(word, 1).text.replace('n', "e")), ..word.clone() };
        }
    }
    words
}

/// Reads a script whose text is in the command itself, as a here-document is. A file on disk is
/// judged as local code.
fn script_file(call: &mut Invocation, file: &Word, arguments: &[Word]) {
    match call.content(file) {
        Stream::Text(script) => {
            let arguments: Vec<_> = [file].into_iter().chain(arguments).cloned().collect();
            let mut outer = call.inner(call.command.words.clone());
            if is_stdin(file) {
                outer.stdin = Stream::Unknown;
            }
            call.output = call.shell.run_script(&script, &arguments, &outer);
        }
        Stream::Template(script) if is_stdin(file) => {
            call.raise(RunKind::Opaque);
            call.may_run_script(&Word::unknown(script));
        }
        // Unknown text piped into a shell may be any command.
        Stream::Unknown
        | Stream::Idle
        | Stream::Runtimes
        | Stream::Names(_)
        | Stream::Found(..)
            if is_stdin(file) =>
        {
            call.raise(RunKind::Opaque)
        }
        _ => {
            Role::Program.apply(call, &Program::default(), file);
            local::arguments(call, arguments);
        }
    }
}

pub fn sudo(call: &mut Invocation, args: &Args) {
    if args.has("-e") {
        args.operands.iter().for_each(|file| call.edit(file));
    } else if !args.operands.is_empty() && call.name != "su" {
        roles::assign(call, &Program::default(), &["environment"], &args.operands);
    } else if let Some(script) =
        Syntax::new(option_lists::SHELL_SU).read(&args.operands).value("-c")
    {
        call.run_script(script, &[]);
    } else if (call.name == "su" && !args.has("-c") || args.has_any(&["-s", "-i"]))
        && call.stdin() == Stream::Download
    {
        call.act(Act::RemoteCode);
    }
}

/// `tmux` starts a line in a new pane, or types it into one. Where that pane is may not be known.
pub fn tmux(call: &mut Invocation, args: &Args) {
    for part in args.operands.split(|word| word.text == ";") {
        let Some((verb, words)) = part.split_first() else { continue };
        let typed = words.iter().filter(|word| !["Enter", "C-m"].contains(&word.text.as_str()));
        let line = joined(&typed.cloned().collect::<Vec<_>>());
        if ["send", "send-keys"].contains(&verb.text.as_str()) {
            // The keys may be a message for another agent rather than a command.
            let words = ["sh", "-c"].map(Word::literal).into_iter().chain([line]).collect();
            let mut steps = call.steps_of(&Command { dir: None, ..call.inner(words) });
            steps.retain(|step| {
                !matches!(step.effect, Effect::Act(Act::Unparsed | Act::DeleteUnresolved))
            });
            call.suspects(steps, Heed::Ceiling);
        } else if lists::TMUX_STARTERS.holds(&verb.text) {
            call.dir = args.value("-c").map_or(call.dir.clone(), |dir| call.locate(dir));
            match words {
                [line] => call.may_run_script(line),
                _ => call.may_run(words.to_vec()),
            }
        }
    }
}

pub fn flock(call: &mut Invocation, args: &Args) {
    let [lock, rest @ ..] = &args.operands[..] else { return };
    // A lock file is made if it is missing, and never changed.
    if !rest.is_empty() && call.path(lock).is_some_and(|path| call.facts().kind(&path).is_none()) {
        call.write(lock);
    }
    match rest {
        [option, script] if matches!(option.known(), Some("-c" | "--command")) => {
            call.run_script(script, &[])
        }
        _ => call.run(rest),
    }
}
