//! The engine's answers. A denial, `explain`, a report and the audit log all render the same
//! values.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{IssueId, RepoPath, text};
use crate::model::named_enum;

/// Findings that a reply spells out before it only counts the rest.
const FINDINGS_SHOWN: usize = 3;

named_enum! {
    /// In order of strictness, so that the strictest of several is their maximum.
    pub enum Verdict {
        /// Pre-approved: no prompt.
        Allow,
        /// No opinion: the host's own permissions apply.
        Pass,
        /// A person decides.
        Ask,
        Deny,
    }
}

impl Verdict {
    pub fn stops(self) -> bool {
        self >= Self::Ask
    }
}

named_enum! {
    /// Where a rule or setting comes from.
    #[derive(Default)]
    pub enum Layer {
        #[default]
        BuiltIn,
        User,
        Project,
        Fire,
    }
}

/// One rule's verdict on one effect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub verdict: Verdict,
    /// The id of the rule that decided.
    pub rule: String,
    pub layer: Layer,
    /// The path, branch or command part that was judged.
    pub subject: String,
    /// The subject, where it is a path in the repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// The line of the new content, for rules on added lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Why, and what to do next.
    pub message: String,
}

impl Finding {
    /// A built-in rule's finding on something that is no repository path.
    pub fn new(
        verdict: Verdict,
        rule: &str,
        subject: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        let rule = rule.to_owned();
        let subject = subject.into();
        let message = message.into();
        Self { verdict, rule, layer: Layer::BuiltIn, subject, path: None, line: None, message }
    }

    /// A built-in rule's finding on a repository path.
    pub fn on_path(
        verdict: Verdict,
        rule: &str,
        path: &RepoPath,
        message: impl Into<String>,
    ) -> Self {
        Self { path: Some(path.clone()), ..Self::new(verdict, rule, path.to_str(), message) }
    }

    pub fn from_layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// `rule:subject`, as in `scope-exceeded:src/app.ts`.
    pub fn heading(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}:{}{line}", text::plain(&self.rule), text::plain(&self.subject))
    }
}

/// One line, safe on a terminal.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} - {}", self.heading(), text::plain(&self.message))
    }
}

/// The answer to a tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    pub verdict: Verdict,
    /// Every effect's finding, in the call's order.
    pub findings: Vec<Finding>,
    /// What the agent should hear even though the call goes ahead, such as how to get a file back.
    pub notes: Vec<String>,
    /// The way on from a denial, said once after its findings.
    pub advice: Option<String>,
    /// It may run confined, where the host and the kernel allow.
    pub confinable: Option<Confinable>,
}

/// The fire under which a call may run confined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confinable {
    pub issue: IssueId,
    /// Its scope is an issue's, and does not grow with the conversation.
    pub is_for_issue: bool,
    pub root: PathBuf,
    pub state_dir: PathBuf,
}

impl Decision {
    /// The strictest finding decides. With none there is no opinion.
    pub fn of(findings: Vec<Finding>) -> Self {
        let verdict = findings.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Pass);
        Self { verdict, findings, notes: Vec::new(), advice: None, confinable: None }
    }

    /// The denial for a call that could not be judged.
    pub fn failure(cause: &anyhow::Error) -> Self {
        let cause = format!("{cause:#}").split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!("{cause} (`firegate doctor` checks the whole set-up)");
        Self::of(vec![Finding::new(
            Verdict::Deny,
            "failure",
            "this call cannot be judged",
            message,
        )])
    }

    /// The findings that carry the verdict.
    pub fn deciding(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.verdict == self.verdict)
    }

    /// The reason to give the agent, in a few lines.
    pub fn reason(&self) -> String {
        if !self.verdict.stops() {
            let rules: BTreeSet<_> = self.deciding().map(|finding| finding.rule.as_str()).collect();
            return format!("firegate: {} ({})", self.verdict, Vec::from_iter(rules).join(", "));
        }
        let mut deciding: Vec<_> = self.deciding().collect();
        deciding.dedup();
        let mut lines: Vec<_> =
            deciding.iter().take(FINDINGS_SHOWN).map(ToString::to_string).collect();
        if let (Some(last), more @ 1..) =
            (lines.last_mut(), deciding.len().saturating_sub(FINDINGS_SHOWN))
        {
            last.push_str(&format!(" ({more} more like this)"));
        }
        lines.extend(self.advice.clone());
        format!("firegate: {}", lines.join("\n"))
    }
}

/// The first of `items` with the strictest verdict.
pub fn strictest<T>(
    items: impl IntoIterator<Item = T>,
    verdict: impl Fn(&T) -> Verdict,
) -> Option<T> {
    items.into_iter().min_by_key(|item| std::cmp::Reverse(verdict(item)))
}
