//! Words that expansions make.

use std::path::Path;

use super::fields;
use crate::shell::word::Word;

/// Exactly one word, of which nothing is known.
pub fn unknown_value(typed: impl Into<String>) -> Word {
    Word { may_split: false, ..Word::unknown(typed) }
}

pub fn path_value(path: Option<&Path>, typed: &str) -> Word {
    path.and_then(Path::to_str).map_or_else(|| unknown_value(typed), Word::literal)
}

/// `words` as one, with `separator` between them.
pub fn join(words: &[Word], separator: &str) -> Word {
    let mut joined = Word::literal("");
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            joined.text.push_str(separator);
        }
        fields::append(&mut joined, word);
    }
    joined
}
