//! The report as GitLab's Code Quality artifact, which a merge request shows beside its diff.

use serde_json::{Value, json};

use super::DiffReport;
use crate::config::PROJECT_FILE;
use crate::model::text::{self, quoted};
use crate::report::inert;

impl DiffReport {
    /// One entry for each finding, then one for each piece of advice and each note.
    pub fn code_quality(&self) -> String {
        let findings = self.findings.iter().map(|offence| {
            let path = offence.finding.path.as_ref().map(|path| path.to_str());
            let place = (path.as_deref().unwrap_or(PROJECT_FILE), offence.shown_at());
            let rule = &offence.finding.rule;
            entry(rule, "blocker", &offence.to_string(), place, &offence.finding.heading())
        });
        let (name, severity) =
            if self.is_judged() { ("note", "info") } else { ("no-scope", "blocker") };
        let notes = self.remarks().chain(self.notes.iter().map(|note| quoted(note)));
        let notes = notes.map(|note| entry(name, severity, &note, (PROJECT_FILE, 1), &note));
        inert::json(&Value::from_iter(findings.chain(notes)).to_string()) + "\n"
    }
}

/// The artifact for a check that could not be made. An empty one would read as a clean result.
pub fn failure_code_quality(error: &anyhow::Error) -> String {
    let message = quoted(&format!("{error:#}"));
    let entry = entry("error", "blocker", &message, (PROJECT_FILE, 1), &message);
    inert::json(&json!([entry]).to_string()) + "\n"
}

/// GitLab needs a place for every entry, and shows those with the same `identity` as one.
fn entry(rule: &str, severity: &str, words: &str, place: (&str, usize), identity: &str) -> Value {
    json!({
        "check_name": format!("firegate/{rule}"),
        "description": words,
        "severity": severity,
        "fingerprint": text::digest(identity),
        "location": {"path": place.0, "lines": {"begin": place.1}},
    })
}
