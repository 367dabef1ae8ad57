//! What arming, widening and disarming print.

use std::fmt;

use super::{FAINT, GOOD, Report, WARN};
use crate::fire::lifecycle::{Disarmed, DisarmedKind};
use crate::fire::{Armed, ArmedKind, Widened};
use crate::model::{Pattern, text};
use crate::store::Widening;

impl Report for Armed {
    fn findings(&self) -> Vec<String> {
        self.advice
            .lines()
            .into_iter()
            .chain(self.warnings.iter().map(|line| text::plain(line).into_owned()))
            .collect()
    }
}

impl fmt::Display for Armed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.rearmed { "Re-armed" } else { "Armed" };
        let source = text::plain(&self.source);
        let base = text::plain(&self.base);
        let (name, span) = match self.session {
            Some(_) => ("this session", "until it ends".into()),
            None => (self.issue.as_str(), format!("to land on {base}")),
        };
        writeln!(f, "{GOOD}{verb}{GOOD:#} {name} {FAINT}from {source}, {span}{FAINT:#}")?;
        if self.read_only {
            writeln!(f, "  read-only: nothing in the repository may change")?;
        }
        write_entries(f, &self.include, &self.exclude)?;
        for line in self.findings() {
            writeln!(f, "{WARN}note:{WARN:#} {line}")?;
        }
        if self.kind == ArmedKind::Started {
            let branch = text::plain(self.branch.as_deref().unwrap_or_default());
            writeln!(
                f,
                "The work is on {branch}: cd {}",
                text::shell_word(self.worktree.as_os_str().as_encoded_bytes())
            )?;
        }
        Ok(())
    }
}

pub fn write_entries(
    f: &mut fmt::Formatter<'_>,
    include: &[Pattern],
    exclude: &[Pattern],
) -> fmt::Result {
    include.iter().try_for_each(|entry| writeln!(f, "  + {entry}"))?;
    exclude.iter().try_for_each(|entry| writeln!(f, "  - {entry}"))
}

pub fn write_widenings(f: &mut fmt::Formatter<'_>, widenings: &[Widening]) -> fmt::Result {
    widenings.iter().try_for_each(|Widening { at, paths, reason }| {
        let paths = Vec::from_iter(paths.iter().map(ToString::to_string)).join(", ");
        writeln!(
            f,
            "  {WARN}widened{WARN:#} {} ago with {paths}: {}",
            at.rough_age(),
            text::plain(reason)
        )
    })
}

impl Report for Widened {
    fn findings(&self) -> Vec<String> {
        self.advice.lines()
    }
}

impl fmt::Display for Widened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{GOOD}Widened{GOOD:#} {}: {}", self.issue, text::plain(&self.reason))?;
        write_entries(f, &self.added, &[])?;
        self.lifted.iter().try_for_each(|entry| writeln!(f, "  no longer excluded: {entry}"))?;
        self.waived
            .iter()
            .try_for_each(|rule| writeln!(f, "  waived there: {}", text::plain(rule)))?;
        self.findings().iter().try_for_each(|line| writeln!(f, "{WARN}note:{WARN:#} {line}"))?;
        match &self.comment {
            Some(comment) => {
                writeln!(f, "CI passes it once a person comments on the pull request:\n  {comment}")
            }
            None if self.is_of_session => Ok(()),
            None => writeln!(f, "In CI, only a `[[waiver]]` in the base's config lifts that rule."),
        }
    }
}

impl Report for Disarmed {}

impl fmt::Display for Disarmed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.issue, self.kind) {
            (Some(issue), _) => write!(f, "{GOOD}Disarmed{GOOD:#} {issue}."),
            (None, DisarmedKind::Disarmed) => {
                write!(f, "{GOOD}Disarmed{GOOD:#} a fire whose record could not be read.")
            }
            (None, DisarmedKind::NotArmed) => write!(f, "No fire is armed here."),
        }
    }
}
