//! Users' text on its way in and out: read as typed, and kept as text in messages and commands.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

/// A text file's content without the byte-order mark that some editors add.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// A text with plain line ends and no byte-order mark, however an editor or a browser saved it.
pub fn tidy(typed: &str) -> String {
    without_bom(typed).replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether `c` can steer a terminal or disguise the text around it.
pub fn is_unsafe(c: char) -> bool {
    // Bidirectional overrides and line separators forge text as well as escape sequences do.
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with control characters spelled out so that it cannot steer a terminal.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() };
    Cow::Owned(text.chars().map(spell).collect())
}

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// `word` quoted for bash, on one line.
pub fn shell_word(word: impl AsRef<[u8]>) -> String {
    let word = word.as_ref();
    // A CI runner takes `##[` in its log for an order.
    let is_safe = |text: &&str| !text.contains(is_unsafe) && !text.contains("##[");
    if let Some(quoted) =
        str::from_utf8(word).ok().filter(is_safe).and_then(|text| shlex::try_quote(text).ok())
    {
        return quoted.into_owned();
    }
    format!("$'{}'", word.escape_ascii()).replace("##[", "##\\x5b")
}

/// A Markdown code span that nothing in `text` can end.
pub fn code_span(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let is_padded = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let pad = if is_padded { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// The SHA-256 of `content`, as `sha256:` and hex digits.
pub fn digest(content: impl AsRef<[u8]>) -> String {
    hex_digest(&Sha256::digest(content))
}

pub fn hex_digest(hash: &[u8]) -> String {
    hash.iter().fold(String::from("sha256:"), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(typed, name), name));
    scored
        .filter(|(score, _)| *score >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text of several lines, of which none can pass for one of ours.
pub fn quoted(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n  | ")
}

/// The lower-case words of a name such as `test:unit` or `--outputFile`.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if c.is_ascii_uppercase() && before.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// `a, b and 3 more`.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    const ITEMS_SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(ITEMS_SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(plain("a\n\u{1b}[2Jé\u{202e}"), "a\\n\\u{1b}[2Jé\\u{202e}");
    }

    #[test]
    fn every_line_end_reads_alike() {
        assert_eq!(tidy("\u{feff}a\r\nb\rc\n"), "a\nb\nc\n");
    }

    #[test]
    fn bash_reads_a_quoted_word_back() {
        for word in
            [&b"a b"[..], b"it's $(x) `y`", b"one\ntwo'\\", b"caf\xe9", b"##[a]", "認証".as_bytes()]
        {
            let script = format!("printf %s {}", shell_word(word));
            let printed =
                std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
            assert_eq!(printed.stdout, word);
        }
    }
}
