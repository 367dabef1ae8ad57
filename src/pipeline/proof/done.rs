//! `done` and `reopen`: ending a fire once all is proved, and taking that back.

use std::fmt;

use anyhow::bail;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::standing::{self, Criterion, Gap, GapKind};
use super::{Proof, evidence, fire_records, log, unhalted};
use crate::gate::Workspace;
use crate::gate::changes::{Target, verify};
use crate::git::Oid;
use crate::model::{IssueId, Refusal, text};
use crate::pipeline::fire;
use crate::report::{BAD, GOOD, Report};
use crate::store::{Ending, Record};

/// The characters that a report shows of an entry that names no criterion.
const ENTRY_SHOWN: usize = 80;

/// What the last `done` was given, and how it ended.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// The work tree that the evidence is about.
    pub(super) tree: Option<Oid>,
    pub(super) criteria: Vec<Criterion>,
    pub(super) link: Option<String>,
    pub(super) has_passed: bool,
    /// The reason given to `reopen`.
    pub(super) reopened: Option<String>,
}

impl Record for Evidence {
    const NAME: &'static str = "evidence";
}

impl Evidence {
    pub(super) fn load(workspace: &Workspace) -> anyhow::Result<Self> {
        Ok(fire_records(workspace).load()?.unwrap_or_default())
    }
}

/// Whether a fire is done, and if not, why not.
#[derive(Serialize, JsonSchema)]
pub struct Done {
    /// `done`, `scope-exceeded` if there is drift, else `not-done`.
    pub kind: &'static str,
    pub issue: IssueId,
    pub missing: Vec<Gap>,
    /// The entries of the evidence that name no criterion.
    pub unmatched: Vec<String>,
    #[serde(flatten)]
    pub proof: Proof,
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
            let repair = "Keep evidence outside the work tree: move it to a temp dir, and run `firegate done` on that.";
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
    let tree = workspace.repo()?.work_tree_id()?;
    let changes = verify(workspace, Target::WorkTree)?;
    let mut recorded = Evidence::load(workspace)?;
    let mut unmatched = Vec::new();
    if let Some(typed) = evidence {
        let criteria = standing::criteria(workspace)?;
        let read = evidence::read(typed, &criteria)?;
        let criteria = criteria.into_iter().zip(read.shown).zip(1..);
        recorded.criteria = criteria
            .map(|((text, evidence), number)| Criterion { number, text, evidence })
            .collect();
        (recorded.link, unmatched) = (read.link.filter(|_| armed.read_only), read.unmatched);
    } else if recorded.tree != Some(tree) {
        recorded.criteria.clear();
    }
    (recorded.tree, recorded.has_passed) = (Some(tree), false);
    let mut proof = Proof::with(workspace, tree, &recorded)?;
    let missing = proof.gaps(armed, &changes);
    if missing.is_empty() {
        (recorded.has_passed, recorded.reopened) = (true, None);
        (proof.is_done, proof.reopened) = (true, None);
    }
    fire_records(workspace).save(&recorded)?;
    if missing.is_empty() {
        fire::end(workspace, Ending::Done)?;
    }
    let kind = match missing.first() {
        None => "done",
        Some(gap) if gap.kind == GapKind::Scope => "scope-exceeded",
        Some(_) => "not-done",
    };
    log(workspace, "done", kind);
    Ok(Done { kind, issue: armed.issue.clone(), missing, unmatched, proof })
}

/// A fire that is under way again.
#[derive(Serialize, JsonSchema)]
pub struct Reopened {
    /// `reopened`.
    pub kind: &'static str,
    pub issue: IssueId,
    pub reason: String,
}

impl fmt::Display for Reopened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is open again: {}", self.issue, text::plain(&self.reason))
    }
}

impl Report for Reopened {}

/// The evidence goes too, since it is what has been found wanting.
pub fn reopen(workspace: &Workspace, reason: &str) -> anyhow::Result<Reopened> {
    let (armed, reason) = (workspace.armed(None)?, reason.trim().to_owned());
    let issue = armed.issue.clone();
    match armed.ended {
        _ if reason.is_empty() => {
            return Err(Refusal::usage("--reason is empty: say what is still to do"));
        }
        None => bail!(
            "{issue} is not done, so there is nothing to take back: `firegate context` shows what is open"
        ),
        Some(Ending::Merged) => {
            bail!("{issue} is merged: start a new fire for what is still to do")
        }
        Some(Ending::Done | Ending::CiGreen) => {}
    }
    fire::reopen(workspace)?;
    fire_records(workspace)
        .save(&Evidence { reopened: Some(reason.clone()), ..Evidence::default() })?;
    log(workspace, "reopen", "reopened");
    Ok(Reopened { kind: "reopened", issue, reason })
}
