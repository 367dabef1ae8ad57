//! What an operand or an option's value is to its program.

use std::path::PathBuf;

use super::invocation::{Invocation, is_stdin};
use super::options::{certain, tail};
use super::{elsewhere, local, packages, rewrite, variables};
use crate::model::{Act, Effect, Extent, RunKind, text};
use crate::shell::command::Stream;
use crate::shell::secrets;
use crate::shell::table::{List, Program, Role, lists, named};
use crate::shell::word::{Word, joined};

/// A command with more words than this probably comes from a glob, as in `chmod 777 /etc/*`.
const MANY_WORDS: usize = 12;

/// Whether the operands end in a command or a program, whose own options follow it.
pub fn takes_the_rest(roles: &str) -> bool {
    let last = roles.rsplit(' ').next().and_then(named::<Role>);
    roles.starts_with("program")
        || last.is_some_and(|role| role.is_greedy() && role != Role::Arguments)
}

/// Gives each operand its role. Roles after a repeated one count from the end.
pub fn assign(call: &mut Invocation, entry: &Program, roles: &[&str], mut operands: &[Word]) {
    let mut roles = roles.iter();
    while let Some(name) = roles.next() {
        let role = named::<Role>(name.trim_end_matches(['*', '+'])).unwrap_or(Role::Unknown);
        if role.is_greedy() {
            return role.apply_to_rest(call, entry, operands);
        }
        let count =
            if name.ends_with(['*', '+']) { operands.len().saturating_sub(roles.len()) } else { 1 };
        let (taken, rest) = operands.split_at(count.min(operands.len()));
        operands = rest;
        match role {
            Role::Rewrite => rewrite::operands(call, &entry.touches, taken),
            Role::Read if *name == "read*" => taken.iter().for_each(|word| call.show(word)),
            _ if !taken.is_empty() => taken.iter().for_each(|word| role.apply(call, entry, word)),
            // With no name a runner starts its default task, or asks which.
            Role::Task if *name == "task" => call.raise(RunKind::Opaque),
            Role::Program => local::file(call, &Word::literal("-")),
            _ if name.ends_with('+') => role.apply(call, entry, &Word::literal(".")),
            _ => {}
        }
    }
    if let Some(extra) = operands.first() {
        Role::Unknown.apply(call, entry, extra);
    }
}

impl Role {
    fn is_greedy(self) -> bool {
        matches!(
            self,
            Self::Command
                | Self::Installed
                | Self::Elsewhere
                | Self::Arguments
                | Self::Environment
                | Self::Tool
                | Self::Module
                | Self::Line
                | Self::Subcommand
        )
    }

    pub fn apply(self, call: &mut Invocation, entry: &Program, word: &Word) {
        match self {
            Self::Text => {}
            Self::Read => call.read(word),
            Self::List => call.list(word),
            Self::Spare => call.spared.extend(word.known().map(str::to_owned)),
            Self::Variable if secrets::is_secret_variable(&word.text) => call.act(Act::ShowSecret),
            Self::Variable if word.known().is_some_and(|name| name != ".") => {}
            // With no name, it prints them all.
            Self::Variable if word.text == "." => shows_environment(call),
            Self::Variable => call.raise(RunKind::Opaque),
            Self::Dotenv => {
                // A confined command would read this file as empty.
                call.shell.emit(Effect::Unconfinable);
                call.list(word);
            }
            Self::Attributes => attributes(call, word),
            Self::Permissions => permissions(call, word),
            // `go build -o dist/` puts its files there.
            Self::Write if !call.is_recursive && is_directory(call, word) => call.write_into(word),
            Self::Write => call.write(word),
            Self::Save => call.save(word),
            Self::Edit => call.edit(word),
            Self::Backup => call.backup = Some(word.clone()),
            Self::Rewrite => rewrite::operands(call, &entry.touches, std::slice::from_ref(word)),
            Self::Into => call.write_into(word),
            Self::Delete => call.delete(word),
            Self::DeleteTree => {
                call.is_recursive = true;
                call.delete(word);
            }
            Self::Filter if List(&entry.known).holds(&word.text) => call.raise(RunKind::Local),
            Self::Mkdir => call.touch(word, Effect::MakeDir),
            Self::Rmdir if call.locate(word).is_some_and(|path| call.is_draft(&path)) => {}
            Self::Rmdir => call.touch(word, Effect::List),
            Self::Dir => call.dir = call.path(word),
            // `mise run test ::: deploy` starts a second task.
            Self::Project if word.text == ":::" => call.raise(RunKind::Opaque),
            Self::Project | Self::Filter => call.loads(word),
            Self::Report => report(call, word),
            Self::Data => data(call, word),
            Self::Task if is_stdin(word) => local::file(call, word),
            // `tox -e lint,format` names two tasks.
            Self::Task
                if word
                    .known()
                    .is_some_and(|text| text.contains([',', ' ']) && !text.contains('=')) =>
            {
                word.text.split([',', ' ']).for_each(|name| task(call, entry, &Word::literal(name)))
            }
            Self::Task => task(call, entry, word),
            Self::Setting if word.known().is_some_and(|text| List(&entry.known).holds(text)) => {}
            Self::Setting if local::is_far_name(&word.text) => {
                call.doubt_beyond(&word.text, "may reach beyond the project")
            }
            Self::Package if word.known().is_some_and(|text| List(&entry.known).holds(text)) => {
                call.connects()
            }
            Self::Package => call.doubt_beyond(&word.text, "is a package that may be downloaded"),
            // After `php --`, options are the arguments of a program on standard input.
            Self::Program if word.text.starts_with('-') => local::file(call, &Word::literal("-")),
            Self::Inline if is_stdin(word) => local::file(call, word),
            Self::Program => {
                local::file(call, word);
                if let Some(path) = call.locate(word).filter(|_| !is_stdin(word)) {
                    call.shell.emit(Effect::Read(path));
                }
            }
            Self::Inline => {
                local::inline(call, word);
                if word.downloaded && certain(word).trim().is_empty() {
                    call.act(Act::RemoteCode);
                }
            }
            Self::Script => call.run_script(word, &[]),
            _ => call.doubt(&word.text, "is an argument whose effect is not known"),
        }
    }

    fn apply_to_rest(self, call: &mut Invocation, entry: &Program, words: &[Word]) {
        if self == Self::Arguments {
            return local::arguments(call, words);
        }
        let Some(first) = words.first() else {
            // With nothing to run, `env` prints secrets and `sudo -s` starts a shell.
            if matches!(self, Self::Environment) {
                shows_environment(call);
            }
            return;
        };
        match self {
            Self::Environment => {
                let words = &words[is_stdin(first).into()..];
                let count = words.iter().take_while(|word| assignment(word).is_some()).count();
                call.exports.extend(words[..count].iter().filter_map(assignment));
                if count == words.len() {
                    shows_environment(call);
                }
                call.run(&words[count..]);
            }
            Self::Elsewhere => elsewhere::run(call, words),
            Self::Tool => packages::run(call, entry, words),
            Self::Line => call.run_script(&joined(words), &[]),
            _ if is_stdin(first) => local::file(call, first),
            Self::Installed => call.run_installed(words),
            _ => call.run(words),
        }
    }
}

fn shows_environment(call: &mut Invocation) {
    call.raise(RunKind::Opaque);
    let is_emptied = call.command.words.iter().any(|word| word.text == "-i");
    if matches!(call.name, "env" | "printenv") && !is_emptied {
        call.act(Act::ShowEnvironment);
    }
}

/// `NAME=value` as its parts.
pub fn assignment(word: &Word) -> Option<(String, Word)> {
    let (name, _) = certain(word).split_once('=')?;
    Some((name.to_owned(), tail(word, name.len() + 1)))
}

fn task(call: &mut Invocation, entry: &Program, word: &Word) {
    if let Some((name, value)) = assignment(word) {
        return variables::judge_one(call, lists::VARIABLES, &name, &value);
    }
    let words = text::name_words(&word.text);
    let barred = lists::BARRED;
    let is_name = word.known().is_some_and(|name| !name.contains(['.', '/']));
    let known = List(&entry.known);
    let is_known = known.holds(&words.join("-"));
    let is_barred =
        words.iter().any(|word| barred.holds(word)) && !known.items().any(|item| item == word.text);
    // The `4` of `make -j 4` is not a task.
    let is_number = word.text.parse::<u32>().is_ok();
    if !is_name && lists::SCRIPT_NAMES.holds(&word.text) {
        local::file(call, word);
    } else if !is_number && (!is_name || !is_known || is_barred) {
        // With no target, a task runner starts whichever comes first.
        let is_unnamed = word.known().is_none_or(|name| name == ".");
        local::code(call, is_unnamed || local::is_far_name(&word.text));
    }
}

fn is_directory(call: &Invocation, word: &Word) -> bool {
    word.text.ends_with('/') || call.locate(word).is_some_and(|path| call.facts().is_dir(&path))
}

fn permissions(call: &mut Invocation, word: &Word) {
    // A `*` stands for what `find` would meet outside a repository.
    let is_sweep =
        call.is_recursive || word.text.ends_with("/*") || call.command.words.len() > MANY_WORDS;
    let is_outside = |path: PathBuf| !call.is_in_project(&path) && !call.is_draft(&path);
    if is_sweep && call.locate(word).is_some_and(is_outside) {
        call.act(Act::SweepOutside);
    }
    attributes(call, word);
}

fn attributes(call: &mut Invocation, word: &Word) {
    let Some(path) = call.path(word) else { return };
    if call.means_dir_itself(word, &path) {
        return call.doubt(&word.text, "is a directory whose attributes change");
    }
    let content = call.shell.content(&path);
    call.revise(path.clone(), if call.is_recursive { Extent::Tree } else { Extent::File });
    if content == Stream::Download {
        call.shell.note_content(path, content);
    }
}

fn report(call: &mut Invocation, word: &Word) {
    match word.known().map(|text| text.split_once(':').unwrap_or((text, ""))) {
        Some((kind, _)) if kind.starts_with("term") => {}
        Some((_, "" | "stdout")) => {}
        Some(("html" | "annotate", path)) => call.write_into(&Word::literal(path)),
        Some((_, path)) => call.write(&Word::literal(path)),
        None => call.write(word),
    }
}

/// curl's `@file`, `name@file`, `name=@file;type=x` and `name=<file`.
fn data(call: &mut Invocation, word: &Word) {
    let Some(text) = word.known() else { return };
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-[]".contains(c));
    if let Some(file) = ["@", "=@", "=<"].iter().find_map(|sign| rest.strip_prefix(sign)) {
        // A form may send several: `name=@a.txt,b.txt`.
        for file in file.split(';').next().unwrap_or_default().split(',') {
            call.read(&Word::literal(file.trim_matches('"')));
        }
    }
}
