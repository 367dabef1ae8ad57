//! `review`: a verdict on one exact tree, by someone other than the executor.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reopen;
use super::steps::log;
use crate::check;
use crate::check::Basis;
use crate::diff::Target;
use crate::fire::Workspace;
use crate::git::Oid;
use crate::model::{Cause, IssueId, Refusal, Timestamp, named_enum, text};
use crate::report::Report;
use crate::store::{Ending, Record};

/// Names that stand for the executor, whoever that is.
const SELF_NAMES: [&str; 3] = ["executor", "self", "me"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReviewVerdict {
    Pass,
    Revise,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    pub verdict: ReviewVerdict,
    /// As typed. Nothing authenticates it.
    pub reviewer: String,
    pub note: Option<String>,
    /// The work tree that was reviewed.
    pub tree: Oid,
    pub at: Timestamp,
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb =
            if self.verdict == ReviewVerdict::Pass { "passed" } else { "asked for changes to" };
        write!(f, "{} {verb} tree {}", text::plain(&self.reviewer), self.tree.short())?;
        self.note.as_ref().map_or(Ok(()), |note| write!(f, ": {}", text::plain(note)))
    }
}

/// A fire's reviews, the oldest first.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reviews {
    reviews: Vec<Review>,
}

impl Record for Reviews {
    const NAME: &'static str = "reviews";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReviewState {
    None,
    Passed,
    /// Changes were asked for, and the tree is the same.
    Revise,
    /// The last review is of another tree.
    Stale,
}

/// Where the review of one tree stands.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ReviewStanding {
    pub required: bool,
    pub state: ReviewState,
    /// The latest review of this tree, else of any.
    pub last: Option<Review>,
}

impl ReviewStanding {
    pub(super) fn of(workspace: &Workspace, tree: Oid) -> anyhow::Result<Self> {
        let Reviews { reviews } = workspace.fire_records().load()?.unwrap_or_default();
        let last = reviews.iter().rfind(|review| review.tree == tree).or(reviews.last()).cloned();
        let state = match &last {
            None => ReviewState::None,
            Some(review) if review.tree != tree => ReviewState::Stale,
            Some(review) if review.verdict == ReviewVerdict::Pass => ReviewState::Passed,
            Some(_) => ReviewState::Revise,
        };
        Ok(Self { required: workspace.policy().settings.proof.require_review, state, last })
    }

    /// What is lacking and how to get it, if anything is. A request for changes holds even where no
    /// review is required.
    pub(super) fn gap(&self) -> Option<String> {
        let needed =
            "Someone other than the executor runs `firegate review --pass --reviewer NAME`.";
        match (self.state, &self.last) {
            (ReviewState::Revise, Some(last)) => {
                Some(format!("{last}. Change the work; then it can be reviewed again."))
            }
            (ReviewState::Stale, Some(last)) if self.required => {
                Some(format!("The tree has changed since the last review ({last}). {needed}"))
            }
            (ReviewState::None, _) if self.required => {
                Some(format!("This tree has no review. {needed}"))
            }
            _ => None,
        }
    }
}

/// A review that was recorded.
#[derive(Serialize, JsonSchema)]
pub struct Reviewed {
    pub kind: ReviewedKind,
    pub issue: IssueId,
    #[serde(flatten)]
    pub review: Review,
}

named_enum! {
    pub enum ReviewedKind { Reviewed }
}

impl fmt::Display for Reviewed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.issue, self.review)
    }
}

impl Report for Reviewed {}

pub fn review(
    workspace: &Workspace,
    verdict: ReviewVerdict,
    reviewer: &str,
    note: Option<String>,
) -> anyhow::Result<Reviewed> {
    let fire = workspace.armed(None)?;
    let reviewer = reviewer.trim();
    if reviewer.is_empty() {
        return Err(Refusal::usage("--reviewer is empty: give the reviewer's name"));
    }
    let tree = workspace.repo()?.work_tree_id()?;
    let _held = workspace.store.lock("reviews")?;
    if verdict == ReviewVerdict::Pass {
        refuse_executor(workspace, reviewer)?;
        let standing = ReviewStanding::of(workspace, tree)?;
        if let Some(gap) = standing.gap().filter(|_| standing.state == ReviewState::Revise) {
            return Err(Refusal::error(Cause::TreeUnchanged, gap));
        }
    }
    let review =
        Review { verdict, reviewer: reviewer.to_owned(), note, tree, at: Timestamp::now() };
    let mut all: Reviews = workspace.fire_records().load()?.unwrap_or_default();
    all.reviews.push(review.clone());
    workspace.fire_records().save(&all)?;
    log(workspace, "review", if verdict == ReviewVerdict::Pass { "pass" } else { "revise" });
    if verdict == ReviewVerdict::Revise && fire.ended == Some(Ending::Done) {
        reopen::reopen(workspace, &review.to_string())?;
    }
    Ok(Reviewed { kind: ReviewedKind::Reviewed, issue: fire.issue.clone(), review })
}

/// The executor is whoever commits in this work tree, and whoever wrote the fire's commits.
fn refuse_executor(workspace: &Workspace, reviewer: &str) -> anyhow::Result<()> {
    let work = check::verify(&Basis::of(workspace), Target::Head)?;
    let executors = workspace.repo()?.authors(work.head, work.merge_base)?;
    let typed: Vec<_> = reviewer
        .split(['<', '>'])
        .map(|part| part.trim().trim_start_matches('@').to_lowercase())
        .collect();
    let mut names =
        executors.iter().map(String::as_str).chain(SELF_NAMES).filter(|name| !name.is_empty());
    if names.any(|name| typed.contains(&name.to_lowercase())) {
        let message = format!(
            "{reviewer:?} is the executor, under whose name this work is committed: someone else \
             reviews it"
        );
        return Err(Refusal::error(Cause::SelfReview, message));
    }
    Ok(())
}
