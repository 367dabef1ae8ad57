//! Spelling a name whose characters would otherwise be read as a glob: `[*].ts` is the file `*.ts`.

use std::borrow::Cow;

use bstr::ByteSlice;

/// Each sign that needs brackets, with what stands for it while a pattern is expanded. The
/// stand-ins are Unicode's non-characters, which it sets aside for such use inside a program.
///
/// The last three mean nothing to a glob, but an issue's `a\b` is `a/b`, and its `a:1` or `a#1` is
/// a line of `a`.
const SIGNS: [(char, char); 6] =
    [('*', '\u{fdd0}'), ('?', '\u{fdd1}'), ('{', BRACE), ('\\', '\\'), (':', ':'), ('#', '#')];
const BRACE: char = '\u{fdd2}';

/// The pattern that names `path` and no other file.
pub fn spell(path: &[u8]) -> Vec<u8> {
    SIGNS
        .iter()
        .fold(path.to_vec(), |text, (sign, _)| text.replace(sign.to_string(), format!("[{sign}]")))
}

/// Whether `text` holds a sign in brackets.
pub fn is_spelled(text: &str) -> bool {
    let is_sign = |byte: u8| SIGNS.iter().any(|(sign, _)| *sign == char::from(byte));
    text.as_bytes().windows(3).any(|three| matches!(three, [b'[', sign, b']'] if is_sign(*sign)))
}

/// `text` with a stand-in for each sign in brackets.
pub(super) fn with_stand_ins(text: &str) -> Cow<'_, str> {
    if !is_spelled(text) {
        return Cow::Borrowed(text);
    }
    // In the opposite order of `spell`, so that `[[*]]` is the name `[*]` and is not read twice.
    let replace = |text: String, (sign, stand_in): &(char, char)| {
        text.replace(&format!("[{sign}]"), &stand_in.to_string())
    };
    Cow::Owned(SIGNS.iter().rev().fold(text.to_owned(), replace))
}

/// Once alternatives are expanded a brace means nothing, so it needs no stand-in.
pub(super) fn with_plain_braces(text: &str) -> String {
    text.replace(BRACE, "{")
}

/// The character of a name that `c` of a plain glob stands for.
pub(super) fn meaning(c: char) -> char {
    if c.is_ascii() {
        return c;
    }
    SIGNS.iter().find(|(_, stand_in)| *stand_in == c).map_or(c, |(sign, _)| *sign)
}
