//! Reads a command's arguments by its table entry.

use std::borrow::Cow;

use super::invocation::Invocation;
use super::options::{Args, Syntax};
use super::{local, roles, tasks};
use crate::model::{Doubt, RunKind, text};
use crate::shell::command::{Shown, Stream};
use crate::shell::table;
use crate::shell::table::{
    InheritedOptions, Kind, List, Mark, Others, Program, Role, Style, lists,
};
use crate::shell::word::Word;

const MAX_SUBCOMMANDS: usize = 8;

/// Emits the effects of `words`, the arguments of the entry `name`. `inherited` are its parents'
/// options.
pub fn describe(
    call: &mut Invocation,
    entry: &Program,
    name: &str,
    inherited: &InheritedOptions,
    words: &[Word],
) {
    if is_query(entry, words) {
        return;
    }
    let options = inherited.under(entry);
    let syntax = Syntax {
        abbreviates: matches!(entry.style, Style::Gnu | Style::Tar),
        single_dash: entry.style == Style::Go,
        stops_at_operand: roles::takes_the_rest(&entry.operands)
            || entry.grammar.is_some_and(|code| code.wraps()),
        ..Syntax::new(options.options())
    };
    if let Some(grammar) = entry.grammar.filter(|grammar| grammar.reads_options()) {
        return grammar.describe(call, &Args { operands: words.to_vec(), ..Args::default() });
    }
    if let Some(line) = &entry.prints {
        call.output = Stream::line(Some(line));
    }
    if let ([only], false) = (words, entry.answers.is_empty()) {
        let path = entry.answers.get(&only.text).zip(call.facts().var("HOME"));
        call.output =
            Stream::line(path.map(|(path, home)| path.replacen('~', &home, 1)).as_deref());
    }
    let mut args = syntax.read(&normalised(entry, syntax, words));
    let kind = kind(call, entry, &args);
    apply_kind(call, kind, entry.connects);
    // `turbo run build lint -- a.ts` has two tasks, and hands on what follows.
    let own = words
        .iter()
        .position(|word| word.known() == Some("--"))
        .filter(|_| !entry.after_dashes.is_empty());
    let own = own.map(|dashes| syntax.read(&words[..dashes]).operands.len());
    let handed_on = args.operands.split_off(own.unwrap_or(usize::MAX).min(args.operands.len()));
    // Before a script's name, its own options do not apply: `npm run -g deploy` runs `deploy`.
    if entry.forwards && entry.operands.starts_with("task") {
        let before = Syntax::new(inherited.options()).until_operand().read(words);
        if before.operands.first() != args.operands.first() {
            call.kind = RunKind::Opaque;
        }
    }
    if entry.sums_up {
        call.shown = Shown::Nothing;
    }
    call.has_unlisted = !args.unlisted.is_empty();
    apply_options(call, entry, &mut args);
    match (
        entry.grammar,
        operand_roles(entry, &args).split_ascii_whitespace().collect::<Vec<_>>().as_slice(),
    ) {
        (Some(grammar), _) => grammar.describe(call, &args),
        (None, [skipped @ .., "subcommand"]) => {
            subcommand(
                call,
                entry,
                name,
                &options,
                args.operands.get(skipped.len()..).unwrap_or_default(),
            );
        }
        (None, ["module"]) => module(call, entry, &args.operands),
        (None, ["program", ..])
            if let Some((script, described)) = own_script(entry, &args.operands) =>
        {
            describe(call, &described, script, &InheritedOptions::default(), &args.operands[1..]);
        }
        (None, roles) => {
            roles::assign(call, entry, roles, &args.operands);
            let later: Vec<_> = entry.after_dashes.split_ascii_whitespace().collect();
            roles::assign(call, entry, &later, &handed_on);
            if call.kind == RunKind::Local && roles.first() == Some(&"task") {
                local::arguments(call, args.operands.get(1..).unwrap_or_default());
            }
            if entry.filters && is_given_no_file(roles, &args.operands) {
                call.pass_names_on();
            }
        }
    }
    match call.kind {
        RunKind::Inert | RunKind::Routine => judge_unlisted(call, entry, &args),
        RunKind::Local => local::arguments(call, &args.unlisted),
        RunKind::Opaque => {}
    }
    tasks::describe(call, entry, name, words, &args);
    if kind == Kind::Routine {
        call.loads(&Word::literal("."));
    }
}

fn kind(call: &Invocation, entry: &Program, args: &Args) -> Kind {
    // `--frozen-lockfile=false` takes the option back.
    let is_given =
        |option| args.has(option) && args.value(option).is_none_or(|value| value.text != "false");
    let is_there = |name: &String| {
        call.dir.as_ref().is_some_and(|dir| call.facts().kind(&dir.join(name)).is_some())
    };
    let is_routine = entry.routine_with.split_ascii_whitespace().any(is_given)
        || entry.routine_beside.iter().any(is_there);
    if is_routine { Kind::Routine } else { entry.kind }
}

fn apply_kind(call: &mut Invocation, kind: Kind, connects: bool) {
    match kind {
        Kind::Inert => {}
        Kind::System => call.doubts = Doubt::Beyond,
        Kind::Routine => call.raise(RunKind::Routine),
        Kind::Local => call.raise(RunKind::Local),
        Kind::Opaque => call.raise(RunKind::Opaque),
        Kind::Privileged => {
            call.raise(RunKind::Opaque);
            call.doubt_beyond(call.name, "runs as another user");
        }
    }
    if connects {
        call.connects();
    }
}

fn own_script<'w>(interpreter: &Program, operands: &'w [Word]) -> Option<(&'w str, Program)> {
    let script = operands.first()?.known()?.trim_start_matches("./");
    let name = script.rsplit('/').next().filter(|_| !script.contains(".."))?;
    List(&interpreter.scripts).holds(script).then(|| Some((name, table::entry(name)?)))?
}

fn is_given_no_file(roles: &[&str], operands: &[Word]) -> bool {
    let texts = roles.iter().take_while(|role| **role == "text").count();
    operands.len() <= texts && !roles.iter().any(|role| role.ends_with('+'))
}

fn is_query(entry: &Program, words: &[Word]) -> bool {
    let [word] = words else { return false };
    let mut queries =
        ["--version", "--help"].into_iter().chain(entry.queries.split_ascii_whitespace());
    queries.any(|query| word.known() == Some(query))
}

/// `words` without a `--` that only forwards arguments, and with `tar xf a` as `tar -x -f a`.
fn normalised<'w>(entry: &Program, syntax: Syntax, words: &'w [Word]) -> Cow<'w, [Word]> {
    if entry.forwards {
        return words.iter().filter(|word| word.known() != Some("--")).cloned().collect();
    }
    let cluster = words.first().and_then(Word::known).filter(|first| !first.starts_with('-'));
    let Some(cluster) = cluster.filter(|_| entry.style == Style::Tar) else { return words.into() };
    let mut rest = words[1..].iter().cloned();
    let mut spelled = Vec::new();
    for option in cluster.chars().map(|letter| Word::literal(format!("-{letter}"))) {
        let takes_value = syntax.read(&[option.clone(), Word::literal("")]).operands.is_empty();
        spelled.push(option);
        spelled.extend(rest.by_ref().take(takes_value.into()));
    }
    spelled.into_iter().chain(rest).collect()
}

fn apply_options(call: &mut Invocation, entry: &Program, args: &mut Args) {
    let mut values: Vec<_> =
        args.options.iter().flat_map(|option| option.labelled_values()).collect();
    // A change of directory holds for the options before it too.
    values.sort_by_key(|(role, _)| *role != Role::Dir);
    for (role, value) in values {
        role.apply(call, entry, value);
    }
    call.follow_marks(args);
    if let Some(last) = args.options.last().filter(|option| option.mark() == Some(Mark::Last)) {
        args.operands.splice(..0, last.values.iter().cloned());
    }
}

fn operand_roles<'e>(entry: &'e Program, args: &Args) -> &'e str {
    let is_met = |condition: &str| condition.split('+').all(|option| args.has(option));
    let mut lines = entry.when.iter().filter_map(|line| line.split_once(':'));
    lines
        .find(|(conditions, _)| conditions.split(' ').any(is_met))
        .map_or(&entry.operands, |(_, roles)| roles.trim())
}

fn subcommand(
    call: &mut Invocation,
    parent: &Program,
    name: &str,
    options: &InheritedOptions,
    words: &[Word],
) {
    // `cargo +nightly test` names an installed tool chain.
    let is_channel =
        |word: &Word| word.known().is_some_and(|text| text.starts_with('+') && !text.contains('/'));
    let words = &words[words.first().is_some_and(is_channel).into()..];
    let Some((first, rest)) = words.split_first() else { return call.kind = RunKind::Opaque };
    let key = format!("{} {}", parent.family.as_deref().unwrap_or(name), first.text);
    call.depth += 1;
    if call.depth > MAX_SUBCOMMANDS {
        call.kind = RunKind::Opaque;
    } else if let Some(entry) = first.known().and_then(|_| table::entry(&key)) {
        describe(call, &entry, &key, options, rest);
    } else if List(&parent.known).holds(&first.text) {
        call.run_installed(words);
    } else if lists::OWN_COMMANDS.holds(&key.replace(' ', ":")) {
        call.kind = RunKind::Opaque;
    } else if let Some(entry) = parent.fallback.as_deref().and_then(table::entry) {
        describe(call, &entry, name, options, words);
    } else {
        call.kind = RunKind::Opaque;
    }
}

fn module(call: &mut Invocation, python: &Program, words: &[Word]) {
    let name = words.first().and_then(Word::known).unwrap_or_default();
    match table::entry(&format!("python -m {name}")) {
        Some(entry) => describe(call, &entry, name, &InheritedOptions::default(), &words[1..]),
        None if List(&python.known).holds(name) => call.run(words),
        None => {
            // `python -m twine upload` is `twine upload`.
            call.may_be(words);
            let is_opaque = table::program(name).is_some_and(|entry| entry.kind >= Kind::Opaque);
            local::code(call, name.is_empty() || is_opaque || local::is_far_name(name));
            local::arguments(call, words.get(1..).unwrap_or_default());
        }
    }
}

fn judge_unlisted(call: &mut Invocation, entry: &Program, args: &Args) {
    if args.uncertain && !entry.any_words {
        call.doubt(call.name, "has an argument that cannot be resolved, and may be an option");
    }
    let is_harmless = |option: &&Word| match entry.others {
        Others::Unknown => false,
        Others::Harmless => true,
        Others::Wary => looks_harmless(option),
    };
    let mut suspects = args.unlisted.iter().filter(|option| !is_harmless(option));
    if let Some(option) = suspects.clone().find(|option| local::is_far_name(&option.text)) {
        call.doubt_beyond(&option.text, "is an option that may reach beyond the project");
    } else if let Some(option) = suspects.next() {
        call.doubt(&option.text, "is an option whose effect is not known");
    }
}

fn looks_harmless(option: &Word) -> bool {
    let Some(text) = option.known().filter(|text| text.len() > 2) else { return false };
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    let wary = lists::WARY;
    let words = text::name_words(name);
    let is_suspect = words.first().is_none_or(|first| first != "no")
        && words.iter().any(|word| wary.holds(word));
    // A value that looks like a file's name may be one that is written: `--graph=out.html`.
    let has_suffix =
        value.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
    !is_suspect && !has_suffix && !value.contains(['/', '~']) && !value.contains("..")
}
