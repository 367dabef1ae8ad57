//! Source text as words, strings and punctuation, without its comments.

use crate::policy::Barrel;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Text,
    Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The blanks before it, if it is the first on its line.
    pub indent: Option<&'a str>,
}

pub(super) fn tokens(language: Barrel, source: &str) -> Vec<Token<'_>> {
    let mut rest = source;
    let mut tokens = Vec::new();
    let mut indent = Some("");
    while let Some(first) = rest.chars().next() {
        let (kind, length) = if first.is_whitespace() {
            (None, rest.len() - rest.trim_start().len())
        } else if language == Barrel::Python
            && (rest.starts_with("\\\n") || rest.starts_with("\\\r\n"))
        {
            rest = rest[1..].trim_start();
            continue;
        } else if let Some(length) = comment(language, rest) {
            (None, length)
        } else if let Some(length) = string(language, rest) {
            (Some(Kind::Text), length)
        } else if is_word(first) {
            (Some(Kind::Word), rest.find(|c| !is_word(c)).unwrap_or(rest.len()))
        } else {
            (Some(Kind::Mark), first.len_utf8())
        };
        let text;
        (text, rest) = rest.split_at(length);
        match (kind, text.rsplit_once('\n')) {
            (Some(kind), _) => tokens.push(Token { kind, text, indent: indent.take() }),
            (None, Some((_, blanks))) => indent = Some(blanks),
            (None, None) => {}
        }
    }
    tokens
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r', '\u{2028}', '\u{2029}']).unwrap_or(text.len())
}

fn comment(language: Barrel, text: &str) -> Option<usize> {
    if text.starts_with(if language == Barrel::Python { "#" } else { "//" }) {
        return Some(line_length(text));
    }
    if language == Barrel::Python || !text.starts_with("/*") {
        return None;
    }
    let bytes = text.as_bytes();
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"*/" => (at, depth) = (at + 2, depth - 1),
            b"/*" if language == Barrel::Rust => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    Some(at)
}

fn string(language: Barrel, text: &str) -> Option<usize> {
    if language == Barrel::Rust
        && let Some(raw) = text.strip_prefix("br").or_else(|| text.strip_prefix('r'))
        && let Some(body) = raw.trim_start_matches('#').strip_prefix('"')
    {
        let closing = ["\"", &raw[..raw.len() - body.len() - 1]].concat();
        return Some(text.len() - body.len() + body.find(&closing)? + closing.len());
    }
    let quotes: &[(&str, bool)] = match language {
        Barrel::JavaScript => &[("\"", false), ("'", false), ("`", true)],
        Barrel::Python => &[("\"\"\"", true), ("'''", true), ("\"", false), ("'", false)],
        // Any other single quote is a lifetime or a harmless character.
        Barrel::Rust if text.starts_with("'\"'") || text.starts_with("'\\") => &[("'", false)],
        Barrel::Rust => &[("\"", true)],
    };
    let (quote, spans_lines) = quotes.iter().find(|(quote, _)| text.starts_with(quote))?;
    let mut chars = text.char_indices().skip(quote.len());
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '\n' if !spans_lines => break,
            _ if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => {}
        }
    }
    None
}
