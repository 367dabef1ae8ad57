//! Output that a CI runner or a terminal cannot take for an order.
//!
//! GitHub's runner obeys a line of stdout or stderr that starts with `::` after any blanks, and
//! `##[` anywhere in a line.

use std::fmt::Write;

use crate::model::text;

/// `text` with one character of each such mark spelled out, as control characters are.
pub fn lines(text: &str) -> String {
    let defuse = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen(':', "\\u{3a}", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(defuse).collect::<String>().replace("##[", "##\\u{5b}")
}

/// Compact JSON of the same value, with the marks and the controls that JSON lets through as
/// escapes.
pub fn json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if text::is_unsafe(c) || c == '[' && safe.ends_with("##") {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
