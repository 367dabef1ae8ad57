//! Turning a pattern into plain globs, and telling when that can be put off.

use super::error::{MAX_ALTERNATIVES, PatternError};
use super::{composed, literal};

pub(super) fn expand(text: &str) -> Result<Vec<String>, PatternError> {
    let mut globs = Vec::with_capacity(2);
    let text = composed(text);
    expand_into(&literal::with_stand_ins(&text), &mut globs, &mut { MAX_ALTERNATIVES })
        .map(|()| globs)
}

/// True only if [`expand`] will succeed, and no part of the text will be cancelled by a `..` or
/// dropped as a doubled slash.
pub(super) fn is_plainly_valid(text: &str) -> bool {
    let mut depth = 0_usize;
    let mut choices = 1_usize;
    let mut most = 1_usize;
    let mut previous = 0;
    for byte in text.bytes() {
        match (previous, byte) {
            // A dot at the end of a segment or of a `{a,b}` choice could complete a `..`.
            (b'.', b'/' | b',' | b'}' | b' ') | (b'/', b'/') => return false,
            (_, b',') => choices += 1,
            (_, b'{' | b'}') => {
                depth = if byte == b'{' { depth + 1 } else { depth.saturating_sub(1) };
                most = most.saturating_mul(choices);
                choices = 1;
            }
            (b'*', b'*') => most = most.saturating_mul(2),
            _ => {}
        }
        previous = byte;
    }
    depth == 0 && previous != b'.' && most <= MAX_ALTERNATIVES
}

/// Whether `text` up to its first wildcard agrees with `start`, as far as both go.
pub(super) fn may_lead_with(text: &str, start: &str) -> bool {
    let lead = text.bytes().take_while(|byte| !matches!(byte, b'*' | b'?' | b'{'));
    lead.zip(start.bytes()).all(|(ours, theirs)| ours.eq_ignore_ascii_case(&theirs))
}

/// Where a match of `text` could end at the earliest, if its plain stretches occur in `path` from
/// `at` on, in order and in any case. That rules most patterns out before they are expanded.
pub(super) fn outline_end(mut text: &str, path: &[u8], mut at: usize) -> Option<usize> {
    while !text.is_empty() {
        let plain = text
            .bytes()
            .position(|byte| matches!(byte, b'*' | b'?' | b'/' | b'{'))
            .unwrap_or(text.len());
        if let Some((&first, wanted)) = text.as_bytes()[..plain].split_first() {
            let starts_here = |window: &[u8]| {
                window[0].eq_ignore_ascii_case(&first) && window[1..].eq_ignore_ascii_case(wanted)
            };
            at += path[at..].windows(plain).position(starts_here)? + plain;
            text = &text[plain..];
        } else if let Some((choices, after)) = leading_group(text) {
            at = choices.filter_map(|choice| outline_end(choice, path, at)).min()?;
            text = after;
        } else {
            text = &text[1..];
        }
    }
    Some(at)
}

/// If `text` starts with a brace group that lists alternatives: their text, and what follows the
/// group.
pub fn leading_group(text: &str) -> Option<(impl Iterator<Item = &str>, &str)> {
    let mut depth = 0;
    let mut has_comma = false;
    let end = text.strip_prefix('{')?.bytes().position(|byte| {
        has_comma |= depth == 0 && byte == b',';
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth < 0
    })?;
    let mut depth = 0;
    let choices = text[1..=end].split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0 && c == ','
    });
    has_comma.then_some((choices.map(str::trim_ascii), &text[end + 2..]))
}

/// The first brace group that lists alternatives, as the text before it, its choices and the text
/// after.
fn split_braces(text: &str) -> Option<(&str, Vec<&str>, &str)> {
    text.match_indices('{').find_map(|(open, _)| {
        let (choices, after) = leading_group(&text[open..])?;
        Some((&text[..open], choices.collect(), after))
    })
}

/// A `**` inside a name either stays in it or crosses directories; rewritten as those two choices.
fn split_inner_globstar(text: &str) -> Option<(&str, Vec<&str>, &str)> {
    text.match_indices("**").find_map(|(at, _)| {
        let before = &text[..at];
        let after = text[at..].trim_start_matches('*');
        let opens = before.is_empty() || before.ends_with('/');
        let closes = after.is_empty() || after.starts_with('/');
        let choices = match (opens, closes) {
            (true, true) if after.len() + 2 == text.len() - at => return None,
            (true, true) => vec!["**"],
            (true, false) => vec!["**/*"],
            (false, true) => vec!["*", "*/**"],
            (false, false) => vec!["*", "*/**/*"],
        };
        Some((before, choices, after))
    })
}

fn expand_into(
    text: &str,
    globs: &mut Vec<String>,
    budget: &mut usize,
) -> Result<(), PatternError> {
    if let Some((before, choices, after)) =
        split_braces(text).or_else(|| split_inner_globstar(text))
    {
        return choices
            .iter()
            .try_for_each(|choice| expand_into(&[before, choice, after].concat(), globs, budget));
    }
    if text.rfind('{') > text.rfind('}') || text.matches('{').count() > text.matches('}').count() {
        return Err(PatternError::UnclosedBrace(text.to_owned()));
    }
    let text = literal::with_plain_braces(text);
    *budget = budget.checked_sub(1).ok_or(PatternError::TooLarge)?;
    let mut glob = String::with_capacity(text.len() + 3);
    for segment in text.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment != ".." {
            glob.extend([segment, "/"]);
        } else if glob.pop().is_some() && !glob.contains(['*', '?']) {
            glob.truncate(glob.rfind('/').map_or(0, |slash| slash + 1));
        } else {
            return Err(PatternError::Outside(text));
        }
    }
    let last = text.rsplit('/').next().unwrap_or_default();
    if !matches!(last, "" | "." | "..") {
        globs.push(glob[..glob.len() - 1].to_owned());
    }
    if !last.contains(['*', '?']) {
        glob.push_str("**");
        globs.push(glob);
    }
    Ok(())
}
