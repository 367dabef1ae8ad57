//! Reading an evidence file: which acceptance criterion each entry is about, and what it shows.

mod json;
mod prose;
mod sheet;

use sheet::{Sheet, words};

use crate::model::text::tidy;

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

#[derive(Debug, Default, PartialEq)]
pub(super) struct EvidenceFile {
    /// For each criterion, in order.
    pub(super) shown: Vec<Option<String>>,
    /// The first web address anywhere in the file.
    pub(super) link: Option<String>,
    /// The entries that name no criterion.
    pub(super) unmatched: Vec<String>,
}

pub(super) fn read(typed: &str, criteria: &[String]) -> anyhow::Result<EvidenceFile> {
    // What a test runner printed brings its colours along.
    let typed = tidy(&anstream::adapter::strip_str(typed).to_string());
    let words_of = |criterion: &String| words(criterion).map(|(_, word)| word).collect();
    let notes = vec![String::new(); criteria.len()];
    let criteria = criteria.iter().map(words_of).collect();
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
            "# Evidence\n\n- [x] loans renew TWICE: one test\n- [x] renew() refuses a third time \
             - `two` tests",
            "## Loans renew twice\n\none test\n\n## 2\n`two` tests\n## Notes\nunrelated",
            "\u{1b}[32m1. one test\u{1b}[0m\n\u{1b}[1m2.\u{1b}[0m `two` tests",
            "\u{1b}[1m[\"one test\", \"`two` tests\"]\u{1b}[0m",
            "- **AC1**: one test\n- Criterion 2 → `two` tests",
            "3. Loans renew twice. one test\n1. **`renew()` refuses a third time**\n   `two` tests",
            "| # | evidence |\n|---|---|\n| 1 | one test |\n| 2 | `two` tests |",
            r#"{"1": "one test", "renew() refuses a third time": "`two` tests"}"#,
            r#"["one test", "`two` tests"]"#,
            r#"{"criteria": [{"id": 2, "proof": "`two` tests"},
                {"criterion": "Loans renew twice", "evidence": "one test"}]}"#,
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
