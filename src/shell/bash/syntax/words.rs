//! A word's source to its quoted, bare and expanding parts.

use std::rc::Rc;

use super::names::{Parsed, name_len};
use super::script::{self, Lower};
use super::tree::{Assignment, Expansion, ExpansionKind, Node, Part, Value, Word};
use super::{quoting, substitution};
use crate::model::text;
use crate::shell::bash::limits::{Budget, Resource};

/// How much of an expansion's source stands in for a value that is not known.
const TYPED_CHARS: usize = 200;

/// What quotes mean where the text stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Bare,
    DoubleQuotes,
    /// Inside `"${x:-...}"` or arithmetic: quoted already, yet double quotes nest.
    Nested,
    Heredoc,
}

pub struct Reader<'a> {
    pub rest: &'a str,
    pub budget: &'a Budget,
    /// Reads the commands that a word holds, as in `$(ls)`.
    pub lower: Lower,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, budget: &'a Budget, lower: Lower) -> Self {
        Self { rest: source, budget, lower }
    }

    /// Reads the whole text as one word. An operator in it means that the parser misjudged its end.
    pub fn word(mut self) -> Parsed<Word> {
        let word = self.until(Context::Bare, " \t\n;&|<>()")?;
        match self.rest.chars().next() {
            Some(operator) => Err(format!("unexpected {operator:?} in a word")),
            None => Ok(word),
        }
    }

    pub fn all(mut self, context: Context) -> Parsed<Word> {
        self.until(context, "")
    }

    /// The whole text as words with blanks and comments between them.
    pub fn list(mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\n']);
            if self.rest.is_empty() {
                return Ok(words);
            } else if self.rest.starts_with('#') {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else if !self.eat("\\\n") {
                words.push(self.until(Context::Bare, " \t\n")?);
            }
        }
    }

    pub fn assignment(mut self) -> Parsed<Assignment> {
        let name = self.take(name_len(self.rest)).to_owned();
        let index = self.index()?;
        let appends = self.eat("+");
        self.expect("=")?;
        let value = match self.rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(elements) => Value::Array(Self { rest: elements, ..self }.list()?),
            None => Value::Scalar(self.word()?),
        };
        Ok(Assignment { name, index, appends, value })
    }

    /// A subscript, if one follows.
    pub fn index(&mut self) -> Parsed<Option<Word>> {
        if self.eat("[") { self.balanced("[]").map(Some) } else { Ok(None) }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, prefix: &str) -> Parsed<()> {
        if self.eat(prefix) { Ok(()) } else { Err(format!("a {prefix} is missing")) }
    }

    pub fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    /// Reads up to the end, or to the first of `stops` that is neither quoted nor nested.
    pub fn until(&mut self, context: Context, stops: &str) -> Parsed<Word> {
        let _level = self.budget.descend().ok_or("past a limit")?;
        let is_bare = context == Context::Bare;
        let mut word = Word::new();
        let mut open_groups = 0_usize;
        while let Some(c) = self.rest.chars().next() {
            let opens = self.rest[c.len_utf8()..].starts_with('(');
            match c {
                '<' | '>' if is_bare && opens => self.expansion(&mut word, context)?,
                '?' | '*' | '+' | '@' | '!' if is_bare && opens => {
                    open_groups += 1;
                    push_text(&mut word, self.take(2), false);
                }
                '(' | ')' if open_groups > 0 => {
                    open_groups = if c == '(' { open_groups + 1 } else { open_groups - 1 };
                    push_text(&mut word, self.take(1), false);
                }
                _ if open_groups == 0 && stops.contains(c) => break,
                '\\' => self.escape(&mut word, context),
                '\'' if is_bare => {
                    self.take(1);
                    push_text(
                        &mut word,
                        self.take(self.rest.find('\'').ok_or("a ' is not closed")?),
                        true,
                    );
                    self.take(1);
                }
                '"' if context != Context::Heredoc => {
                    self.take(1);
                    let inner = self.until(Context::DoubleQuotes, "\"")?;
                    self.expect("\"")?;
                    word.extend(if inner.is_empty() {
                        vec![Part::Quoted(String::new())]
                    } else {
                        inner
                    });
                }
                '$' | '`' => self.expansion(&mut word, context)?,
                _ => {
                    let is_special = |c: char| match context {
                        Context::Heredoc => matches!(c, '\\' | '$' | '`'),
                        _ => c.is_ascii() && !c.is_ascii_alphanumeric(),
                    };
                    let after = &self.rest[c.len_utf8()..];
                    let len = c.len_utf8() + after.find(is_special).unwrap_or(after.len());
                    push_text(&mut word, self.take(len), !is_bare);
                }
            }
        }
        Ok(word)
    }

    fn escape(&mut self, word: &mut Word, context: Context) {
        self.take(1);
        let is_escaped = |c: &char| match context {
            Context::Bare => true,
            Context::DoubleQuotes => "$`\\\n\"".contains(*c),
            Context::Nested => "$`\\\n\"}".contains(*c),
            Context::Heredoc => "$`\\\n".contains(*c),
        };
        match self.rest.chars().next().filter(is_escaped).map(|c| self.take(c.len_utf8())) {
            Some("\n") => {}
            escaped => push_text(word, escaped.unwrap_or("\\"), true),
        }
    }

    fn expansion(&mut self, word: &mut Word, context: Context) -> Parsed<()> {
        let start = self.rest;
        let is_quoted = context != Context::Bare;
        let kind = if self.eat("`") {
            let script = self.take(quoting::escaped_len(self.rest, b'`')?);
            self.take(1);
            let script = quoting::backticked(script, context == Context::DoubleQuotes);
            ExpansionKind::Command(script::read(&script, self.budget, self.lower))
        } else if self.eat("<(") || self.eat(">(") {
            ExpansionKind::Process { body: self.substitution()?, is_input: start.starts_with('<') }
        } else {
            self.take(1);
            while self.eat("\\\n") {}
            if !is_quoted && self.eat("'") {
                let escaped = self.take(quoting::escaped_len(self.rest, b'\'')?);
                self.take(1);
                match quoting::ansi_c(escaped) {
                    Some(text) => {
                        word.push(Part::Quoted(text));
                        return Ok(());
                    }
                    None => ExpansionKind::Bytes,
                }
            } else if !is_quoted && self.rest.starts_with('"') {
                return Ok(());
            } else if let Some(kind) = self.after_dollar(is_quoted)? {
                kind
            } else {
                push_text(word, "$", is_quoted);
                return Ok(());
            }
        };
        let typed = text::clip(&start[..start.len() - self.rest.len()], TYPED_CHARS).into_owned();
        word.push(Part::Expansion(Rc::new(Expansion { typed, is_quoted, kind })));
        if self.budget.spend(Resource::Words, 1) { Ok(()) } else { Err("past a limit".into()) }
    }

    fn after_dollar(&mut self, is_quoted: bool) -> Parsed<Option<ExpansionKind>> {
        let start = self.rest;
        if self.eat("((") {
            match self.balanced("()") {
                Ok(expression) if self.eat(")") => {
                    return Ok(Some(ExpansionKind::Arithmetic(expression)));
                }
                // Not arithmetic but `$( (a) )` without the spaces. Charge for reading it again.
                _ => self.budget.spend(Resource::Source, start.len() - self.rest.len()),
            };
            self.rest = start;
        }
        Ok(if self.eat("(") {
            Some(ExpansionKind::Command(self.substitution()?))
        } else if self.eat("[") {
            Some(ExpansionKind::Arithmetic(self.balanced("[]")?))
        } else if self.eat("{") {
            Some(ExpansionKind::Parameter(self.braced_parameter(is_quoted)?))
        } else {
            self.plain_parameter().map(ExpansionKind::Parameter)
        })
    }

    fn substitution(&mut self) -> Parsed<Node> {
        let (body, len) = substitution::read(self.rest, self.budget, self.lower)?;
        self.take(len);
        Ok(body)
    }

    /// Reads past the bracket that closes one that was just opened.
    fn balanced(&mut self, pair: &str) -> Parsed<Word> {
        let (open, close) = pair.split_at(1);
        let mut word = Word::new();
        let mut depth = 1;
        loop {
            word.extend(self.until(Context::Nested, pair)?);
            let is_opening = self.eat(open);
            if !is_opening {
                self.expect(close)?;
            }
            depth += if is_opening { 1 } else { -1 };
            if depth == 0 {
                return Ok(word);
            }
            push_text(&mut word, if is_opening { open } else { close }, true);
        }
    }
}

fn push_text(word: &mut Word, text: &str, is_quoted: bool) {
    match (word.last_mut(), is_quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Part::Quoted(text.to_owned())),
        (_, false) => word.push(Part::Bare(text.to_owned())),
    }
}
