//! The report of `diff-verify` on a terminal.

use std::fmt::{self, Display, Formatter};

use super::{DiffReport, Kind, Offence};
use crate::model::text::{plain, quoted};
use crate::report::{BAD, FAINT, GOOD, STRONG, WARN};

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
        section(
            f,
            "Offending",
            self.findings.iter().map(|offence| offence.to_string().replace('\n', "\n  ")),
        )?;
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

impl Display for Offence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.finding)?;
        self.ways_out().try_for_each(|(label, way)| write!(f, "\n  {label}: {way}"))
    }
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
