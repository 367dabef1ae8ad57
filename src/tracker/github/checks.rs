//! The checks on a pull request's head, folded into one state.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::GitHub;
use crate::http::TransientError;
use crate::model::Timestamp;
use crate::tracker::forge::{Check, Checks, CiState, PullRequest};

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
enum Node {
    CheckRun {
        name: String,
        status: String,
        conclusion: Option<String>,
        started_at: Option<Timestamp>,
        details_url: Option<String>,
        check_suite: Suite,
    },
    /// The older kind of check, which has a `state` and no `conclusion`.
    StatusContext {
        context: String,
        state: String,
        created_at: Timestamp,
        target_url: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    created_at: Timestamp,
    app: Value,
    workflow_run: Value,
}

/// Runs of one name are the same check only if this is the same too.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    app: Option<String>,
    workflow: Option<String>,
    event: Option<String>,
}

struct Run {
    check: Check,
    source: Source,
    suite_at: Timestamp,
    /// One that still waits for its start is the newest.
    recency: (bool, Timestamp),
}

impl From<Node> for Run {
    fn from(node: Node) -> Self {
        match node {
            Node::StatusContext { context, state, created_at, target_url } => Self {
                check: Check { name: context, result: state, url: target_url },
                source: Default::default(),
                suite_at: created_at,
                recency: (false, created_at),
            },
            Node::CheckRun {
                name,
                status,
                conclusion,
                started_at,
                details_url,
                check_suite: suite,
            } => {
                let is_over = status == "COMPLETED";
                let text = |value: &Value| value.as_str().map(str::to_owned);
                let source = Source {
                    app: text(&suite.app["slug"]),
                    workflow: text(&suite.workflow_run["workflow"]["id"]),
                    event: text(&suite.workflow_run["event"]),
                };
                Self {
                    check: Check {
                        name,
                        result: conclusion.filter(|_| is_over).unwrap_or(status),
                        url: details_url,
                    },
                    source,
                    suite_at: suite.created_at,
                    recency: (
                        !is_over && started_at.is_none(),
                        started_at.unwrap_or(suite.created_at),
                    ),
                }
            }
        }
    }
}

/// Keeps the latest run of each check.
fn fold(mut runs: Vec<Run>) -> Checks {
    runs.sort_by_key(|run| (run.recency, run.check.result != "CANCELLED"));
    let mut newest_suites = BTreeMap::new();
    for run in runs.iter().filter(|run| run.source.workflow.is_some()) {
        let newest = newest_suites.entry(&run.source.workflow).or_insert(run.suite_at);
        *newest = run.suite_at.max(*newest);
    }
    // A later run of the workflow cancels this one, whose jobs need not have the same names or
    // event.
    let is_superseded = |run: &&Run| {
        run.check.result == "CANCELLED"
            && newest_suites.get(&run.source.workflow).is_some_and(|at| *at > run.suite_at)
    };
    let latest: BTreeMap<_, _> = runs
        .iter()
        .filter(|run| !is_superseded(run))
        .map(|run| ((&run.check.name, &run.source), &run.check))
        .collect();
    let mut checks = Checks::default();
    latest.into_values().for_each(|check| checks.add(check.clone()));
    checks
}

impl GitHub {
    pub(super) fn checks_on(&self, commit: &str) -> anyhow::Result<Checks> {
        let pointer = "/repository/object/statusCheckRollup/contexts";
        let nodes: Vec<Node> = self.client.list("Checks", self.about("commit", commit), pointer)?;
        Ok(fold(nodes.into_iter().map(Run::from).collect()))
    }

    /// A required check that has not reported is pending.
    pub(super) fn checks_with_required(&self, pull: &PullRequest) -> anyhow::Result<Checks> {
        let mut checks = self.checks_on(&pull.head)?;
        if checks.state() == CiState::Green {
            let required = self.required_checks(pull.number)?.into_iter();
            checks.pending = required
                .filter(|name| !checks.passed.contains(name) && !checks.skipped.contains(name))
                .collect();
        }
        Ok(checks)
    }

    fn required_checks(&self, number: u64) -> anyhow::Result<BTreeSet<String>> {
        let variables = self.about("number", number);
        let base = "/repository/pullRequest/baseRef";
        let pointer = format!("{base}/refUpdateRule/requiredStatusCheckContexts");
        let protected: Option<Vec<String>> =
            if_visible(self.client.ask("Protection", &variables, &pointer))?;
        let rules: Vec<Value> =
            if_visible(self.client.list("Rules", variables, &format!("{base}/rules")))?;
        let ruled = rules
            .iter()
            .filter_map(|rule| rule["parameters"]["requiredStatusChecks"].as_array())
            .flatten();
        let ruled = ruled.filter_map(|check| check["context"].as_str().map(str::to_owned));
        Ok(ruled.chain(protected.into_iter().flatten()).collect())
    }
}

/// A weak token or an older server cannot read a branch's rules. GitHub still enforces them at the
/// merge.
fn if_visible<T: Default>(outcome: anyhow::Result<T>) -> anyhow::Result<T> {
    outcome
        .or_else(|error| if error.is::<TransientError>() { Err(error) } else { Ok(T::default()) })
}
