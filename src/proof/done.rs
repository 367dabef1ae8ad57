//! `done`: ending a fire once all is proved.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::gaps::{Gap, GapKind};
use super::records::Criterion;
use super::steps::{log, unhalted};
use super::{Evidence, Proof, evidence, gaps};
use crate::check;
use crate::check::Basis;
use crate::diff::Target;
use crate::fire::{Workspace, lifecycle};
use crate::model::{IssueId, named_enum, text};
use crate::report::{BAD, GOOD, Report};
use crate::store::Ending;

/// The characters that a report shows of an entry that names no criterion.
const ENTRY_SHOWN: usize = 80;

/// Whether a fire is done, and if not, why not.
#[derive(Serialize, JsonSchema)]
pub struct Done {
    /// `done`, `scope-exceeded` if there is drift, else `not-done`.
    pub kind: DoneKind,
    pub issue: IssueId,
    pub missing: Vec<Gap>,
    /// The entries of the evidence that name no criterion.
    pub unmatched: Vec<String>,
    #[serde(flatten)]
    pub proof: Proof,
}

named_enum! {
    pub enum DoneKind { Done, ScopeExceeded, NotDone }
}

impl Done {
    pub fn lacks(&self, kind: GapKind) -> bool {
        self.missing.iter().any(|gap| gap.kind == kind)
    }

    /// Where the evidence file at `path` is itself drift, the repair is to move it, not to undo it.
    pub fn point_out_evidence(&mut self, path: &str) {
        let is_it =
            |gap: &&mut Gap| gap.kind == GapKind::Scope && gap.subject.as_deref() == Some(path);
        if let Some(gap) = self.missing.iter_mut().find(is_it) {
            let repair = "Keep evidence outside the work tree: move it to a temp dir, and run \
                          `firegate done` on that.";
            gap.message = format!("scope-exceeded:{} - {repair}", text::plain(path));
        }
    }
}

impl fmt::Display for Done {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.missing.is_empty() {
            return write!(f, "{GOOD}{} is done.{GOOD:#}\n{}", self.issue, self.proof);
        }
        writeln!(f, "{BAD}{} is not done.{BAD:#}", self.issue)?;
        self.findings().iter().try_for_each(|line| writeln!(f, "- {line}"))
    }
}

impl Report for Done {
    fn findings(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.missing.iter().map(|gap| gap.message.clone()).collect();
        if self.missing.iter().any(|gap| gap.kind == GapKind::Evidence && gap.subject.is_some()) {
            let shown = |entry: &String| text::plain(&text::clip(entry, ENTRY_SHOWN)).into_owned();
            lines.extend(
                self.unmatched
                    .iter()
                    .map(|entry| format!("This entry names no criterion: {}", shown(entry))),
            );
            lines.push(format!("Give `firegate done --evidence -` {EVIDENCE_FORM}."));
        }
        lines
    }
}

pub(super) const EVIDENCE_FORM: &str =
    "one line for each criterion, as `1. the test, command or link that shows it`";

/// Whether an argument is a link itself, and not the name of a file.
pub fn is_link(argument: &str) -> bool {
    evidence::link(argument).is_some_and(|link| argument.starts_with(&link))
}

/// With no `evidence`, what was last given for this tree still holds.
pub fn done(workspace: &Workspace, evidence: Option<&str>) -> anyhow::Result<Done> {
    let armed = unhalted(workspace)?;
    let changes = check::verify(&Basis::of(workspace), Target::WorkTree)?;
    let tree = workspace.repo()?.work_tree_id_with(&changes.status)?;
    let mut recorded = Evidence::load(workspace)?;
    let mut unmatched = Vec::new();
    if let Some(typed) = evidence {
        let criteria = gaps::criteria(workspace)?;
        let read = evidence::read(typed, &criteria)?;
        let criteria = criteria.into_iter().zip(read.shown).zip(1..);
        recorded.criteria = criteria
            .map(|((text, evidence), number)| Criterion { number, text, evidence })
            .collect();
        recorded.link = read.link.filter(|_| armed.read_only);
        unmatched = read.unmatched;
    } else if recorded.tree != Some(tree) {
        recorded.criteria.clear();
    }
    recorded.tree = Some(tree);
    recorded.has_passed = false;
    let mut proof = Proof::with(workspace, tree, &recorded)?;
    let mut missing = proof.gaps(armed, &changes);
    missing.extend(workspace.repo()?.edited_submodules()?.into_iter().map(|path| Gap {
        kind: GapKind::Changes,
        message: format!(
            "The submodule {path} holds uncommitted changes, which no commit here would have: \
             commit or undo them."
        ),
        subject: Some(path.to_str().into_owned()),
    }));
    if missing.is_empty() {
        recorded.has_passed = true;
        recorded.reopened = None;
        proof.is_done = true;
        proof.reopened = None;
    }
    workspace.fire_records().save(&recorded)?;
    if missing.is_empty() {
        lifecycle::end(workspace, Ending::Done)?;
    }
    let kind = match missing.first() {
        None => DoneKind::Done,
        Some(gap) if gap.kind == GapKind::Scope => DoneKind::ScopeExceeded,
        Some(_) => DoneKind::NotDone,
    };
    log(workspace, "done", kind);
    Ok(Done { kind, issue: armed.issue.clone(), missing, unmatched, proof })
}
