//! Rules on the lines that a change adds or removes.

use std::borrow::Cow;
use std::collections::HashMap;

use bstr::ByteSlice;
use gix_imara_diff::{Algorithm, Diff, InternedInput};
use regex::bytes::Regex;

use crate::model::{ChangeKind, FileChange, strictest};
use crate::policy::{AppliesTo, LineRegex, Policy, Rule, Subject};

/// The strictest of `rules` that `change` breaks, with the number of the offending new line.
///
/// No diff is needed: a line counts as added if the file has more copies of it than before, so a
/// moved line does not. The old content is read only once the new content has a match.
pub(super) fn strictest_breach<'a>(
    rules: impl Iterator<Item = &'a Rule>,
    change: &dyn FileChange,
) -> anyhow::Result<Option<(&'a Rule, Option<usize>)>> {
    let mut rules = rules.peekable();
    if rules.peek().is_none() || change.kind() == ChangeKind::Deleted {
        return Ok(None);
    }
    let Some(after) = change.after()? else { return Ok(None) };
    let mut breaches = Vec::new();
    for rule in rules {
        if let Some(regex) = &rule.added {
            let found = matching_lines(rule, regex, &after)?;
            if !found.is_empty() {
                let before = change.before()?;
                let new = first_new(&matching_lines(rule, regex, &before)?, &found);
                breaches.extend(
                    new.map(|start| (rule, Some(after[..start].find_iter("\n").count() + 1))),
                );
            }
        }
        if let Some(regex) = &rule.removed
            && matching_lines(rule, regex, &change.before()?)?.len()
                > matching_lines(rule, regex, &after)?.len()
        {
            breaches.push((rule, None));
        }
    }
    Ok(strictest(breaches, |(rule, _)| rule.verdict))
}

/// The lines of `text` that match, each with its offset and without blanks around it.
fn matching_lines<'t>(
    rule: &Rule,
    regex: &LineRegex,
    text: &'t [u8],
) -> anyhow::Result<Vec<(usize, &'t [u8])>> {
    if !rule.might_match(regex, text) {
        return Ok(Vec::new());
    }
    let (regex, mut lines, mut from): (&Regex, _, _) = (regex.compiled()?, Vec::new(), 0);
    let unless = rule.unless.as_ref().map(LineRegex::compiled).transpose()?;
    let with_next = rule.with_next.as_ref().map(LineRegex::compiled).transpose()?;
    while from < text.len()
        && let Some(found) = regex.find_at(text, from)
    {
        let start = text[..found.start()].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = text[found.start()..]
            .find_byte(b'\n')
            .map_or(text.len(), |newline| found.start() + newline);
        let line = text[start..end].trim_end_with(|c| c == '\r');
        // The line is searched again by itself, since a match across lines does not count.
        let counts = |found: regex::bytes::Match<'_>| {
            !unless.is_some_and(|unless| unless.is_match(found.as_bytes()))
        };
        let next =
            || text[end..].lines().find(|line| !line.trim_ascii().is_empty()).unwrap_or_default();
        if regex.find_iter(line).any(counts)
            && with_next.is_none_or(|both| both.is_match(&[line, next()].concat()))
        {
            lines.push((start, line.trim_ascii()));
        }
        from = end + 1;
    }
    Ok(lines)
}

/// Whether a line of `text` is one that the rule is about.
pub(super) fn matches_any(rule: &Rule, text: &[u8]) -> anyhow::Result<bool> {
    let mut regexes = rule.added.iter().chain(&rule.removed);
    regexes
        .try_fold(false, |found, regex| Ok(found || !matching_lines(rule, regex, text)?.is_empty()))
}

fn first_new(before: &[(usize, &[u8])], after: &[(usize, &[u8])]) -> Option<usize> {
    let mut copies: HashMap<&[u8], isize> = HashMap::new();
    before.iter().for_each(|(_, line)| *copies.entry(line).or_default() += 1);
    after.iter().find_map(|(start, line)| {
        let left = copies.entry(line).or_default();
        *left -= 1;
        (*left < 0).then_some(*start)
    })
}

/// Lines added plus lines removed. Binary content has none, as in git.
pub fn changed_lines(before: &[u8], after: &[u8]) -> usize {
    if before.contains(&0) || after.contains(&0) {
        return 0;
    }
    let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(before, after));
    diff.count_additions() as usize + diff.count_removals() as usize
}

/// The removed and the added lines, after `-` and `+`, with no line numbers and no context.
pub fn patch_lines(before: &[u8], after: &[u8]) -> Vec<u8> {
    let input = InternedInput::new(before, after);
    let mut patch = Vec::new();
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        let sides = [(b'-', &input.before, hunk.before), (b'+', &input.after, hunk.after)];
        for (sign, lines, numbers) in sides {
            for number in numbers {
                patch.push(sign);
                patch.extend(input.interner[lines[number as usize]]);
            }
        }
    }
    patch
}

/// `text` without the credentials of a URL, or anything that a rule on secret lines would stop.
pub(super) fn redact<'t>(policy: &Policy, text: &'t str) -> Cow<'t, str> {
    let secrets = || policy.rules(Subject::Lines).filter(|rule| rule.binds == AppliesTo::Everyone);
    let is_secret = |word: &str| {
        let in_url = word
            .split_once("://")
            .is_some_and(|(_, rest)| rest.split('/').next().unwrap_or("").contains('@'));
        in_url || secrets().any(|rule| matches_any(rule, word.as_bytes()).unwrap_or(true))
    };
    if !text.split(' ').any(is_secret) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(
        text.split(' ')
            .map(|word| if is_secret(word) { "[secret]" } else { word })
            .collect::<Vec<_>>()
            .join(" "),
    )
}
