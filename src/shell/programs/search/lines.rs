//! Whether a search prints a line of a file. Its pattern is compiled only when that is asked.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

use crate::model::Sweep;
use crate::shell::programs::options::Args;
use crate::shell::secrets;
use crate::shell::word::Word;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    Fixed,
    Basic,
    Extended,
    /// Perl's syntax, and Rust's, which is nearly a subset of it.
    #[default]
    Perl,
}

/// What a search looks for.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// `None` if one of them is not known.
    pub patterns: Option<Vec<String>>,
    pub dialect: Dialect,
    pub ignores_case: bool,
    pub is_inverted: bool,
    pub whole_words: bool,
    pub whole_lines: bool,
    /// A match may go on over several lines.
    pub is_multiline: bool,
    /// It prints the matches without the rest of their lines.
    pub only_matches: bool,
    compiled: Arc<OnceLock<Option<Regex>>>,
}

impl Query {
    /// Reads the options that grep, `git grep` and their kin spell alike. Gives the operands that
    /// are left, which are the paths.
    pub fn read<'w>(args: &'w Args, default: Dialect) -> (Self, &'w [Word]) {
        let mut paths = &args.operands[..];
        let mut words: Vec<_> = args.values("--regexp").collect();
        if !args.has_any(&["--regexp", "--file"]) {
            words.extend(paths.split_off_first());
        }
        let texts: Option<Vec<_>> = words.into_iter().map(Word::known).collect();
        let patterns = texts.filter(|_| !args.has("--file")).map(|texts| {
            texts.iter().flat_map(|text| text.split('\n')).map(str::to_owned).collect::<Vec<_>>()
        });
        let dialects = [
            ("--fixed-strings", Dialect::Fixed),
            ("--basic-regexp", Dialect::Basic),
            ("--extended-regexp", Dialect::Extended),
            ("--perl-regexp", Dialect::Perl),
        ];
        let dialect = args.options.iter().rev().find_map(|option| {
            dialects.iter().find(|(name, _)| option.is(name)).map(|(_, dialect)| *dialect)
        });
        let mut query = Self {
            patterns,
            dialect: dialect.unwrap_or(default),
            ignores_case: args.has("--ignore-case"),
            is_inverted: args.has("--invert-match"),
            whole_words: args.has("--word-regexp"),
            whole_lines: args.has("--line-regexp"),
            is_multiline: args.has_any(&["--multiline", "--null-data"]),
            only_matches: args.has("--only-matching")
                && !args.has_any(&["--replace", "-A", "-B", "-C"]),
            ..Self::default()
        };
        if args.has("--smart-case") {
            query.use_smart_case();
        }
        if args.has("--passthru") {
            query = Self::for_pattern("");
        }
        (query, paths)
    }

    pub fn for_pattern(pattern: &str) -> Self {
        Self { patterns: Some(vec![pattern.to_owned()]), ..Self::default() }
    }

    /// Ignores case unless a pattern has a capital. That of an escape such as `\S` does not count.
    pub fn use_smart_case(&mut self) {
        let has_capital = |pattern: &String| {
            pattern.match_indices(char::is_uppercase).any(|(at, _)| !pattern[..at].ends_with('\\'))
        };
        self.ignores_case |= !self.patterns.iter().flatten().any(has_capital);
    }

    /// `sweep`, less the files that the search prints no value from.
    pub fn narrow(&self, sweep: Sweep) -> Sweep {
        let query = self.clone();
        sweep.only(move |file| query.prints_from(&file.content()))
    }

    pub fn prints_from(&self, content: &[u8]) -> Option<bool> {
        let regex = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        if self.is_multiline && !self.is_inverted && regex.is_match(content) {
            return Some(true);
        }
        let shows_value = |line: &[u8]| {
            if self.only_matches && !self.is_inverted {
                let key = secrets::key_length(line).unwrap_or(0);
                regex.find_iter(line).any(|found| !found.is_empty() && found.end() > key)
            } else {
                regex.is_match(line) != self.is_inverted
            }
        };
        Some(content.lines().any(shows_value))
    }

    fn compile(&self) -> Option<Regex> {
        let translate = |pattern: &String| match self.dialect {
            Dialect::Fixed => regex::escape(pattern),
            Dialect::Basic | Dialect::Extended => {
                from_posix(pattern, self.dialect == Dialect::Basic)
            }
            // Rust has no look-around, so count it as part of the match.
            Dialect::Perl => {
                pattern.replace(r"\K", "").replace("(?<=", "(?:").replace("(?=", "(?:")
            }
        };
        let choices: Vec<_> =
            self.patterns.as_ref()?.iter().map(|it| format!("(?:{})", translate(it))).collect();
        let any = choices.join("|");
        let source = match (self.whole_lines, self.whole_words) {
            (true, _) => format!("^(?:{any})$"),
            (_, true) => format!(r"\b{{start-half}}(?:{any})\b{{end-half}}"),
            _ => any,
        };
        RegexBuilder::new(&source)
            .case_insensitive(self.ignores_case)
            .multi_line(true)
            .dot_matches_new_line(self.is_multiline)
            // Unicode's classes take a hundred times as long to build.
            .unicode(!source.is_ascii() || source.contains(r"\p"))
            .build()
            .ok()
    }
}

/// A POSIX pattern in Rust's syntax. In the basic form `( ) { } | + ?` need a backslash to mean
/// anything: `a\|b(` becomes `a|b\(`.
fn from_posix(pattern: &str, is_basic: bool) -> String {
    let mut source = String::new();
    let mut rest = pattern;
    // At the start of an alternative, `^` anchors and `*` has nothing to repeat.
    let mut is_start = true;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        let escaped = rest.chars().next().filter(|_| first == '\\');
        rest = &rest[escaped.map_or(0, char::len_utf8)..];
        let c = escaped.unwrap_or(first);
        let is_end = rest.is_empty() || rest.starts_with(r"\|") || rest.starts_with(r"\)");
        let is_operator = match c {
            '(' | ')' | '|' => escaped.is_some() == is_basic,
            '+' | '?' => escaped.is_some() == is_basic && !is_start,
            '{' => {
                escaped.is_some() == is_basic
                    && rest.starts_with(|c: char| c.is_ascii_digit() || c == ',')
            }
            _ if escaped.is_some() => false,
            '^' => is_start || !is_basic,
            '$' => is_end || !is_basic,
            '*' => !is_start,
            _ => c == '.',
        };
        match c {
            '{' if is_operator => {
                let (bounds, after) = rest.split_once('}').unwrap_or((rest, ""));
                source += &format!("{{0{}}}", bounds.trim_end_matches('\\'));
                rest = after;
            }
            _ if is_operator => source.push(c),
            '[' if escaped.is_none() => rest = push_class(rest, &mut source),
            // GNU grep reads `\d` as `d`, and BSD as a digit. Match both.
            'd' | 't' | 'n' if escaped.is_some() => source += &format!(r"[\{c}{c}]"),
            _ if escaped.is_some() && "wWsSbB<>123456789".contains(c) => source.extend(['\\', c]),
            _ => source += &regex::escape(&c.to_string()),
        }
        is_start = is_operator && "(|^".contains(c);
    }
    source
}

/// Adds the class whose `[` stood before `rest`, and gives what follows it. In POSIX a backslash in
/// a class is itself, and so is a leading `]`.
fn push_class<'p>(mut rest: &'p str, source: &mut String) -> &'p str {
    source.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        source.push('^');
        rest = after;
    }
    let start = rest.len();
    while let Some(c) = rest.chars().next() {
        let named = rest.starts_with("[:").then(|| rest.find(":]")).flatten();
        let (member, after) = rest.split_at(named.map_or(c.len_utf8(), |at| at + 2));
        if c == ']' && rest.len() < start {
            source.push(']');
            return after;
        }
        if named.is_none() && r"\[]&~^".contains(c) {
            source.push('\\');
        }
        source.push_str(member);
        rest = after;
    }
    rest
}
