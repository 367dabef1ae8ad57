//! The `key: value` block at the top of an issue file.
//!
//! People write `blocked_by: #101, #102`, which YAML reads as a comment, so this is no YAML parser.

use anyhow::anyhow;

use crate::model::IssueId;

const NOTHING: [&str; 4] = ["none", "null", "~", "n/a"];

/// Each key, in lower case and without separators, with the lines of its value.
#[derive(Default)]
pub struct FrontMatter<'a>(Vec<(String, Vec<&'a str>)>);

impl<'a> FrontMatter<'a> {
    /// The block and the text after it. A text that merely opens with a rule has no block.
    pub fn split(text: &'a str) -> (Self, &'a str) {
        Self::read(text).unwrap_or((Self::default(), text))
    }

    fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let (fence, mut rest) = text.trim_start().split_once('\n')?;
        let fence = Some(fence.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
        let mut fields: Vec<(String, Vec<&str>)> = Vec::new();
        while !rest.is_empty() {
            let line;
            (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
            let content = line.trim();
            if line.trim_end() == fence || line.trim_end() == "..." {
                return Some((Self(fields), rest));
            } else if without_comment(content).is_empty() {
                continue;
            } else if line.starts_with([' ', '\t', '-', '*', ']']) {
                fields.last_mut()?.1.push(content);
            } else {
                let (key, value) = line.split_once([':', '='])?;
                let key = key
                    .chars()
                    .filter(char::is_ascii_alphanumeric)
                    .collect::<String>()
                    .to_lowercase();
                fields.push((key, vec![value.trim()]));
            }
        }
        None
    }

    fn lines(&self, keys: &[&str]) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(|(key, _)| keys.contains(&key.as_str()))
            .flat_map(|(_, lines)| lines.iter().copied())
    }

    /// The value of any of `keys`, as one line.
    pub fn text(&self, keys: &[&str]) -> String {
        let lines = self.lines(keys).filter(|line| !matches!(*line, "" | ">" | ">-" | "|" | "|-"));
        let value = lines.collect::<Vec<_>>().join(" ");
        let quoted =
            ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.rsplit_once(*quote));
        quoted.map_or_else(|| without_comment(&value), |(inside, _)| inside).to_owned()
    }

    /// The issues that any of `keys` lists, on one line or on several.
    pub fn ids(&self, keys: &[&str]) -> anyhow::Result<Vec<IssueId>> {
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '[' | ']' | '"' | '\'');
        let words = self.lines(keys).flat_map(|line| without_comment(line).split(is_separator));
        words
            .filter(|word| {
                !matches!(*word, "" | "-" | "*") && !NOTHING.contains(&word.to_lowercase().as_str())
            })
            .map(|word| {
                word.strip_suffix(".md")
                    .unwrap_or(word)
                    .parse()
                    .map_err(|error: String| anyhow!(error))
            })
            .collect()
    }
}

/// A `#` opens a comment unless a digit follows it.
fn without_comment(line: &str) -> &str {
    let opens_comment = |at: &usize| {
        (*at == 0 || line[..*at].ends_with(char::is_whitespace))
            && !line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    line[..line.match_indices('#').map(|(at, _)| at).find(opens_comment).unwrap_or(line.len())]
        .trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_people_write_them() {
        for block in [
            "blocked_by: [101, acme-2]",
            "blocked-by: #101, ACME-2  # both first",
            "Blocked by: \"#101\" 'ACME-2'",
            "blockedBy:\n  - #101\n  # the schema\n  - ACME-2.md\ntitle: x",
            "blocked_by:\n- 101\n- ACME-2",
            "blocked_by: [\n  101,\n  ACME-2,\n]",
        ] {
            let text = format!("---\n{block}\n---\nBody");
            let (front, body) = FrontMatter::split(&text);
            let ids: Vec<_> =
                front.ids(&["blockedby"]).unwrap().iter().map(ToString::to_string).collect();
            assert_eq!(
                (ids, body),
                (vec!["101".to_owned(), "ACME-2".to_owned()], "Body"),
                "{block}"
            );
        }
    }

    #[test]
    fn an_empty_list_has_many_spellings() {
        for value in ["", "[]", "none", "~", "# later"] {
            let text = format!("---\nchildren: {value}\n---\n");
            assert_eq!(FrontMatter::split(&text).0.ids(&["children"]).unwrap(), []);
        }
    }

    #[test]
    fn a_title_keeps_its_punctuation() {
        for (value, title) in
            [("\"Fix: a # b\" # note", "Fix: a # b"), ("Undo #12 # note", "Undo #12")]
        {
            assert_eq!(
                FrontMatter::split(&format!("---\ntitle: {value}\n---")).0.text(&["title"]),
                title
            );
        }
    }

    #[test]
    fn a_rule_is_no_front_matter() {
        for text in [
            "---\nSome prose.\n---\n",
            "---\n## Scope\n- src/\n---\n",
            "---\ntitle: never closed\n",
        ] {
            assert_eq!(FrontMatter::split(text).1, text);
        }
    }
}
