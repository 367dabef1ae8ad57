//! Reading an evidence file: which acceptance criterion each entry is about, and what it shows.

mod json;

use crate::model::text::tidy;
mod prose;

/// Words that claim or promise, and show nothing.
const EMPTY_WORDS: [&str; 18] = [
    "a",
    "complete",
    "completed",
    "done",
    "evidence",
    "false",
    "met",
    "n",
    "na",
    "no",
    "none",
    "ok",
    "pending",
    "tbd",
    "todo",
    "true",
    "x",
    "yes",
];

/// What may stand before a criterion's number.
const NUMBER_PREFIXES: [&str; 3] = ["criterion", "criteria", "ac"];

/// What may stand between a criterion and its evidence.
const SEPARATORS: [char; 9] = [':', '.', ')', '|', '-', '–', '—', '=', '→'];

#[derive(Debug, Default, PartialEq)]
pub(super) struct EvidenceFile {
    /// For each criterion, in order.
    pub(super) shown: Vec<Option<String>>,
    /// The first web address anywhere in the file.
    pub(super) link: Option<String>,
    /// The entries that name no criterion.
    pub(super) unmatched: Vec<String>,
}

/// The criteria, and what has been read about each so far.
struct Sheet {
    /// Each criterion's words, in lower case.
    criteria: Vec<Vec<String>>,
    notes: Vec<String>,
    unmatched: Vec<String>,
}

/// The start of an entry: the index of its criterion, and the rest of the line.
type Opening<'a> = (usize, &'a str);

pub(super) fn read(typed: &str, criteria: &[String]) -> anyhow::Result<EvidenceFile> {
    let typed = tidy(typed);
    let words_of = |criterion: &String| words(criterion).map(|(_, word)| word).collect();
    let (criteria, notes) =
        (criteria.iter().map(words_of).collect(), vec![String::new(); criteria.len()]);
    let mut sheet = Sheet { criteria, notes, unmatched: Vec::new() };
    match serde_json::from_str(&typed) {
        Ok(value @ (serde_json::Value::Array(_) | serde_json::Value::Object(_))) => {
            json::read(&value, &mut sheet)
        }
        Err(error) if typed.trim_start().starts_with('{') => {
            anyhow::bail!("the evidence is not valid JSON: {error}")
        }
        _ => prose::read(&typed, &mut sheet),
    }
    let shows_something =
        |note: &&str| words(note).any(|(_, word)| !EMPTY_WORDS.contains(&word.as_str()));
    let shown =
        sheet.notes.iter().map(|note| Some(note.trim()).filter(shows_something).map(str::to_owned));
    Ok(EvidenceFile { shown: shown.collect(), link: link(&typed), unmatched: sheet.unmatched })
}

/// The first web address in `text`.
pub(super) fn link(text: &str) -> Option<String> {
    let mut runs =
        text.split(|c: char| c.is_whitespace() || c.is_control() || "\"<>()[]`\\".contains(c));
    runs.find_map(|run| {
        let address = run[run.find("https://").or_else(|| run.find("http://"))?..]
            .trim_end_matches(['.', ',', ';']);
        (!address.ends_with("://")).then(|| address.to_owned())
    })
}

/// Each run of letters and digits in lower case, with the offset of its end.
fn words(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut offset = 0;
    text.split_inclusive(|c: char| !c.is_alphanumeric()).filter_map(move |piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let end = offset + word.len();
        offset += piece.len();
        (!word.is_empty()).then(|| (end, word.to_lowercase()))
    })
}

/// `rest` without the emphasis that closes a criterion's name and the marks that lead to its evidence.
fn after_name(rest: &str) -> &str {
    let rest =
        rest.trim_start_matches(|c: char| !c.is_whitespace() && !c.is_alphanumeric() && c != '/');
    rest.trim_start_matches(|c: char| c.is_whitespace() || c == '>' || SEPARATORS.contains(&c))
        .trim_end_matches(['|', ' '])
}

impl Sheet {
    /// The longest criterion whose words `line` starts with.
    fn by_text<'a>(&self, line: &'a str) -> Option<Opening<'a>> {
        let longest = self.criteria.iter().map(Vec::len).max()?;
        let (ends, typed): (Vec<_>, Vec<_>) = words(line).take(longest).unzip();
        let fitting = self
            .criteria
            .iter()
            .enumerate()
            .filter(|(_, words)| !words.is_empty() && typed.starts_with(words));
        // Of two criteria that read alike, the one that has no entry yet.
        let (index, words) = fitting
            .rev()
            .max_by_key(|(index, words)| (words.len(), self.notes[*index].is_empty()))?;
        Some((index, after_name(&line[ends[words.len() - 1]..])))
    }

    /// The criterion that `line` starts by numbering: `2.`, `2:`, `AC2 -`, `#2`. Its text, if that follows, wins.
    fn by_number<'a>(&self, line: &'a str) -> Option<Opening<'a>> {
        let (number, rest) = split_number(line)?;
        self.by_text(rest)
            .or_else(|| (1..=self.criteria.len()).contains(&number).then(|| (number - 1, rest)))
    }

    fn opening<'a>(&self, line: &'a str) -> Option<Opening<'a>> {
        self.by_text(line).or_else(|| self.by_number(line))
    }

    fn note(&mut self, index: usize, evidence: &str) {
        self.notes[index].extend([evidence, "\n"]);
    }
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    let has_prefix = |prefix: &&&str| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let prefix = NUMBER_PREFIXES.iter().find(has_prefix);
    let line =
        prefix.map_or(line, |prefix| line[prefix.len()..].trim_start_matches([' ', '-', '#', '_']));
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok()?;
    let mark = rest.trim_start_matches(['*', '_', ' ']);
    // `2 tests pass` and `1.5 seconds` number nothing.
    let is_set_off = mark
        .strip_prefix(SEPARATORS)
        .is_some_and(|next| !next.starts_with(|c: char| c.is_ascii_digit()));
    (is_set_off || mark.is_empty() || prefix.is_some()).then(|| (number, after_name(rest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(typed: &str) -> Vec<String> {
        let criteria = ["Loans renew twice", "`renew()` refuses a third time", "Loans renew"]
            .map(str::to_owned);
        read(typed, &criteria).unwrap().shown.into_iter().map(Option::unwrap_or_default).collect()
    }

    #[test]
    fn every_spelling_reads_alike() {
        for typed in [
            "1. one test\n2) `two` tests",
            "\u{feff}2: `two` tests\r\n1: one test\r\n",
            "# EvidenceFile\n\n- [x] loans renew TWICE: one test\n- [x] renew() refuses a third time - `two` tests",
            "## Loans renew twice\n\none test\n\n## 2\n`two` tests\n## Notes\nunrelated",
            "- **AC1**: one test\n- Criterion 2 → `two` tests",
            "3. Loans renew twice. one test\n1. **`renew()` refuses a third time**\n   `two` tests",
            "| # | evidence |\n|---|---|\n| 1 | one test |\n| 2 | `two` tests |",
            r#"{"1": "one test", "renew() refuses a third time": "`two` tests"}"#,
            r#"["one test", "`two` tests"]"#,
            r#"{"criteria": [{"id": 2, "proof": "`two` tests"}, {"criterion": "Loans renew twice", "evidence": "one test"}]}"#,
        ] {
            assert_eq!(shown(typed), ["one test", "`two` tests", ""], "{typed}");
        }
    }

    #[test]
    fn a_claim_is_no_evidence() {
        for typed in [
            "",
            "- [x] Loans renew twice\n- [x] Something else entirely: a test",
            "1. Loans renew twice\n9. a test",
            "1. TODO\n2. done\n3. n/a",
            "2 tests pass\n1.5 seconds",
            r#"{"1": true, "2": "", "3": null}"#,
            r#"[{"criterion": "Loans renew twice", "met": true}]"#,
        ] {
            assert_eq!(shown(typed), ["", "", ""], "{typed}");
        }
    }

    #[test]
    fn steps_and_code_stay_with_their_entry() {
        assert_eq!(
            shown("## Loans renew twice\n1. built\n2. ran it"),
            ["1. built\n2. ran it", "", ""]
        );
        assert_eq!(
            shown("1. ran\n   2. nested\n```\n3. printed\n```"),
            ["ran\n2. nested\n3. printed", "", ""]
        );
    }

    #[test]
    fn a_link_is_found_in_any_wrapping() {
        for typed in [
            "https://example.com/a",
            "[report](https://example.com/a).",
            r#"{"link":"https://example.com/a"}"#,
        ] {
            assert_eq!(read(typed, &[]).unwrap().link.unwrap(), "https://example.com/a");
        }
        assert_eq!(link("see https:// later"), None);
    }
}
