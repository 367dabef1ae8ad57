//! The report of `diff-verify` on a terminal.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use textwrap::{Options, WordSplitter};

use super::{DiffReport, Kind, Offence};
use crate::check::pull_request::Widening;
use crate::model::text::{plain, quoted};
use crate::report::{BAD, FAINT, GOOD, STRONG, WARN};

const WIDTH: usize = 80;

impl Display for DiffReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.is_judged() {
            return self
                .notes
                .iter()
                .try_for_each(|why| writeln!(f, "{WARN}no-scope:{WARN:#} {}", quoted(why)));
        }
        section(f, "In scope", self.in_scope().iter())?;
        let collateral = self
            .collateral
            .iter()
            .map(|file| format!("{}  {FAINT}{}{FAINT:#}", file.path, plain(&file.rule)));
        section(f, "Collateral", collateral)?;
        if !self.findings.is_empty() {
            writeln!(f, "{STRONG}Offending{STRONG:#} ({})", self.findings.len())?;
        }
        for (offences, message) in self.by_message() {
            offences.iter().try_for_each(|offence| writeln!(f, "  {}", offence.heading()))?;
            writeln!(f, "{}", wrapped(message, "    "))?;
        }
        section(f, "Widened", self.widenings().iter().map(Widening::in_words))?;
        for advice in &self.advice {
            writeln!(f, "{}", wrapped(&advice.text, ""))?;
            advice.lines.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        for note in &self.notes {
            writeln!(f, "{WARN}note:{WARN:#} {}", quoted(note))?;
        }
        let style = match self.kind {
            Kind::Ok => GOOD,
            Kind::NoScope => WARN,
            Kind::ScopeExceeded => BAD,
        };
        writeln!(f, "{style}{}:{style:#} {}", self.kind, self.outcome())?;
        self.provenance().iter().try_for_each(|line| writeln!(f, "{FAINT}{line}{FAINT:#}"))
    }
}

impl DiffReport {
    /// The findings, with those together that have the same thing to say.
    pub(super) fn by_message(&self) -> Vec<(Vec<&Offence>, &str)> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for offence in &self.findings {
            let key = (&offence.finding.rule, offence.finding.message.as_str());
            groups.entry(key).or_default().push(offence);
        }
        groups.into_iter().map(|((_, message), offences)| (offences, message)).collect()
    }
}

impl Offence {
    pub(super) fn heading(&self) -> String {
        self.finding.heading() + &self.place_in_history()
    }

    pub(super) fn place_in_history(&self) -> String {
        let words = |commit: String| format!(" (in commit {commit}, which must be rewritten)");
        self.commit.map(|commit| words(commit.short())).unwrap_or_default()
    }
}

impl Display for Offence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.finding, self.place_in_history())
    }
}

impl Widening {
    /// The reason comes last and is marked, so that it cannot pass for a grant.
    pub(super) fn in_words(&self) -> String {
        let state = match &self.allowed_by {
            Some(name) => format!("allowed by {}", plain(name)),
            None => "waits for a person".into(),
        };
        let reason =
            self.reason.as_ref().map(|reason| format!("; reason given: {}", plain(reason)));
        format!("{}: {state}{}", self.allowance, reason.unwrap_or_default())
    }
}

/// Breaks only between words, and never inside back-ticks, so that a command can be copied.
fn wrapped(text: &str, indent: &str) -> String {
    // `plain` leaves no such character in a text.
    const HELD_SPACE: &str = "\u{1}";
    let text = plain(text);
    let parts = text.split('`').enumerate();
    let held =
        parts.map(|(at, part)| part.replace(' ', if at % 2 == 1 { HELD_SPACE } else { " " }));
    let options = Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
    let options = options.break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&held.collect::<Vec<_>>().join("`"), options).replace(HELD_SPACE, " ")
}

fn section(
    f: &mut Formatter<'_>,
    title: &str,
    mut items: impl ExactSizeIterator<Item = impl Display>,
) -> fmt::Result {
    if items.len() > 0 {
        writeln!(f, "{STRONG}{title}{STRONG:#} ({})", items.len())?;
    }
    items.try_for_each(|item| writeln!(f, "  {item}"))
}
