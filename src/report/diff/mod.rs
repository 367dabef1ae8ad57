//! The report of `diff-verify`.

mod advice;
mod annotations;
mod code_quality;
mod markdown;
mod sarif;
mod text;

use std::collections::{HashMap, HashSet};
use std::path::Path;

pub use annotations::failure_annotation;
pub use code_quality::failure_code_quality;
use schemars::JsonSchema;
use serde::Serialize;

use super::Report;
use crate::check::pull_request::{PullCheck, Widening};
use crate::check::{CheckedScope, Judged, Outcome, Verified};
use crate::diff::Undo;
use crate::engine::{IN_SCOPE, SCOPE_EXCEEDED};
use crate::git::Oid;
use crate::model::text::{counted, plain, quoted};
use crate::model::{ChangeKind, Finding, IssueId, RepoPath, Verdict, named_enum};
use crate::store::ScopeSource;

/// The verdicts on a diff.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DiffReport {
    pub kind: Kind,
    pub issue: Option<IssueId>,
    /// Where the scope was read.
    pub source: Option<ScopeSource>,
    /// The branch that the work will land on.
    pub base: Option<String>,
    pub merge_base: Option<Oid>,
    pub head: Option<Oid>,
    /// Present in a CI job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<PullCheck>,
    /// Every changed path.
    pub checked: Vec<RepoPath>,
    /// The paths that are allowed because they travel with the scope.
    pub collateral: Vec<Collateral>,
    /// The paths that are not allowed.
    pub offending: Vec<RepoPath>,
    /// Why.
    pub findings: Vec<Offence>,
    /// What to do about them.
    pub advice: Vec<advice::Advice>,
    /// What else the reader must know: why there is no scope, or what could not be searched.
    pub notes: Vec<String>,
}

/// A path that travels with the scope.
#[derive(Serialize, JsonSchema)]
pub struct Collateral {
    pub path: RepoPath,
    /// The id of the mapping that allows it.
    pub rule: String,
}

/// A denial, with the ways out of it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Offence {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeKind>,
    /// The commit that brought a secret in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Oid>,
    /// The line that would put the path in the issue's scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add_to_issue: Option<String>,
    /// The bash command that takes the change back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
    /// Where to show a finding that has no line of its own.
    #[serde(skip)]
    anchor: Option<usize>,
    /// What `undo` is made from, so that the advice can join several into one command.
    #[serde(skip)]
    way_back: Option<Undo>,
}

impl DiffReport {
    /// `root` is the work tree, unless the reader is in that very directory.
    pub fn new(outcome: Outcome, mut pull_request: Option<PullCheck>, root: Option<&Path>) -> Self {
        let (held, mut verified, widen, mut notes) = match outcome {
            Outcome::Judged { scope, verified, widen } => (scope, *verified, widen, Vec::new()),
            Outcome::NoScope(why) => (None, Verified::default(), None, vec![why]),
        };
        notes.extend(pull_request.iter_mut().flat_map(|pull| pull.notes.drain(..)));
        notes.append(&mut verified.notes);
        let kind = match held {
            _ if !verified.is_clean() => Kind::ScopeExceeded,
            Some(_) => Kind::Ok,
            None => Kind::NoScope,
        };
        let mut checked = Vec::new();
        let mut collateral = Vec::new();
        let mut offending = Vec::new();
        let mut findings = Vec::new();
        for file in verified.files {
            if file.finding.verdict.stops() {
                checked.push(file.path.clone());
                offending.push(file.path.clone());
                findings.push(Offence::on_file(file, held.as_deref(), root));
                continue;
            }
            if file.finding.verdict == Verdict::Allow && file.finding.rule != IN_SCOPE {
                collateral.push(Collateral { path: file.path.clone(), rule: file.finding.rule });
            }
            checked.push(file.path);
        }
        findings.extend(verified.budget.into_iter().map(Offence::bare));
        let (issue, source) = held.map_or((None, None), |held| (held.issue, Some(held.source)));
        let base = Some(verified.base).filter(|name| !name.is_empty());
        let merge_base = verified.merge_base;
        let head = verified.head;
        Self {
            advice: advice::advise(&findings, pull_request.as_ref(), widen, root),
            kind,
            issue,
            source,
            base,
            merge_base,
            head,
            pull_request,
            checked,
            collateral,
            offending,
            findings,
            notes,
        }
    }

    /// Shows findings on whole files at these lines.
    pub fn anchored(mut self, lines: &HashMap<RepoPath, usize>) -> Self {
        for offence in &mut self.findings {
            offence.anchor =
                offence.finding.path.as_ref().and_then(|path| lines.get(path)).copied();
        }
        self
    }

    /// False where the lack of a scope stopped the check.
    fn is_judged(&self) -> bool {
        self.base.is_some()
    }

    fn widenings(&self) -> &[Widening] {
        self.pull_request.as_ref().map_or(&[], |pull| &pull.widenings)
    }

    /// The widenings and the advice, for the formats that have only findings and notes.
    fn remarks(&self) -> impl Iterator<Item = String> {
        let widenings = self.widenings().iter().map(|it| format!("Widened by {}", it.in_words()));
        widenings.chain(self.advice.iter().map(advice::Advice::in_words))
    }

    fn in_scope(&self) -> Vec<&RepoPath> {
        let elsewhere: HashSet<_> =
            self.collateral.iter().map(|file| &file.path).chain(&self.offending).collect();
        self.checked
            .iter()
            .filter(|path| self.source.is_some() && !elsewhere.contains(path))
            .collect()
    }

    /// The line that follows the kind's name.
    fn outcome(&self) -> String {
        let Some(base) = &self.base else { return "nothing was checked".into() };
        let changed =
            format!("{} changed since {}", counted(self.checked.len(), "file"), plain(base));
        match self.kind {
            Kind::Ok => format!("{changed}, all allowed"),
            Kind::NoScope => format!("{changed}, checked for secrets alone"),
            Kind::ScopeExceeded => {
                format!("{changed}, with {}", counted(self.findings.len(), "finding"))
            }
        }
    }

    /// The line that says where the scope was read.
    fn provenance(&self) -> Option<String> {
        let issue = self.issue.as_ref().map(|issue| format!(" of {issue}")).unwrap_or_default();
        self.source.as_ref().map(|source| format!("Scope{issue}: {}", plain(&source.name)))
    }
}

impl Offence {
    fn bare(finding: Finding) -> Self {
        Self {
            finding,
            change: None,
            commit: None,
            add_to_issue: None,
            undo: None,
            anchor: None,
            way_back: None,
        }
    }

    fn shown_at(&self) -> usize {
        self.finding.line.or(self.anchor).unwrap_or(1)
    }

    fn on_file(file: Judged, held: Option<&CheckedScope>, root: Option<&Path>) -> Self {
        let is_unlisted = file.finding.rule == SCOPE_EXCEEDED
            && held.is_some_and(|held| held.could_list(&file.path));
        Self {
            change: Some(file.kind),
            commit: file.commit,
            add_to_issue: is_unlisted.then(|| scope_line(&file.path)).flatten(),
            undo: file.undo.as_ref().map(|undo| undo.command(&[&file.path], root)),
            way_back: file.undo,
            finding: file.finding,
            anchor: None,
        }
    }
}

/// `None` for a name that no entry can spell without also granting others.
fn scope_line(path: &RepoPath) -> Option<String> {
    let name = crate::model::Pattern::literal(path).ok()?;
    let name = name.as_str();
    let is_plain = path.to_string().as_bytes() == path.as_bytes() && !name.contains('`');
    // A bare name may be read as a file of that name in some directory.
    is_plain.then(|| format!("- `{}{name}`", if name.contains('/') { "" } else { "./" }))
}

impl Report for DiffReport {
    fn findings(&self) -> Vec<String> {
        let label = if self.is_judged() { "" } else { "no-scope: " };
        let notes = self.notes.iter().map(|note| format!("{label}{}", quoted(note)));
        let findings = self.by_message().into_iter().flat_map(|(offences, _)| {
            let others = offences[1..].iter().map(|offence| offence.heading());
            [offences[0].to_string()].into_iter().chain(others).collect::<Vec<_>>()
        });
        findings.chain(self.remarks()).chain(notes).collect()
    }
}

named_enum! {
    pub enum Kind {
        Ok,
        /// The scope or the ceiling was exceeded.
        ScopeExceeded,
        /// There is no scope. With exit code 0, secrets alone were checked.
        NoScope,
    }
}
