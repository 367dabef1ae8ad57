//! The words in which a widening is asked for in a commit, and granted on a pull request.
//!
//! ```text
//! Scope-Widened: `db/seed.sql` despite no-sql - The fixture needs a row      a commit's trailer
//! firegate: allow `db/seed.sql` despite no-sql                               a person's comment
//! ```
//!
//! The comment spells out what it grants. So it needs no date, and cannot cover a later widening.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Pattern, text};

pub const TRAILER: &str = "Scope-Widened";
pub const ALLOW: &str = "firegate: allow";
/// Stands in for the no-scope label on a forge that has no labels.
pub const NO_SCOPE: &str = "firegate: no-scope";

/// Paths to add to a scope.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Allowance {
    pub paths: Vec<Pattern>,
    /// The ids of the rules that are lifted on them.
    pub despite: Vec<String>,
}

impl Allowance {
    /// What a comment allows. It must open with the words, so one that quotes them allows nothing.
    pub fn in_comment(body: &str) -> Vec<Self> {
        let lines = body.lines().filter(|line| !line.trim().is_empty());
        lines.map_while(|line| Some(Self::read(after(ALLOW, line)?).0)).collect()
    }

    /// Reads up to a lone dash or a word of prose, so that `a.ts but not b.ts` allows one file. The
    /// rest is returned as the reason. Paths are from the root.
    pub fn read(mut line: &str) -> (Self, &str) {
        let mut allowance = Self::default();
        let mut is_rule = false;
        while let Some((word, rest)) = next_word(line) {
            line = rest;
            match word {
                Word::Bare("-" | "–" | "—") => break,
                Word::Bare("despite") => is_rule = true,
                Word::Bare("and" | "") => {}
                Word::Bare(id) | Word::Code(id) if is_rule => allowance.despite.push(id.to_owned()),
                Word::Code(path) => allowance.add(path),
                Word::Bare(word)
                    if !word.contains(['/', '.', '*']) && !allowance.paths.is_empty() =>
                {
                    break;
                }
                // An editor of rich text saves `a_b` as `a\_b`.
                Word::Bare(path) => allowance.add(&path.replace('\\', "")),
            }
        }
        (allowance, line.trim())
    }

    fn add(&mut self, path: &str) {
        let path = path.strip_prefix("./").or(path.strip_prefix('/')).unwrap_or(path);
        self.paths.extend(path.parse::<Pattern>().ok());
    }

    /// The line of a comment that grants it.
    pub fn comment(&self) -> String {
        format!("{ALLOW} {self}")
    }
}

impl fmt::Display for Allowance {
    /// In code spans, so that Markdown leaves the signs of a glob alone.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths = self.paths.iter().map(|path| text::code_span(&text::plain(path.as_str())));
        let lead = (!self.despite.is_empty()).then(|| "despite".to_owned());
        let rules = self.despite.iter().map(|id| text::plain(id).into_owned());
        f.write_str(&paths.chain(lead).chain(rules).collect::<Vec<_>>().join(" "))
    }
}

pub fn is_no_scope(comment: &str) -> bool {
    after(NO_SCOPE, comment).is_some()
}

/// Whether `text` could be a request that posts one of these comments: the words open it, or open
/// a value in it, as in `body=firegate: allow` or `{"raw": "firegate: allow"}`.
pub fn is_posted_by(text: &str) -> bool {
    let text = text.replace("%3A", ":").replace("%20", " ").replace('+', " ").replace("\\n", "\n");
    let values = text.match_indices(['=', '"', '\'']).map(|(at, _)| &text[at + 1..]);
    // The value of a short option may be joined to it.
    let joined = text.strip_prefix('-').and_then(|rest| rest.get(1..));
    let mut starts = [text.as_str()].into_iter().chain(joined).chain(values);
    starts.any(|start| after(ALLOW, start).is_some() || is_no_scope(start))
}

/// What follows `phrase` at the start of `text`, in any letter case.
fn after<'a>(phrase: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.trim_start().split_at_checked(phrase.len())?;
    (start.eq_ignore_ascii_case(phrase) && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

enum Word<'a> {
    Bare(&'a str),
    Code(&'a str),
}

fn next_word(line: &str) -> Option<(Word<'_>, &str)> {
    let line = Some(line.trim_start()).filter(|line| !line.is_empty())?;
    let inside = line.trim_start_matches('`');
    let fence = &line[..line.len() - inside.len()];
    if let Some((code, rest)) = inside.split_once(fence).filter(|_| !fence.is_empty()) {
        return Some((Word::Code(code.trim()), rest));
    }
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    Some((Word::Bare(word.trim_end_matches([',', '.'])), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(comment: &str) -> Vec<String> {
        Allowance::in_comment(comment).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_comment_reads_as_people_type_it() {
        for comment in [
            "firegate: allow `src/a_b.ts` `docs/**`",
            "\r\n Firegate: Allow ./src/a\\_b.ts, and /docs/\\*\\*.\r\nThanks!\r\nfiregate: allow \
             x",
            "firegate: allow `src/a_b.ts`, `docs/**` - but not src/",
            "firegate: allow src/a_b.ts docs/** but not src/",
        ] {
            assert_eq!(allowed(comment), ["`src/a_b.ts` `docs/**`"], "{comment}");
        }
        let lines = ["`a b.sql` ``c`d`` despite no-sql budget", "`despite`"];
        assert_eq!(allowed(&lines.map(|line| format!("{ALLOW} {line}")).join("\n\n")), lines);
    }

    #[test]
    fn a_mention_allows_nothing() {
        for comment in [
            "> firegate: allow src/",
            "Do not write\nfiregate: allow src/",
            "```\nfiregate: allow src/\n```",
            "`firegate: allow src/`",
            "firegate: allowed src/",
        ] {
            assert!(allowed(comment).is_empty() && !is_posted_by(comment), "{comment}");
        }
    }
}
