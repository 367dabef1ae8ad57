//! Reading and setting variables.

use std::rc::Rc;

use super::Interpreter;
use crate::model::Facts;
use crate::shell::bash::expand::{join, path_value, unknown_value};
use crate::shell::bash::state::Variable;
use crate::shell::bash::syntax::{Assignment, Part, Value};
use crate::shell::command::Stream;
use crate::shell::secrets;
use crate::shell::word::Word;

/// Variables that an agent's shell has probably exported, so that setting one is enough to pass it
/// on. A trailing `_` makes a prefix.
const INHERITED: &str = "PATH HOME SHELL PAGER EDITOR VISUAL BROWSER ENV BASH_ENV TMPDIR \
                         NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME RUBYOPT PERL5OPT PERL5LIB \
                         GOFLAGS RUSTFLAGS JAVA_HOME JAVA_TOOL_OPTIONS MAKEFLAGS LESSOPEN LD_ \
                         DYLD_ GIT_ GH_ XDG_ CARGO_ FIREGATE_";

fn is_inherited(name: &str) -> bool {
    INHERITED
        .split(' ')
        .any(|known| known == name || known.ends_with('_') && name.starts_with(known))
}

impl Interpreter<'_> {
    /// A variable's elements; `None` if it comes from outside and is not known.
    pub fn lookup(&self, name: &str) -> Option<Vec<Word>> {
        match self.state.scope.variables.get(name) {
            Some(variable) => Some(variable.values.clone()),
            None if name == "PWD" => {
                Some(vec![path_value(self.state.scope.dir.as_deref(), "$PWD")])
            }
            None => self.overlay.var(name).map(|value| vec![Word::literal(value)]),
        }
    }

    /// The value of `"$name"`.
    pub fn scalar(&self, name: &str) -> Word {
        match self.lookup(name).map(|values| values.into_iter().next()) {
            Some(Some(value)) => Word { may_split: false, ..value },
            Some(None) => Word::literal(""),
            None => Word {
                is_secret: secrets::is_secret_variable(name),
                ..unknown_value(format!("${name}"))
            },
        }
    }

    pub fn set_variable(&mut self, name: &str, values: Vec<Word>) {
        let exports_all = self.state.scope.options.get("allexport") != Some(false);
        self.change_variable(name, |variable| {
            variable.is_exported |= exports_all;
            if !variable.is_opaque {
                variable.values = values;
            }
        });
    }

    /// Gives a variable an unknown value read from `source`, remembering a download or a file list.
    pub(super) fn forget_variable(&mut self, name: &str, source: &Stream) {
        let value =
            Word { downloaded: *source == Stream::Download, ..Word::unknown(format!("${name}")) };
        self.set_variable(name, vec![value.among(source.listing())]);
    }

    pub(super) fn change_variable(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        let mut variable = match self.state.scope.variables.get(name) {
            Some(variable) => Variable::clone(variable),
            None => Variable {
                values: vec![self.scalar(name)],
                is_exported: is_inherited(name),
                is_opaque: false,
            },
        };
        change(&mut variable);
        self.has_idle_export |= variable.is_exported;
        // These hold code that bash runs by itself, or change what a program's name means.
        if matches!(name, "PS4" | "PROMPT_COMMAND" | "BASH_ALIASES" | "BASH_CMDS" | "EXECIGNORE") {
            self.record_unknown(&format!("`{name}` changes what the shell runs"));
        }
        Rc::make_mut(&mut self.state.scope.variables).insert(name.to_owned(), Rc::new(variable));
    }

    /// The elements that a variable has after `assignment`.
    pub(super) fn assigned(&mut self, assignment: &Assignment) -> Vec<Word> {
        let name = &assignment.name;
        let unknown = || vec![Word::unknown(format!("${name}"))];
        match &assignment.value {
            Value::Array(words) => {
                // zsh ties these to `PATH` and `CDPATH`.
                if matches!(name.as_str(), "path" | "cdpath") {
                    self.differs_in_zsh(name);
                }
                let added: Vec<_> = words.iter().flat_map(|word| self.expand(word)).collect();
                let is_keyed = |word: &Vec<Part>| {
                    matches!(
                        word.first(), Some(Part::Bare(text)) if text.starts_with('[')
                    )
                };
                let kept = if assignment.appends {
                    self.lookup(name).unwrap_or_else(unknown)
                } else {
                    Vec::new()
                };
                if words.iter().any(is_keyed) { unknown() } else { [kept, added].concat() }
            }
            Value::Scalar(word) => {
                let mut value = self.expand_value(word);
                if let Some(index) = &assignment.index {
                    self.arithmetic(index);
                    return unknown();
                }
                if assignment.appends {
                    value = join(&[self.scalar(name), value], "");
                }
                let others = self
                    .state
                    .scope
                    .variables
                    .get(name)
                    .and_then(|variable| variable.values.get(1..));
                [&[value][..], others.unwrap_or_default()].concat()
            }
        }
    }

    /// What the script passes on to a program.
    pub(super) fn environment(&self) -> Vec<(String, Word)> {
        let exported = self
            .state
            .scope
            .variables
            .iter()
            .filter(|(_, it)| it.is_exported && !it.values.is_empty());
        exported.map(|(name, _)| (name.clone(), self.scalar(name))).collect()
    }
}
