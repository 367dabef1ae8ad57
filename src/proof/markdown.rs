//! The proof as part of a pull request's description.

use super::Proof;
use crate::model::text;

impl Proof {
    /// A `###` section for each part that applies.
    pub fn markdown(&self) -> String {
        let mut gates: Vec<_> = self
            .gates
            .iter()
            .map(|gate| format!("| {} | {} |", markdown_text(&gate.name), gate.state))
            .collect();
        gates.extend(
            self.has_untrusted_gates.then(|| "| the project's gates | not trusted |".into()),
        );
        if !gates.is_empty() {
            gates.insert(0, "| gate | result |\n|---|---|".into());
        }
        let criteria = self.criteria.iter().flat_map(|criterion| {
            let mark = if criterion.evidence.is_some() { 'x' } else { ' ' };
            let evidence = criterion.evidence.iter().flat_map(|evidence| evidence.lines());
            let evidence = evidence
                .filter(|line| !line.is_empty())
                .map(|line| format!("  - {}", markdown_text(line)));
            [format!("- [{mark}] {}", markdown_text(&criterion.text))].into_iter().chain(evidence)
        });
        let tree = self.tree.short();
        let mut result = vec![format!(
            "- `firegate done` has {}passed on tree `{tree}`.",
            if self.is_done { "" } else { "not " }
        )];
        result.extend(self.link.iter().map(|link| format!("- <{link}>")));
        result.extend(
            self.reopened.iter().map(|reason| format!("- Reopened: {}", markdown_text(reason))),
        );
        let review = Vec::from_iter(self.review_line().as_deref().map(markdown_text));
        let sections = [
            ("Gates", gates),
            ("Acceptance criteria", criteria.collect()),
            ("Review", review),
            ("Result", result),
        ];
        let sections = sections.iter().filter(|(_, lines)| !lines.is_empty());
        sections
            .map(|(title, lines)| format!("### {title}\n\n{}\n", lines.join("\n")))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// `typed` on one line, so that Markdown shows it as it is and GitHub notifies nobody because of
/// it.
pub fn markdown_text(typed: &str) -> String {
    let mut escaped = String::new();
    for c in text::plain(typed).chars() {
        let could_start_list = || escaped.chars().all(|c| c.is_ascii_digit() || c == ' ');
        match c {
            // A backslash does not stop a mention or a reference to an issue; a word joiner does.
            '@' => escaped.push_str("@&#8288;"),
            '#' => escaped.push_str("\\#&#8288;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => {
                escaped.extend(['\\', c])
            }
            '-' | '+' | '.' | ')' if could_start_list() => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    #[test]
    fn markup_reads_back_as_text() {
        for typed in [
            "1. <b>a</b> | `b` *c* [d](e) ![f](g) &amp; \\",
            "- [x] ~~no~~",
            "# @team fixes #1",
            "> $x$",
        ] {
            let escaped = markdown_text(typed);
            let shown =
                Parser::new_ext(&escaped, Options::all() - Options::ENABLE_SMART_PUNCTUATION);
            let shown: String = shown
                .filter_map(|event| {
                    if let Event::Text(text) = event { Some(text.to_string()) } else { None }
                })
                .collect();
            assert_eq!(shown.replace('\u{2060}', ""), typed);
        }
    }
}
