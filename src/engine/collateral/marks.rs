//! Recognising lines by the substrings in them. No regular expression is used, since compiling one
//! takes longer than a whole decision.

use bstr::ByteSlice;

use crate::policy::{Collateral, words};

/// The lines that are not blank, without the blanks around them.
pub(super) fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

/// Whether `line` holds one of `marks` at the start of a word. So `it(` is in `it('works')`, and
/// not in `exit(1)`. A mark that starts with `^` must start the line, and one with `*` may stand
/// anywhere.
pub(super) fn has_mark(line: &[u8], marks: &[impl AsRef<str>]) -> bool {
    // Building a fast searcher would take longer than scanning one line does.
    let places = |text: &str| {
        let first = text.bytes().next().unwrap_or_default();
        memchr::memchr_iter(first, line)
            .filter(|at| line[*at..].starts_with(text.as_bytes()))
            .collect::<Vec<_>>()
    };
    marks.iter().map(AsRef::as_ref).any(|mark| match mark.split_at_checked(1) {
        Some(("^", start)) => line.starts_with_str(start),
        Some(("*", text)) => !places(text).is_empty(),
        _ => places(mark)
            .into_iter()
            .any(|at| at == 0 || !is_word(line[at - 1]) || !is_word(line[at])),
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn is_import(line: &[u8]) -> bool {
    has_mark(line, words::IMPORT_LINES)
}

/// Whether `new` is the line `old`, or the same import with more names.
fn keeps(old: &[u8], new: &[u8]) -> bool {
    let has = |word: &[u8]| new.split(|byte| !is_word(*byte)).any(|other| other == word);
    old == new
        || (is_import(old)
            && is_import(new)
            && old.split(|byte| !is_word(*byte)).all(|word| word.is_empty() || has(word)))
}

fn is_comment(line: &[u8]) -> bool {
    has_mark(line, &["^//", "^/*", "^* ", "^# ", "^-- "])
}

/// Whether `after` has every line of `before` in order, and its new lines hold what `mapping` asks
/// for and nothing that it forbids.
pub(super) fn only_gains(mapping: &Collateral, before: &[u8], after: &[u8]) -> bool {
    let mut old = lines(before).peekable();
    let new: Vec<_> =
        lines(after).filter(|line| old.next_if(|old| keeps(old, line)).is_none()).collect();
    let mut code = new.iter().filter(|line| !is_comment(line));
    old.peek().is_none()
        && code.any(|line| has_mark(line, &mapping.gains))
        && !new.iter().any(|line| has_mark(line, &mapping.never_gains))
}
