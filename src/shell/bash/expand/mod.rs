//! Words to the arguments that they become.

mod arithmetic;
mod braces;
mod fields;
mod glob;
mod parameter;
mod pattern;
mod values;
mod zsh;

pub use pattern::Pattern;
pub use values::{join, path_value, unknown_value};

use self::fields::Fields;
use super::limits::Resource;
use super::run::Interpreter;
use super::syntax::{self, Expansion, ExpansionKind, Node, Part};
use crate::model::Facts;
use crate::shell::command::Stream;
use crate::shell::word::Word;

/// The name under which bash hands a process substitution to its command.
pub const PIPE_PATH: &str = "/dev/fd/63";

impl Interpreter<'_> {
    /// Every expansion, as for a command's arguments.
    pub fn expand(&mut self, word: &[Part]) -> Vec<Word> {
        let mut words = Vec::new();
        for alternative in braces::expand(word, self.budget) {
            let mut fields = Fields::splitting(self.field_separators());
            self.expand_into(&alternative, &mut fields, is_assignment_like(&alternative));
            let fields: Vec<_> = fields.finish().collect();
            self.check_fields(&fields);
            for field in fields {
                words.extend(self.glob(field));
            }
        }
        self.budget.spend(Resource::Words, words.len());
        words
    }

    /// No braces, splitting or globs, as for a value that is assigned.
    pub fn expand_value(&mut self, word: &[Part]) -> Word {
        let mut fields = Fields::joining();
        self.expand_into(word, &mut fields, true);
        fields.into_one().word
    }

    /// The pattern, if it is known.
    pub fn expand_pattern(&mut self, word: &[Part]) -> Option<Pattern> {
        let mut fields = Fields::joining();
        self.expand_into(word, &mut fields, false);
        let field = fields.into_one();
        field.word.known()?;
        Pattern::new(&field.pattern())
    }

    /// The characters of `$IFS`, or `None` if they are not known.
    fn field_separators(&self) -> Option<String> {
        match self.state.scope.variables.get("IFS").and_then(|variable| variable.values.first()) {
            Some(value) => value.known().map(str::to_owned),
            None => Some(" \t\n".into()),
        }
    }

    fn expand_into(&mut self, word: &[Part], fields: &mut Fields, is_assignment: bool) {
        for (index, part) in word.iter().enumerate() {
            match part {
                Part::Bare(text) if text.contains('~') => {
                    let separators: &[char] = if is_assignment { &['=', ':'] } else { &[] };
                    let mut pieces = text.split_inclusive(separators).enumerate().peekable();
                    while let Some((nth, piece)) = pieces.next() {
                        let is_followed = pieces.peek().is_none() && index + 1 < word.len();
                        let home = (index + nth > 0 && nth == 0).then_some(None);
                        match home.unwrap_or_else(|| self.tilde(piece, is_followed)) {
                            Some((dir, rest)) => {
                                fields.push_quoted(&dir);
                                fields.push_bare(rest);
                            }
                            None => fields.push_bare(piece),
                        }
                    }
                }
                Part::Bare(text) => fields.push_bare(text),
                Part::Quoted(text) => {
                    self.budget.spend(Resource::Text, text.len());
                    fields.push_text(text);
                }
                Part::Expansion(expansion) => {
                    self.check_after_parameter(expansion, word.get(index + 1));
                    self.expand_one(expansion, fields);
                }
            }
        }
    }

    /// Expands a leading `~`, and returns it with the rest of `text`. `is_followed` says that the
    /// word goes on after `text`.
    fn tilde<'t>(&self, text: &'t str, is_followed: bool) -> Option<(Word, &'t str)> {
        let end = text.find(['/', ':']).or((!is_followed).then_some(text.len()))?;
        let (prefix, rest) = text.split_at(end);
        let variable = match prefix.strip_prefix('~')? {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            user if self.overlay.var("USER").as_deref() == Some(user) => "HOME",
            _ => return Some((unknown_value(prefix), rest)),
        };
        Some((self.scalar(variable), rest))
    }

    fn expand_one(&mut self, expansion: &Expansion, fields: &mut Fields) {
        let Some(_level) = self.budget.descend() else { return };
        let typed = expansion.typed.as_str();
        let values = match &expansion.kind {
            ExpansionKind::Parameter(parameter) => match self.parameter(parameter, expansion) {
                parameter::Expanded::Values(values) => values,
                parameter::Expanded::Word(word) => {
                    return self.expand_fallback(word, expansion, fields);
                }
            },
            ExpansionKind::Command(body) => vec![self.substitute(body, typed)],
            ExpansionKind::Process { body, is_input } => {
                let output = if *is_input { self.capture(body) } else { self.feed(body) };
                let path =
                    Word { downloaded: output == Stream::Download, ..Word::literal(PIPE_PATH) };
                self.pipe = output;
                return fields.push_quoted(&path);
            }
            ExpansionKind::Arithmetic(expression) => {
                let value =
                    self.arithmetic(expression).map(|number| Word::literal(number.to_string()));
                return fields.push_quoted(&value.unwrap_or_else(|| unknown_value(typed)));
            }
            ExpansionKind::Bytes => return fields.push_quoted(&unknown_value(typed)),
        };
        if self.budget.spend(Resource::Text, values.iter().map(|value| value.text.len() + 1).sum())
        {
            fields.push_values(&values, expansion.is_quoted);
        }
    }

    /// The value of `$(body)`. A secret that it prints is not shown yet: it only marks the word.
    fn substitute(&mut self, body: &Node, typed: &str) -> Word {
        let first = self.next_step();
        let output = self.capture(body);
        let is_secret = self.withdraw_secrets(self.steps_since(first));
        match output {
            Stream::Text(text) => Word::literal(text.trim_end_matches('\n')),
            output => Word {
                downloaded: output == Stream::Download,
                decoded: output == Stream::Decoded,
                is_secret,
                ..unknown_value(typed)
            }
            .among(output.listing()),
        }
    }

    /// The word of `${x:-word}`, whose own quotes count.
    fn expand_fallback(&mut self, word: &syntax::Word, expansion: &Expansion, fields: &mut Fields) {
        if expansion.is_quoted {
            fields.push_text("");
        }
        let was_splitting_text = std::mem::replace(&mut fields.splits_bare_text, true);
        self.expand_into(word, fields, false);
        fields.splits_bare_text = was_splitting_text;
    }
}

/// Bash expands the `~` of `of=~/x`, but not that of `--out=~/x`.
fn is_assignment_like(word: &[Part]) -> bool {
    matches!(
        word.first(),
        Some(Part::Bare(text))
            if text.split_once('=').is_some_and(|(name, _)| syntax::is_name(name))
    )
}
