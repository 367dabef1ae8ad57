//! The values of parameters, and the operators on them.

use super::{Pattern, join, unknown_value};
use crate::model::{Doubt, Effect};
use crate::shell::bash::limits::Budget;
use crate::shell::bash::run::Interpreter;
use crate::shell::bash::syntax::{self, Expansion, Operator, Parameter, Part};
use crate::shell::secrets;
use crate::shell::word::Word;

/// Longer values are left unknown, since an operator's cost can be quadratic in the length.
const MAX_OPERAND_BYTES: usize = 1024;

pub enum Expanded<'a> {
    Values(Vec<Word>),
    /// The word after the operator takes the parameter's place.
    Word(&'a syntax::Word),
}

impl Interpreter<'_> {
    pub(super) fn parameter<'p>(
        &mut self,
        parameter: &'p Parameter,
        expansion: &Expansion,
    ) -> Expanded<'p> {
        let index = parameter.index.as_ref().map(|index| self.expand_value(index));
        let selector = index.as_ref().map_or(parameter.name.as_str(), |index| &index.text);
        let is_list = matches!(selector, "@" | "*");
        let found = self.select(&parameter.name, index.as_ref().filter(|_| !is_list), is_list);
        let downloaded = found.iter().flatten().any(|value| value.downloaded);
        // `${#TOKEN}` and `${TOKEN:+set}` show nothing of the value.
        let is_shown =
            !matches!(parameter.operator, Operator::Length | Operator::Fallback { sign: '+', .. });
        let is_secret = is_shown
            && match &found {
                Some(values) => values.iter().any(|value| value.is_secret),
                None => secrets::is_secret_variable(&parameter.name),
            };
        let values = match &parameter.operator {
            Operator::Fallback { sign, has_colon, word } => {
                // If `TMPDIR` is unset for the hook, assume that it is unset for the agent too.
                let is_unset = parameter.name == "TMPDIR"
                    && found.is_none()
                    && self.lookup("TMPDIR").is_none();
                let is_missing =
                    if is_unset { Some(true) } else { is_missing(found.as_deref(), *has_colon) };
                match (sign, is_missing) {
                    ('-', Some(true)) | ('+', Some(false)) => return Expanded::Word(word),
                    _ => self.fall_back(&parameter.name, *sign, is_missing, word, found),
                }
            }
            operator => self.apply(operator, found, is_list, parameter.name == selector),
        };
        let unknown = || {
            vec![Word {
                may_split: is_list,
                downloaded,
                is_secret,
                ..Word::unknown(&expansion.typed)
            }]
        };
        let mut values = values.unwrap_or_else(unknown);
        if !is_list && values.is_empty() {
            values.push(Word::literal(""));
        } else if selector == "*" && expansion.is_quoted {
            let is_spaced =
                self.field_separators().is_some_and(|separators| separators.starts_with(' '));
            values =
                vec![if is_spaced { join(&values, " ") } else { unknown_value(&expansion.typed) }];
        }
        Expanded::Values(values)
    }

    /// The whole list for `$@` or `${a[@]}`, else one element, or none if unset. `None` if unknown.
    fn select(&mut self, name: &str, index: Option<&Word>, is_list: bool) -> Option<Vec<Word>> {
        let position = index.map_or(Some(0), |index| self.evaluate(index));
        let arguments = &self.state.scope.arguments;
        let (values, position) = match (name, name.parse::<i64>()) {
            ("@" | "*", _) => return Some(arguments.to_vec()),
            ("#", _) => return count(arguments),
            (_, Ok(nth @ 1..)) => (arguments.to_vec(), Some(nth - 1)),
            _ => (self.lookup(name)?, position),
        };
        if is_list {
            return Some(values);
        }
        // zsh counts from 1, and gives all of an array for its bare name.
        let is_element =
            index.is_some() && position >= Some(0) || index.is_none() && values.len() > 1;
        if is_element && name.parse::<i64>().is_err() {
            self.differs_in_zsh(&format!("${name}"));
        }
        let from_end = |position: i64| values.len().checked_add_signed(position as isize);
        let at = position
            .and_then(|position| usize::try_from(position).ok().or_else(|| from_end(position)))?;
        let doubtful = values
            .iter()
            .enumerate()
            .find(|(nth, value)| value.may_split && (*nth <= at || position < Some(0)));
        Some(match doubtful {
            Some((_, value)) => {
                vec![unknown_value(format!("${name}")).made_from(value).among(value.listing())]
            }
            None => values.into_iter().skip(at).take(1).collect(),
        })
    }

    fn fall_back(
        &mut self,
        name: &str,
        sign: char,
        is_missing: Option<bool>,
        word: &[Part],
        found: Option<Vec<Word>>,
    ) -> Option<Vec<Word>> {
        let fallback = self.expand_value(word);
        match (sign, is_missing) {
            ('?', _) | ('-' | '=', Some(false)) => found,
            ('+', Some(true)) => Some(Vec::new()),
            ('=', Some(true)) => {
                self.set_variable(name, vec![fallback.clone()]);
                Some(vec![fallback])
            }
            _ => (fallback.downloaded || fallback.is_secret).then(|| vec![fallback]),
        }
    }

    fn apply(
        &mut self,
        operator: &Operator,
        found: Option<Vec<Word>>,
        is_list: bool,
        is_arguments: bool,
    ) -> Option<Vec<Word>> {
        let budget = self.budget;
        match operator {
            Operator::None | Operator::Fallback { .. } => found,
            Operator::Length if is_list => count(&found?),
            Operator::Length => each(found, |text| Some(text.len().to_string())),
            Operator::Case { is_upper } => each(found, |text| {
                let text = String::from_iter(text);
                Some(if *is_upper { text.to_uppercase() } else { text.to_lowercase() })
            }),
            Operator::Trim { is_suffix, is_longest, pattern } => {
                let pattern = self.expand_pattern(pattern)?;
                each(found, |text| Some(trim(text, &pattern, *is_suffix, *is_longest, budget)))
            }
            Operator::Replace { is_global, pattern, with } => {
                let pattern = self.expand_pattern(pattern);
                let with = self.expand_value(with);
                // Since bash 5.2 an `&` stands for the match.
                let with = with
                    .known()
                    .filter(|with| !with.contains('&') && with.len() <= MAX_OPERAND_BYTES)?;
                each(found, |text| Some(replace(text, pattern.as_ref()?, with, *is_global, budget)))
            }
            Operator::Slice(bounds) => {
                let bounds = self.expand_value(bounds);
                let mut numbers =
                    bounds.known()?.split(':').map(|bound| self.evaluate(&Word::literal(bound)));
                let offset = numbers.next()??;
                let length = numbers.next().unwrap_or(Some(i64::MAX))?;
                if !is_list {
                    return each(found, |text| slice(text, offset, length).map(String::from_iter));
                }
                let program = is_arguments.then(|| unknown_value("$0"));
                let values: Vec<_> = program.into_iter().chain(found?).collect();
                count(&values).and(slice(&values, offset, length)).map(<[Word]>::to_vec)
            }
            Operator::Prompt => {
                self.record(Effect::Unknown(
                    Doubt::Beyond,
                    "`@P` runs the commands that a value holds".into(),
                ));
                None
            }
            Operator::Other(word) => {
                self.expand_value(word);
                None
            }
        }
    }
}

/// Whether a parameter counts as unset, if that can be told.
fn is_missing(values: Option<&[Word]>, counts_empty: bool) -> Option<bool> {
    match values?.first() {
        None => Some(true),
        Some(value) if value.unknown_from == Some(0) => None,
        Some(value) => Some(counts_empty && value.text.is_empty()),
    }
}

fn count(values: &[Word]) -> Option<Vec<Word>> {
    values
        .iter()
        .all(|value| !value.may_split)
        .then(|| vec![Word::literal(values.len().to_string())])
}

fn each(
    values: Option<Vec<Word>>,
    change: impl Fn(&[char]) -> Option<String>,
) -> Option<Vec<Word>> {
    let changed = |value: &Word| {
        let text = value.known().filter(|text| text.len() <= MAX_OPERAND_BYTES)?;
        change(&text.chars().collect::<Vec<_>>()).map(Word::literal)
    };
    values?.iter().map(changed).collect()
}

fn trim(
    text: &[char],
    pattern: &Pattern,
    is_suffix: bool,
    is_longest: bool,
    budget: &Budget,
) -> String {
    let is_suffix_len =
        |len: &usize| pattern.prefixes(&text[text.len() - len..], budget).last() == Some(len);
    let lengths = if is_suffix {
        (0..=text.len()).filter(is_suffix_len).collect()
    } else {
        pattern.prefixes(text, budget)
    };
    let len = *if is_longest { lengths.last() } else { lengths.first() }.unwrap_or(&0);
    String::from_iter(if is_suffix { &text[..text.len() - len] } else { &text[len..] })
}

fn replace(
    mut text: &[char],
    pattern: &Pattern,
    with: &str,
    is_global: bool,
    budget: &Budget,
) -> String {
    let mut replaced = String::new();
    let mut is_done = false;
    while let Some(first) = text.first() {
        let len = if is_done { 0 } else { pattern.prefixes(text, budget).pop().unwrap_or(0) };
        if len == 0 {
            replaced.push(*first);
        } else {
            replaced.push_str(with);
            is_done = !is_global;
        }
        text = &text[len.max(1)..];
    }
    replaced
}

/// A negative offset or length counts from the end.
fn slice<T>(items: &[T], offset: i64, length: i64) -> Option<&[T]> {
    let len = items.len() as i64;
    let start = if offset < 0 { len + offset } else { offset.min(len) };
    let end = if length < 0 { len + length } else { start.saturating_add(length).min(len) };
    items.get(usize::try_from(start).ok()?..usize::try_from(end).ok()?)
}
