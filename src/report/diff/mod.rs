//! The report of `diff-verify`.

mod text;

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Report;
use crate::engine::{IN_SCOPE, SCOPE_EXCEEDED};
use crate::gate::changes::check::{Held, Outcome};
use crate::gate::changes::{Judged, Verified};
use crate::git::Oid;
use crate::model::{ChangeKind, Finding, IssueId, RepoPath, Verdict};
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
    /// Every changed path.
    pub checked: Vec<RepoPath>,
    /// The paths that are allowed because they travel with the scope.
    pub collateral: Vec<Collateral>,
    /// The paths that are not allowed.
    pub offending: Vec<RepoPath>,
    /// Why, and what to do.
    pub findings: Vec<Offence>,
    /// What else the reader must know: why there is no scope, or what could not be searched.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Ok,
    /// The scope or the ceiling was exceeded.
    ScopeExceeded,
    /// There is no scope. With exit code 0, secrets alone were checked.
    NoScope,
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
}

impl DiffReport {
    /// `root` is the work tree, unless the reader is in that very directory.
    pub fn new(outcome: Outcome, root: Option<&Path>) -> Self {
        let (held, verified, mut notes) = match outcome {
            Outcome::Scoped(held, verified) => (Some(held), verified, Vec::new()),
            Outcome::SecretsOnly(verified) => (None, verified, Vec::new()),
            Outcome::NoScope(why) => (None, Verified::default(), vec![why]),
        };
        if verified.is_history_cut {
            notes.push(
                "this shallow clone lacks some of the new commits, so they were not searched for secrets: \
                 run `git fetch --unshallow`"
                    .into(),
            );
        }
        let kind = match held {
            _ if !verified.is_clean() => Kind::ScopeExceeded,
            Some(_) => Kind::Ok,
            None => Kind::NoScope,
        };
        let (mut checked, mut collateral, mut offending, mut findings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for file in verified.files {
            if file.finding.verdict.stops() {
                checked.push(file.path.clone());
                offending.push(file.path.clone());
                findings.push(Offence::on_file(file, held.as_ref(), root));
                continue;
            }
            if file.finding.verdict == Verdict::Allow && file.finding.rule != IN_SCOPE {
                collateral.push(Collateral { path: file.path.clone(), rule: file.finding.rule });
            }
            checked.push(file.path);
        }
        findings.extend(verified.budget.into_iter().map(Offence::bare));
        let (issue, source) = held.map_or((None, None), |held| (held.issue, Some(held.source)));
        let (base, merge_base, head) =
            (Some(verified.base).filter(|name| !name.is_empty()), verified.merge_base, verified.head);
        Self { kind, issue, source, base, merge_base, head, checked, collateral, offending, findings, notes }
    }
}

impl Offence {
    fn bare(finding: Finding) -> Self {
        Self { finding, change: None, commit: None, add_to_issue: None, undo: None }
    }

    fn on_file(file: Judged, held: Option<&Held>, root: Option<&Path>) -> Self {
        let is_unlisted = file.finding.rule == SCOPE_EXCEEDED && held.is_some_and(|held| held.could_list(&file.path));
        Self {
            change: Some(file.kind),
            commit: file.commit,
            add_to_issue: is_unlisted.then(|| scope_line(&file.path)).flatten(),
            undo: file.undo.map(|undo| undo.command(&[&file.path], root)),
            finding: file.finding,
        }
    }
}

/// `None` for a name that no entry can spell without also granting others.
fn scope_line(path: &RepoPath) -> Option<String> {
    let name = path.to_string();
    let is_plain = name.as_bytes() == path.as_bytes() && !name.contains(['`', '*', '?', '{', '\\']);
    // A bare name may be read as a file of that name in some directory.
    is_plain.then(|| format!("- `{}{name}`", if name.contains('/') { "" } else { "./" }))
}

impl Report for DiffReport {
    fn findings(&self) -> Vec<String> {
        let label = if self.base.is_none() { "no-scope: " } else { "" };
        let notes = self.notes.iter().map(|note| format!("{label}{}", text::quoted(note)));
        self.findings.iter().map(ToString::to_string).chain(notes).collect()
    }
}
