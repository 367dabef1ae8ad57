//! The builtins that set variables, arguments and options.

use std::rc::Rc;

use super::Interpreter;
use crate::model::{Act, Effect, RunKind};
use crate::shell::bash::state::Outcome;
use crate::shell::bash::syntax::is_name;
use crate::shell::command::Stream;
use crate::shell::programs::options::{self, Syntax};
use crate::shell::table::option_lists;
use crate::shell::word::Word;

const READ: Syntax = Syntax::new(option_lists::BUILTIN_READ).until_operand();
const MAPFILE: Syntax = Syntax::new(option_lists::BUILTIN_MAPFILE).until_operand();
const SET_LETTERS: &[(char, &str)] =
    &[('e', "errexit"), ('a', "allexport"), ('f', "noglob"), ('P', "physical")];

impl Interpreter<'_> {
    /// `export`, `declare`, `typeset`, `local` and `readonly`. `assigned` holds the operands that
    /// the parser saw as assignments.
    pub(super) fn declare(
        &mut self,
        words: &[Word],
        assigned: Vec<(String, Vec<Word>)>,
    ) -> Outcome {
        let builtin = words[0].text.as_str();
        let (flags, operands): (Vec<_>, Vec<_>) =
            words[1..].iter().partition(|it| it.text.starts_with(['-', '+']));
        let has =
            |letters: &str| flags.iter().any(|flag| flag.text.contains(|c| letters.contains(c)));
        let only_prints = has("pfF") || operands.is_empty() && assigned.is_empty();
        // A listing shows whatever secrets the environment holds.
        self.record_run(
            words,
            if only_prints && !has("fF") { RunKind::Opaque } else { RunKind::Inert },
        );
        if operands.is_empty() && assigned.is_empty() && !has("fF") && builtin != "local" {
            self.record(Effect::Act(Act::ShowEnvironment));
        }
        if has("p") && operands.iter().any(|name| self.scalar(&name.text).is_secret) {
            self.record(Effect::Act(Act::ShowSecret));
        }
        if only_prints && assigned.is_empty() {
            self.exported_functions
                .extend(operands.iter().filter(|_| has("f")).map(|name| name.text.clone()));
            self.print(Stream::Unknown);
            return self.either_way();
        }
        let mut targets: Vec<_> =
            assigned.into_iter().map(|(name, values)| (name, Some(values))).collect();
        for operand in operands {
            targets.push(match options::certain(operand).split_once('=') {
                Some((name, _)) => {
                    (name.to_owned(), Some(vec![options::tail(operand, name.len() + 1)]))
                }
                None => (operand.text.clone(), None),
            });
        }
        let is_local = !matches!(builtin, "export" | "readonly") && !has("g");
        for (name, values) in targets {
            if !self.check_name(&name) {
                continue;
            }
            if let Some(call) = self.calls.last_mut().filter(|_| is_local) {
                call.hidden.push((name.clone(), self.state.scope.variables.get(&name).cloned()));
                self.set_variable(&name, Vec::new());
            }
            if builtin != "export" && has("inluA") {
                values.iter().flatten().for_each(|value| self.check_arithmetic(value));
                self.forget_variable(&name, &Stream::Unknown);
                self.change_variable(&name, |variable| variable.is_opaque = true);
                if has("n") {
                    self.record_unknown("a name reference can set any variable");
                }
            } else if let Some(values) = values {
                self.set_variable(&name, values);
            }
            if builtin == "export" || has("x") {
                let is_withdrawn = has("+") || builtin == "export" && has("n");
                self.change_variable(&name, |variable| variable.is_exported = !is_withdrawn);
            }
        }
        self.success()
    }

    /// Whether `name` is a plain name. If not, approval is withheld: `$x` could be `PATH`, and
    /// `a[$(cmd)]` runs a command.
    fn check_name(&mut self, name: &str) -> bool {
        if !is_name(name) {
            self.record_unknown(&format!("the variable `{name}` cannot be resolved"));
        }
        is_name(name)
    }

    /// Gives variables values that are not known.
    pub(super) fn fill<'w>(&mut self, names: impl IntoIterator<Item = &'w Word>, source: &Stream) {
        for name in names {
            if self.check_name(&name.text) {
                self.forget_variable(&name.text, source);
            }
        }
    }

    /// `read`, `mapfile` and `readarray`.
    pub(super) fn read(&mut self, builtin: &str, words: &[Word]) {
        let (syntax, default) =
            if builtin == "read" { (READ, "REPLY") } else { (MAPFILE, "MAPFILE") };
        let args = syntax.read(words);
        if args.has("-C") {
            self.record_unknown("`mapfile -C` runs a command");
        }
        let source = self.take_stdin();
        self.fill(
            args.operands.iter().chain(args.value("-a")).chain([&Word::literal(default)]),
            &source,
        );
    }

    pub(super) fn unset(&mut self, words: &[Word]) {
        let args = Syntax::new(option_lists::BUILTIN_UNSET).read(words);
        for operand in &args.operands {
            let name = operand.text.as_str();
            if args.has("-f") || !args.has("-v") && !self.state.scope.variables.contains_key(name) {
                Rc::make_mut(&mut self.state.scope.functions).remove(name);
            }
            if let Some((array, _)) = name.split_once('[').filter(|_| !name.contains(['$', '`'])) {
                self.forget_variable(array, &Stream::Unknown);
            } else if !args.has("-f") && self.check_name(name) {
                self.change_variable(name, |variable| {
                    variable.values.clear();
                    variable.is_exported = false;
                });
            }
        }
    }

    pub(super) fn set(&mut self, mut words: &[Word]) {
        while let Some((word, rest)) = words.split_first() {
            let Some(flags) =
                word.known().filter(|text| text.starts_with(['-', '+']) && *text != "--")
            else {
                let arguments = if word.known() == Some("--") { rest } else { words };
                self.state.scope.arguments = Rc::new(arguments.to_vec());
                return;
            };
            words = rest;
            for letter in flags.chars().skip(1) {
                let mut name =
                    SET_LETTERS.iter().find(|(known, _)| *known == letter).map(|(_, name)| *name);
                if let ('o', Some((word, rest))) = (letter, words.split_first()) {
                    name = Some(word.text.as_str());
                    words = rest;
                }
                if letter == 'k' || letter == 'B' || matches!(name, Some("keyword" | "braceexpand"))
                {
                    self.record_unknown("an option changes how bash reads words");
                }
                self.state.scope.options.set(name.unwrap_or_default(), flags.starts_with('-'));
            }
        }
    }

    pub(super) fn shopt(&mut self, words: &[Word]) {
        let args = Syntax::new(option_lists::BUILTIN_SHOPT).read(words);
        if args.uncertain {
            self.record_unknown("a shell option cannot be resolved");
        }
        for name in args.operands.iter().filter(|_| args.has_any(&["-s", "-u"])) {
            self.state.scope.options.set(&name.text, args.has("-s"));
        }
    }

    pub(super) fn shift(&mut self, count: Option<&Word>) {
        let count = count.map_or(Some(1), |count| count.known()?.parse::<usize>().ok());
        let arguments = Rc::make_mut(&mut self.state.scope.arguments);
        match count.filter(|count| arguments.iter().take(*count).all(|word| !word.may_split)) {
            Some(count) if count <= arguments.len() => *arguments = arguments.split_off(count),
            Some(_) => {}
            None => *arguments = vec![Word::unknown("$@")],
        }
    }
}
