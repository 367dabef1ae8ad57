//! An account in words: one line, or the whole of it for a terminal.

use std::fmt;

use super::sheet::{Account, Change, Counts, Subject, WIDENED};
use crate::engine::IN_SCOPE;
use crate::model::text::{counted, plain};
use crate::model::{Actor, ChangeKind, Verdict};
use crate::report::fire::{write_entries, write_widenings};
use crate::report::{BAD, FAINT, GOOD, STRONG};

/// The allowed changes that a terminal shows.
const CHANGES_SHOWN: usize = 50;
/// The files beyond the scope that one line names.
const NAMED_IN_LINE: usize = 3;

impl Account {
    /// `ACME-42`, or `Session 3f2a9c1d`.
    pub(super) fn name(&self) -> String {
        match &self.of {
            Subject::Issue(issue) => issue.to_string(),
            Subject::Session(id) => format!("Session {}", Actor::short_id(id)),
        }
    }

    /// What the person sees at a stop.
    pub fn notice(&self) -> String {
        let mut parts = vec![format!("{} changed", counted(self.changes.len(), "file"))];
        let beyond: Vec<_> = self.beyond().map(|change| change.path.to_string()).collect();
        if let (Some(_), named) = (&self.scope, &beyond[..beyond.len().min(NAMED_IN_LINE)]) {
            let more = if named.len() < beyond.len() { ", …" } else { "" };
            parts.push(match beyond.len() {
                0 => "none beyond the scope".into(),
                count => format!("{count} beyond the scope ({}{more})", named.join(", ")),
            });
        }
        let widened = self.changes.iter().filter(|change| change.rule == WIDENED).count();
        parts.extend((widened > 0).then(|| format!("{widened} by a widening")));
        format!("firegate: {}; {}. `firegate status` has more.", parts.join(", "), self.counts)
    }

    /// For a status bar.
    pub fn line(&self) -> String {
        let name = match (&self.of, &self.scope) {
            (Subject::Issue(issue), _) => issue.as_str(),
            (Subject::Session(_), Some(_)) if !self.is_over => "session",
            (Subject::Session(_), _) => "no fire",
        };
        let mut parts = vec![format!("firegate: {name}")];
        parts.extend(self.is_over.then(|| "ended".into()));
        if !self.stamp.is_empty() {
            parts.push(counted(self.changes.len(), "file"));
        }
        let beyond = self.beyond().count();
        parts.extend((beyond > 0).then(|| format!("{beyond} beyond the scope")));
        parts.push(format!("{} saved", counted(self.counts.prompts_saved, "prompt")));
        parts.push(format!("{} stopped", self.counts.stopped));
        parts.join(" · ")
    }

    /// When it ran, and whether it still does.
    pub(super) fn standing(&self) -> &'static str {
        match (&self.of, self.is_over, &self.scope) {
            (Subject::Issue(_), true, _) => "no longer armed here",
            (Subject::Session(_), true, _) => "ended",
            (_, false, Some(_)) => "armed",
            (_, false, None) => "with no fire",
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} saved, ", counted(self.prompts_saved, "prompt"))?;
        if self.questions > 0 {
            write!(f, "{} asked, ", counted(self.questions, "question"))?;
        }
        write!(f, "{} stopped", counted(self.stopped, "call"))
    }
}

impl Change {
    /// As `git status` has it.
    pub(super) fn letter(&self) -> char {
        match self.change {
            ChangeKind::Added => 'A',
            ChangeKind::Modified => 'M',
            ChangeKind::Deleted => 'D',
        }
    }

    /// The rule, unless it is the usual one.
    pub(super) fn remark(&self) -> Option<&str> {
        Some(self.rule.as_str()).filter(|rule| *rule != IN_SCOPE && self.verdict != Verdict::Pass)
    }
}

/// A heading, and a line for each change that is allowed.
pub fn write_changes(f: &mut fmt::Formatter<'_>, changes: &[Change]) -> fmt::Result {
    writeln!(f, "\n{STRONG}Changes{STRONG:#} {FAINT}{}{FAINT:#}", counted(changes.len(), "file"))?;
    let allowed: Vec<_> = changes.iter().filter(|change| !change.verdict.stops()).collect();
    for change in allowed.iter().take(CHANGES_SHOWN) {
        let why = change.remark().map(|rule| format!(" {FAINT}({}){FAINT:#}", plain(rule)));
        writeln!(
            f,
            "  {GOOD}{}{GOOD:#} {}{}",
            change.letter(),
            change.path,
            why.unwrap_or_default()
        )?;
    }
    if allowed.len() > CHANGES_SHOWN {
        writeln!(f, "  and {} more", allowed.len() - CHANGES_SHOWN)?;
    }
    Ok(())
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!("{} {}", self.name(), plain(&self.title));
        writeln!(f, "{STRONG}{}{STRONG:#}", heading.trim_end())?;
        writeln!(
            f,
            "Started {} ago, {}: {}",
            self.started_at.rough_age(),
            self.standing(),
            self.counts
        )?;
        if let Some(scope) = &self.scope {
            writeln!(f, "\n{STRONG}Scope{STRONG:#} {FAINT}from {}{FAINT:#}", plain(&scope.source))?;
            write_entries(f, &scope.include, &scope.exclude)?;
            write_widenings(f, &scope.widenings)?;
        }
        if self.stamp.is_empty() {
            return writeln!(f, "\nIts changes are not on record.");
        }
        write_changes(f, &self.changes)?;
        for change in self.beyond() {
            writeln!(
                f,
                "  {BAD}!{BAD:#} {} {FAINT}({}){FAINT:#}",
                change.path,
                plain(&change.rule)
            )?;
        }
        if !self.proof.is_empty() {
            writeln!(f, "\n{STRONG}Proof{STRONG:#}")?;
        }
        for point in &self.proof {
            let mark = if point.is_met { 'x' } else { ' ' };
            writeln!(f, "  [{mark}] {}: {}", plain(&point.label), plain(&point.detail))?;
        }
        if let Some(checkpoint) = self.way_back.as_ref().filter(|_| !self.changes.is_empty()) {
            writeln!(f, "\nTo take it back: firegate rollback {}", plain(checkpoint))?;
        }
        Ok(())
    }
}
