//! The report as GitHub's workflow commands, which show beside the pull request's diff.

use super::{DiffReport, Offence};
use crate::model::text;
use crate::report::inert;

impl DiffReport {
    /// One command for each finding and note and one for the advice, then the outcome.
    pub fn annotations(&self) -> String {
        let (level, title) =
            if self.is_judged() { ("notice", "firegate") } else { ("error", "firegate: no-scope") };
        let notes = self.notes.iter().map(|note| command(level, &[("title", title)], note));
        let outcome = [Some(format!("{}: {}", self.kind, self.outcome())), self.provenance()];
        let outcome = outcome.into_iter().flatten().map(|line| inert::lines(&line) + "\n");
        let remarks =
            Some(self.remarks().collect::<Vec<_>>().join("\n")).filter(|it| !it.is_empty());
        let remarks = remarks.map(|words| command("notice", &[("title", "firegate")], &words));
        self.findings
            .iter()
            .map(Offence::annotation)
            .chain(remarks)
            .chain(notes)
            .chain(outcome)
            .collect()
    }
}

impl Offence {
    fn annotation(&self) -> String {
        let title = format!("firegate: {}", self.finding.rule);
        let line = self.shown_at().to_string();
        match &self.finding.path {
            Some(path) => command(
                "error",
                &[("file", &path.to_str()), ("line", &line), ("title", &title)],
                &self.to_string(),
            ),
            None => command("error", &[("title", &title)], &self.to_string()),
        }
    }
}

/// The annotation for a check that could not be made.
pub fn failure_annotation(error: &anyhow::Error) -> String {
    command("error", &[("title", "firegate")], &format!("{error:#}"))
}

fn command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let escape = |text: &str| {
        text::plain(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
            .into_owned()
    };
    let property = |(key, value): &(&str, &str)| {
        format!("{key}={}", escape(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties = properties.iter().map(property).collect::<Vec<_>>().join(",");
    // The runner prints the message with its line breaks, so its lines are made inert before they
    // are joined.
    format!("::{level} {}::{}\n", inert::lines(&properties), escape(&inert::lines(message)))
}
