//! Bash's patterns. Matching tracks every position at once, so it never backtracks.

use crate::shell::bash::limits::{Budget, Resource};

/// Longer than any path.
const MAX_PATTERN_BYTES: usize = 4096;

#[derive(Debug, Clone)]
enum Token {
    Char(char),
    Any,
    Star,
    Class {
        ranges: Vec<(char, char)>,
        is_negated: bool,
    },
    /// `@(a|b)` and its kin, by their first character.
    Group(char, Vec<Pattern>),
}

#[derive(Debug, Clone)]
pub struct Pattern(Vec<Token>);

/// Each class as pairs of first and last characters.
const CLASSES: &[(&str, &str)] = &[
    ("[:alpha:]", "azAZ"),
    ("[:digit:]", "09"),
    ("[:alnum:]", "azAZ09"),
    ("[:upper:]", "AZ"),
    ("[:lower:]", "az"),
    ("[:xdigit:]", "09afAF"),
    ("[:space:]", "  \t\r"),
    ("[:blank:]", "  \t\t"),
    ("[:punct:]", "!/:@[`{~"),
];

impl Pattern {
    /// `None` for the few patterns that are not supported: nested groups, and rare classes.
    pub fn new(text: &str) -> Option<Self> {
        let mut rest = Some(text).filter(|text| text.len() <= MAX_PATTERN_BYTES)?;
        Self::read(&mut rest, false)
    }

    fn read(rest: &mut &str, is_in_group: bool) -> Option<Self> {
        let mut tokens = Vec::new();
        while !(is_in_group && rest.starts_with(['|', ')']))
            && let Some(c) = next_char(rest)
        {
            tokens.push(match c {
                '?' | '*' | '+' | '@' | '!' if rest.starts_with('(') => {
                    let mut choices = Vec::new();
                    while next_char(rest).filter(|_| !is_in_group)? != ')' {
                        choices.push(Self::read(rest, true)?);
                    }
                    Token::Group(c, choices)
                }
                '?' => Token::Any,
                '*' => Token::Star,
                '\\' => Token::Char(next_char(rest).unwrap_or(c)),
                '[' if rest.chars().skip(1).any(|c| c == ']') => class(rest)?,
                _ => Token::Char(c),
            });
        }
        Some(Self(tokens))
    }

    /// The one text that it matches, if it has no wildcard.
    pub fn literal(&self) -> Option<String> {
        self.0
            .iter()
            .map(|token| if let Token::Char(c) = token { Some(*c) } else { None })
            .collect()
    }

    pub fn starts_with_dot(&self) -> bool {
        match self.0.first() {
            Some(Token::Char(c)) => *c == '.',
            Some(Token::Group(sign, choices)) => {
                *sign != '!' && choices.iter().any(Self::starts_with_dot)
            }
            _ => false,
        }
    }

    pub fn matches(&self, text: &str, budget: &Budget) -> bool {
        let text: Vec<_> = text.chars().collect();
        self.prefixes(&text, budget).last() == Some(&text.len())
    }

    /// The lengths of the prefixes of `text` that match, shortest first.
    pub fn prefixes(&self, text: &[char], budget: &Budget) -> Vec<usize> {
        let mut ends = vec![0];
        for token in &self.0 {
            let Some(&first) = ends.first().filter(|_| budget.spend(Resource::Text, ends.len()))
            else {
                return Vec::new();
            };
            match token {
                Token::Star => ends = (first..=text.len()).collect(),
                Token::Group(sign, choices) => {
                    ends = after_group(*sign, choices, text, &ends, budget)
                }
                single => ends.retain_mut(|end| {
                    *end += 1;
                    text.get(*end - 1).is_some_and(|c| single.accepts(*c))
                }),
            }
        }
        budget.spend(Resource::Text, ends.len());
        ends
    }
}

fn after_group(
    sign: char,
    choices: &[Pattern],
    text: &[char],
    starts: &[usize],
    budget: &Budget,
) -> Vec<usize> {
    let mut is_end = vec![false; text.len() + 1];
    for start in 0..=text.len() {
        let is_start = starts.binary_search(&start).is_ok();
        is_end[start] |= is_start && matches!(sign, '?' | '*');
        if (is_start || is_end[start] && matches!(sign, '*' | '+'))
            && budget.spend(Resource::Text, text.len())
        {
            let mut is_match = vec![false; text.len() - start + 1];
            for len in choices.iter().flat_map(|choice| choice.prefixes(&text[start..], budget)) {
                is_match[len] = true;
            }
            for (is_end, is_match) in is_end[start..].iter_mut().zip(is_match) {
                *is_end |= is_match != (sign == '!');
            }
        }
    }
    (0..=text.len()).filter(|end| is_end[*end]).collect()
}

impl Token {
    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Char(wanted) => *wanted == c,
            Self::Class { ranges, is_negated } => {
                ranges.iter().any(|(from, to)| (*from..=*to).contains(&c)) != *is_negated
            }
            Self::Any | Self::Star | Self::Group(..) => true,
        }
    }
}

fn next_char(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn class(rest: &mut &str) -> Option<Token> {
    let member = |rest: &mut &str| {
        next_char(rest).and_then(|c| if c == '\\' { next_char(rest) } else { Some(c) })
    };
    let is_negated = rest.starts_with(['!', '^']) && next_char(rest).is_some();
    let mut ranges = Vec::new();
    while ranges.is_empty() || !rest.starts_with(']') {
        if ["[:", "[=", "[."].iter().any(|opener| rest.starts_with(opener)) {
            let (name, bounds) = CLASSES.iter().find(|(name, _)| rest.starts_with(name))?;
            ranges
                .extend(bounds.as_bytes().chunks(2).map(|pair| (pair[0] as char, pair[1] as char)));
            *rest = &rest[name.len()..];
        } else {
            let from = member(rest)?;
            let is_range =
                rest.starts_with('-') && !rest.starts_with("-]") && next_char(rest).is_some();
            ranges.push((from, if is_range { member(rest)? } else { from }));
        }
    }
    next_char(rest);
    Some(Token::Class { ranges, is_negated })
}
