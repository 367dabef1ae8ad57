//! The gates of a pull request: its checks, and a person's merge.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

use super::poll::Round;
use super::{Run, Schedule};
use crate::fire::{WaitsFor, lifecycle};
use crate::model::{Cause, IssueId, Refusal, named_enum};
use crate::store::Ending;
use crate::tracker::{self, Checks, CiState, Forge, PullRequest, PullState};
use crate::webhook::EventKind;

/// After a push the quick checks report before the others exist, so a result is looked at twice.
const SECOND_LOOK: Duration = Duration::from_secs(10);
/// A commit with no check by then will get none.
const FIRST_CHECK_WITHIN: Duration = Duration::from_secs(300);

named_enum! {
    pub enum Outcome {
        Green,
        Red,
        /// It conflicts with its base, so no check starts.
        Conflict,
        Merged,
    }
}

/// Where a pull request came to rest.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Settled {
    pub kind: Outcome,
    pub issue: IssueId,
    pub pr_number: u64,
    pub pr_url: String,
    /// The commit that was checked.
    pub head: String,
    #[serde(flatten)]
    pub checks: Checks,
    pub merged_by: Option<String>,
    /// The fire armed here has ended with this.
    pub fire_ended: bool,
}

impl Run<'_> {
    pub fn poll_ci(&self, number: u64, schedule: &Schedule) -> anyhow::Result<Settled> {
        let forge = self.forge()?;
        let start = Instant::now();
        let round = || -> Round<Settled> {
            let pull = self.live_pull(&*forge, number)?;
            if pull.state == PullState::Merged {
                return self.settle(Outcome::Merged, pull, Checks::default()).map(Break);
            }
            if self.has_pushed_past(&pull)? {
                return Ok(Continue(format!("#{number} to show the last push")));
            }
            let checks = forge.checks(&pull)?;
            let outcome = match checks.state() {
                CiState::Green => Outcome::Green,
                CiState::Red => Outcome::Red,
                CiState::None if forge.has_conflicts(&pull)? => Outcome::Conflict,
                CiState::None if start.elapsed() > FIRST_CHECK_WITHIN => {
                    let message = format!(
                        "no check has reported on #{number}: a person looks at its CI set-up"
                    );
                    return Err(Refusal::error(Cause::NoChecks, message));
                }
                CiState::None => return Ok(Continue(format!("a first check on #{number}"))),
                CiState::Running => return Ok(Continue(describe_pending(&checks))),
            };
            self.sleep(schedule.interval.min(SECOND_LOOK))?;
            let again = self.live_pull(&*forge, number)?;
            if again.head != pull.head || forge.checks(&again)? != checks {
                return Ok(Continue(format!("the checks on #{number} to settle")));
            }
            self.settle(outcome, again, checks).map(Break)
        };
        self.poll(WaitsFor::Ci, schedule, round)
    }

    pub fn merge_gate(&self, number: u64, schedule: &Schedule) -> anyhow::Result<Settled> {
        let forge = self.forge()?;
        self.poll(WaitsFor::Merge, schedule, || match self.live_pull(&*forge, number)? {
            pull if pull.state == PullState::Merged => {
                self.settle(Outcome::Merged, pull, Checks::default()).map(Break)
            }
            pull => {
                let event = self.event(EventKind::Waiting, &format!("merge #{number}"));
                self.workspace.raise(event.at(&pull.url).once());
                Ok(Continue(format!("a person to merge {}", pull.url)))
            }
        })
    }

    fn forge(&self) -> anyhow::Result<Box<dyn Forge>> {
        self.stop_if_halted_here()?;
        tracker::open_forge(&self.workspace.layout, self.workspace.policy())
    }

    /// The pull request, unless work is halted or it was closed unmerged.
    fn live_pull(&self, forge: &dyn Forge, number: u64) -> anyhow::Result<PullRequest> {
        self.labels_unless_halted()?;
        let pull = forge.pull_request(number)?;
        if pull.state == PullState::Closed {
            return Err(Refusal::error(
                Cause::Closed,
                format!("{} was closed without a merge: stop, and ask why", pull.url),
            ));
        }
        Ok(pull)
    }

    /// Whether `rev` holds the pull request's head and more.
    fn is_past(&self, rev: &str, pull: &PullRequest) -> anyhow::Result<bool> {
        let repo = self.workspace.repo()?;
        match (repo.complete(&pull.head)?, repo.resolve(rev)?) {
            (Some(head), Some(tip)) if head != tip => repo.is_ancestor(head, tip),
            _ => Ok(false),
        }
    }

    fn has_pushed_past(&self, pull: &PullRequest) -> anyhow::Result<bool> {
        self.is_past(&format!("refs/remotes/origin/{}", pull.branch), pull)
    }

    /// Only the fire's own pull request ends it, and a green one only if it holds all of the fire's
    /// commits.
    fn settle(&self, kind: Outcome, pull: PullRequest, checks: Checks) -> anyhow::Result<Settled> {
        let workspace = self.workspace;
        let fire = workspace.fire.as_ref().filter(|fire| fire.issue == self.issue);
        let branch = fire.and_then(|fire| fire.branch.clone()).or(workspace.layout.branch()?);
        let is_the_fires = fire.is_some() && branch.as_ref() == Some(&pull.branch);
        let ending = match kind {
            Outcome::Merged => Some(Ending::Merged),
            Outcome::Green if !self.is_past(&format!("refs/heads/{}", pull.branch), &pull)? => {
                Some(Ending::CiGreen)
            }
            _ => None,
        };
        // Before the fire ends, which would tell the same with no link.
        let red = |what: String| {
            self.event(EventKind::Red, &format!("#{} at {:.8} {what}", pull.number, pull.head))
        };
        let event = match kind {
            Outcome::Red => Some(red(format!("failed {}", failed_names(&checks)))),
            Outcome::Conflict => Some(red("conflicts with its base".into())),
            _ => ending.map(|ending| lifecycle::done_event(&self.issue, ending)),
        };
        if let Some(event) = event {
            workspace.raise(event.at(&pull.url).once());
        }
        let ending = ending.filter(|_| is_the_fires);
        if let Some(ending) = ending {
            lifecycle::end(workspace, ending)?;
        }
        if is_the_fires || self.is_named_by(&pull) {
            let is_merged = kind == Outcome::Merged;
            lifecycle::settle_pull_request(
                &workspace.store,
                &self.issue,
                pull.number,
                &pull.branch,
                is_merged,
            )?;
        }
        Ok(Settled {
            kind,
            issue: self.issue.clone(),
            pr_number: pull.number,
            merged_by: pull.merged_by.map(|account| account.name),
            pr_url: pull.url,
            head: pull.head,
            checks,
            fire_ended: ending.is_some(),
        })
    }
}

fn failed_names(checks: &Checks) -> String {
    checks.failed.iter().map(|check| check.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn describe_pending(checks: &Checks) -> String {
    let pending = checks.pending.join(", ");
    match checks.failed.is_empty() {
        true => pending,
        false => format!("{pending} (failed so far: {})", failed_names(checks)),
    }
}
