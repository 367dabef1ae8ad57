//! The report of `diff-verify` on a terminal.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::{DiffReport, Kind, Offence};
use crate::model::text::{counted, plain};
use crate::report::{BAD, FAINT, GOOD, STRONG, WARN};

impl Display for DiffReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(base) = &self.base else {
            return self.notes.iter().try_for_each(|why| writeln!(f, "{WARN}no-scope:{WARN:#} {}", quoted(why)));
        };
        let elsewhere: HashSet<_> = self.collateral.iter().map(|file| &file.path).chain(&self.offending).collect();
        let in_scope: Vec<_> = self.checked.iter().filter(|path| !elsewhere.contains(path)).collect();
        if self.source.is_some() {
            section(f, "In scope", in_scope.iter())?;
        }
        let collateral =
            self.collateral.iter().map(|file| format!("{}  {FAINT}{}{FAINT:#}", file.path, plain(&file.rule)));
        section(f, "Collateral", collateral)?;
        section(f, "Offending", self.findings.iter().map(|offence| offence.to_string().replace('\n', "\n  ")))?;
        for note in &self.notes {
            writeln!(f, "{WARN}note:{WARN:#} {}", quoted(note))?;
        }
        let changed = format!("{} changed since {}", counted(self.checked.len(), "file"), plain(base));
        match self.kind {
            Kind::Ok => writeln!(f, "{GOOD}ok:{GOOD:#} {changed}, all allowed")?,
            Kind::NoScope => writeln!(f, "{WARN}no-scope:{WARN:#} {changed}, checked for secrets alone")?,
            Kind::ScopeExceeded => {
                writeln!(f, "{BAD}scope-exceeded:{BAD:#} {changed}, with {}", counted(self.findings.len(), "finding"))?;
            }
        }
        let Some(source) = &self.source else { return Ok(()) };
        let issue = self.issue.as_ref().map(|issue| format!(" of {issue}")).unwrap_or_default();
        writeln!(f, "{FAINT}Scope{issue}: {} ({}){FAINT:#}", plain(&source.name), plain(&source.digest))
    }
}

impl Display for Offence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.finding)?;
        let commit = self.commit.map(|commit| format!("{}, which must be rewritten", commit.short()));
        let ways = [("in commit", &commit), ("add to the issue", &self.add_to_issue), ("to undo", &self.undo)];
        ways.iter().try_for_each(|(label, text)| text.iter().try_for_each(|text| write!(f, "\n  {label}: {text}")))
    }
}

/// Text of several lines, of which none can pass for one of ours.
pub(super) fn quoted(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n  | ")
}

fn section(f: &mut Formatter<'_>, title: &str, mut items: impl ExactSizeIterator<Item = impl Display>) -> fmt::Result {
    if items.len() > 0 {
        writeln!(f, "{STRONG}{title}{STRONG:#} ({})", items.len())?;
    }
    items.try_for_each(|item| writeln!(f, "  {item}"))
}
