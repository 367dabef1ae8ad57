//! The report as Markdown, for a job summary or a comment.
//!
//! Users' text goes into code spans, the one place where GitHub makes no link, mention or emoji of
//! it.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::advice::Advice;
use super::{DiffReport, Offence};
use crate::check::pull_request::Widening;
use crate::model::RepoPath;
use crate::model::text::{self, counted};
use crate::report::inert;

/// GitHub drops a step's summary that is longer.
const MAX_SUMMARY_BYTES: usize = 1 << 20;
const MAX_SPAN_CHARS: usize = 5_000;
/// Holds the line that says how much was left out.
const RESERVE: usize = 128;

impl DiffReport {
    pub fn markdown(&self) -> String {
        self.markdown_within(MAX_SUMMARY_BYTES)
    }

    /// Adds as much of the report as fits to the job summary in `file`.
    pub fn append_summary(&self, file: &Path) -> anyhow::Result<()> {
        let append = || {
            let mut summary = OpenOptions::new().create(true).append(true).open(file)?;
            let used = usize::try_from(summary.metadata()?.len()).unwrap_or(usize::MAX);
            let gap = if used > 0 { "\n\n" } else { "" };
            match MAX_SUMMARY_BYTES.saturating_sub(used).saturating_sub(gap.len()) {
                ..RESERVE => Ok(()),
                room => summary.write_all([gap, &self.markdown_within(room)].concat().as_bytes()),
            }
        };
        append().with_context(|| format!("cannot write the job summary to {}", file.display()))
    }

    /// What matters most comes first, and the end is cut at an item.
    fn markdown_within(&self, limit: usize) -> String {
        let opening = [
            format!("## firegate: {}\n", self.kind),
            format!("\n**Result:** {}\n", prose(&self.outcome())),
        ];
        let source = self.source.iter().map(|source| {
            let issue = self
                .issue
                .as_ref()
                .map(|issue| format!(" of {}", code(issue.as_str())))
                .unwrap_or_default();
            format!("\n**Scope**{issue}: {} ({})\n", code(&source.name), code(&source.digest))
        });
        let notes = self.notes.iter().map(|note| format!("\n> **Note:** {}\n", prose(note)));
        let item = |path: &RepoPath| format!("- {}", code(&path.to_str()));
        let collateral = self
            .collateral
            .iter()
            .map(|file| format!("{} by {}\n", item(&file.path), code(&file.rule)));
        let offending = self.by_message().into_iter().flat_map(|(offences, _)| {
            offences.into_iter().enumerate().map(|(at, offence)| offence.list_item(at == 0))
        });
        let offending: Vec<_> = offending.collect();
        let mut pieces = (opening.into_iter().chain(source).chain(notes))
            .chain(section("Offending", offending.into_iter()))
            .chain(section("Widened", self.widenings().iter().map(Widening::list_item)))
            .chain(self.advice.iter().map(Advice::paragraph))
            .chain(section("Collateral", collateral))
            .chain(section("In scope", self.in_scope().into_iter().map(|path| item(path) + "\n")));
        let mut markdown = String::new();
        while let Some(piece) = pieces.next() {
            if markdown.len() + piece.len() + RESERVE > limit {
                let rest = counted(pieces.count() + 1, "more item");
                return markdown + &format!("\nCut for length: `--format json` has the {rest}.\n");
            }
            markdown += &piece;
        }
        markdown
    }
}

impl Offence {
    fn list_item(&self, with_message: bool) -> String {
        let message = with_message.then(|| format!(": {}", prose(&self.finding.message)));
        let heading = code(&self.finding.heading());
        format!("- {heading}{}{}\n", self.place_in_history(), message.unwrap_or_default())
    }
}

impl Widening {
    fn list_item(&self) -> String {
        let state = match &self.allowed_by {
            Some(name) => format!("allowed by {}", code(name)),
            None => "waits for a person".into(),
        };
        let reason = self.reason.as_ref().map(|reason| format!("; reason given: {}", code(reason)));
        let paths = code(&self.allowance.to_string());
        format!("- {paths}: {state}{}\n", reason.unwrap_or_default())
    }
}

impl Advice {
    fn paragraph(&self) -> String {
        let lines = self.lines.iter().map(|line| format!("- {}\n", code(line)));
        format!("\n{}\n\n{}", prose(&self.text), lines.collect::<String>())
    }
}

fn section(
    title: &str,
    items: impl ExactSizeIterator<Item = String>,
) -> impl Iterator<Item = String> {
    (items.len() > 0)
        .then(|| format!("\n### {title} ({})\n\n", items.len()))
        .into_iter()
        .chain(items)
}

fn code(text: &str) -> String {
    inert::lines(&text::code_span(&text::clip(&text::plain(text), MAX_SPAN_CHARS)))
}

/// A message for the middle of a line. What it quotes, and every word that is not a plain one,
/// becomes code.
fn prose(message: &str) -> String {
    const STOPS: [char; 4] = ['.', ',', ':', ';'];
    let mut line = String::new();
    for (number, part) in message.split('`').enumerate() {
        if number % 2 == 1 {
            line += &format!(" {}", code(part));
            continue;
        }
        for word in part.split_whitespace() {
            let stem = word.trim_end_matches(STOPS);
            let is_plain = stem.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '\''));
            line += &match stem {
                "" => word.to_owned(),
                _ if is_plain => format!(" {word}"),
                _ => format!(" {}{}", code(stem), &word[stem.len()..]),
            };
        }
    }
    line.trim_start().to_owned()
}
