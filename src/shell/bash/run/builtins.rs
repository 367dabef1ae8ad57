//! The commands that change the shell itself.

use super::Interpreter;
use crate::model::{Act, Effect, RunKind};
use crate::shell::bash::expand::join;
use crate::shell::bash::limits::Resource;
use crate::shell::bash::state::{Outcome, gather};
use crate::shell::command::Stream;
use crate::shell::programs::options::Syntax;
use crate::shell::table::option_lists;
use crate::shell::word::Word;

const BUILTINS: &[&str] = &[
    ":",
    "true",
    "false",
    "!",
    "cd",
    "pushd",
    "popd",
    "pwd",
    "dirs",
    "exit",
    "return",
    "break",
    "continue",
    "set",
    "shopt",
    "shift",
    "unset",
    "read",
    "mapfile",
    "readarray",
    "getopts",
    "let",
    "eval",
    "source",
    ".",
    "trap",
    "alias",
    "unalias",
    "exec",
    "command",
    "builtin",
];

impl Interpreter<'_> {
    /// `None` if the command is for [`crate::shell::programs`] to describe.
    pub(super) fn builtin(&mut self, words: &[Word]) -> Option<Outcome> {
        let name = words.first()?.known()?;
        let arguments = &words[1..];
        match name {
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                return Some(self.declare(words, Vec::new()));
            }
            "printf" if arguments.first().is_some_and(|first| first.text.starts_with("-v")) => {}
            _ if BUILTINS.contains(&name) => {}
            _ => return None,
        }
        let _level = self.budget.descend()?;
        if matches!(name, "command" | "builtin" | "exec" | "!") {
            self.budget.spend(Resource::Words, arguments.len());
        }
        // A bare `set` shows whatever secrets the environment holds.
        self.record_run(
            words,
            if name == "set" && arguments.is_empty() { RunKind::Opaque } else { RunKind::Inert },
        );
        if name == "set" && arguments.is_empty() {
            self.record(Effect::Act(Act::ShowEnvironment));
        }
        let operands = if arguments.first().and_then(Word::known) == Some("--") {
            &arguments[1..]
        } else {
            arguments
        };
        Some(match name {
            ":" | "true" => self.success(),
            "false" => self.success().negated(),
            "!" => self.builtin_or_nothing(arguments).negated(),
            "cd" => self.cd(arguments),
            "pushd" => self.pushd(operands),
            "popd" => self.popd(operands),
            "break" | "continue" => self.jump(name == "break", operands.first()),
            "exit" => self.exit(),
            "return" => self.return_from_function(),
            "eval" => self.script_word(&join(operands, " ")),
            "source" | "." => self.source_file(operands.first()),
            "builtin" => self.builtin_or_nothing(operands),
            "command" => self.command(arguments),
            "exec" => self.exec(arguments),
            _ => {
                self.change_shell(name, arguments, operands);
                self.either_way()
            }
        })
    }

    fn change_shell(&mut self, name: &str, arguments: &[Word], operands: &[Word]) {
        match name {
            "pwd" => self.pwd(arguments),
            "set" => self.set(arguments),
            "shopt" => self.shopt(arguments),
            "shift" => self.shift(operands.first()),
            "unset" => self.unset(arguments),
            "read" | "mapfile" | "readarray" => self.read(name, arguments),
            "getopts" => self.fill(
                operands.get(1).into_iter().chain(&["OPTARG", "OPTIND"].map(Word::literal)),
                &Stream::Unknown,
            ),
            "printf" => self.fill(
                Syntax::new(option_lists::BUILTIN_PRINTF)
                    .until_operand()
                    .read(arguments)
                    .value("-v"),
                &Stream::Unknown,
            ),
            "let" => operands.iter().for_each(|expression| _ = self.evaluate(expression)),
            "trap" => self.trap(operands),
            "alias" => self.define_aliases(operands),
            _ => self.print(Stream::Unknown),
        }
    }

    fn builtin_or_nothing(&mut self, words: &[Word]) -> Outcome {
        if words.is_empty() { self.success() } else { self.builtin_or_program(words) }
    }

    fn exit(&mut self) -> Outcome {
        gather(&mut self.frame.exited, self.state.clone());
        self.jumped()
    }

    fn return_from_function(&mut self) -> Outcome {
        let Some(call) = self.calls.last_mut() else { return self.either_way() };
        gather(&mut call.returned, self.state.clone());
        self.jumped()
    }

    fn command(&mut self, words: &[Word]) -> Outcome {
        let args = Syntax::new(option_lists::BUILTIN_COMMAND).until_operand().read(words);
        if !args.has_any(&["-v", "-V"]) {
            return self.builtin_or_nothing(&args.operands);
        }
        self.print(Stream::Unknown);
        self.either_way()
    }

    fn exec(&mut self, words: &[Word]) -> Outcome {
        let args = Syntax::new(option_lists::BUILTIN_EXEC).until_operand().read(words);
        if args.operands.is_empty() {
            // Its redirections hold for all that follows, so what they carry is not known.
            self.print(Stream::Unknown);
            return self.either_way();
        }
        let outcome = self.builtin_or_program(&args.operands);
        self.resume(outcome.either());
        self.exit()
    }
}
