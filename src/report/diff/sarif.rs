//! The report as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{DiffReport, Offence};
use crate::config::PROJECT_FILE;
use crate::model::text;
use crate::model::text::quoted;
use crate::report::inert;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub refuses a run with more.
const MAX_RESULTS: usize = 25_000;
const NOT_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl DiffReport {
    pub fn sarif(&self) -> String {
        let shown = &self.findings[..self.findings.len().min(MAX_RESULTS)];
        let rules: BTreeSet<_> =
            shown.iter().map(|offence| offence.finding.rule.as_str()).collect();
        let rules: Vec<_> = rules
            .into_iter()
            .map(|id| json!({"id": id, "shortDescription": message(id)}))
            .collect();
        let cut = (shown.len() < self.findings.len())
            .then(|| format!("only the first {MAX_RESULTS} findings are listed"));
        let level = if self.is_judged() { "note" } else { "error" };
        let notes = self.remarks().chain(self.notes.iter().chain(&cut).map(|note| quoted(note)));
        let notes = notes.map(|note| json!({"level": level, "message": message(&note)}));
        let run = json!({
            "tool": {
                "driver": {"name": "firegate", "version": env!("CARGO_PKG_VERSION"), "rules": rules}
            },
            "invocations": [{
                "executionSuccessful": self.is_judged(),
                "toolExecutionNotifications": notes.collect::<Vec<_>>(),
            }],
            "results": shown.iter().map(Offence::result).collect::<Vec<_>>(),
            "properties": {"kind": self.kind, "issue": self.issue, "source": self.source},
        });
        inert::json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}).to_string())
            + "\n"
    }
}

impl Offence {
    fn result(&self) -> Value {
        let finding = &self.finding;
        // Code scanning needs a place for every result, so one on the whole change points at the
        // policy.
        let path = finding.path.as_ref().map_or(PROJECT_FILE.as_bytes(), |path| path.as_bytes());
        json!({
            "ruleId": finding.rule,
            "level": "error",
            "message": message(&self.to_string()),
            "locations": [{"physicalLocation": {
                "artifactLocation": {
                    "uri": percent_encode(path, NOT_IN_URI).to_string(), "uriBaseId": "%SRCROOT%"
                },
                "region": {"startLine": self.shown_at()},
            }}],
            "partialFingerprints": {
                "ruleAndPath/v1": text::digest([finding.rule.as_bytes(), b":", path].concat())
            },
        })
    }
}

/// Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder.
fn message(text: &str) -> Value {
    let escapes = [('\\', "\\\\"), ('[', "\\["), (']', "\\]"), ('{', "{{"), ('}', "}}")];
    json!({
        "text": escapes.iter().fold(
            text.to_owned(), |text, (mark, escape)| text.replace(*mark, escape)
        )
    })
}
