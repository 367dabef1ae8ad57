//! Shells, and wrappers that may start one.

use crate::model::{Act, Heed, RunKind};
use crate::shell::command::{Command, Stream};
use crate::shell::programs::invocation::{Invocation, is_stdin};
use crate::shell::programs::options::{Args, Syntax, certain, tail};
use crate::shell::programs::{local, roles};
use crate::shell::table::{Program, Role, option_lists};
use crate::shell::word::Word;

pub fn shell(call: &mut Invocation, args: &Args) {
    let args =
        Syntax::new(option_lists::SHELL_OWN).until_operand().read(&with_dashes(&args.operands));
    let is_plain =
        |name: &Word| matches!(name.known(), Some("errexit" | "nounset" | "pipefail" | "xtrace"));
    let is_unusual = !args.unlisted.is_empty()
        || args.has_any(&["-O", "--rcfile"])
        || !args.values("-o").all(is_plain);
    // These have expansions of their own, which bash's grammar would take for plain text.
    if is_unusual || !matches!(call.name, "sh" | "bash" | "dash" | "ash" | "zsh") {
        call.kind = RunKind::Opaque;
    }
    match args.operands.split_first() {
        _ if args.has("-n") && !args.has("-c") => {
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

/// A script that the line itself spells out is read. One on disk is opaque.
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
            let outer =
                Command { stdin: Stream::Unknown, ..call.inner(call.command.words.clone()) };
            let steps = call.shell.suspect(&mut |shell| _ = shell.run_script(&script, &[], &outer));
            call.suspects(steps, Heed::Everything);
        }
        // What is put together on its way into a shell may be any command.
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
