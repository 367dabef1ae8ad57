//! What every forge offers: pull requests, their checks and their comments. firegate only reads.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Timestamp;

pub trait Forge {
    /// As `owner/name`.
    fn repository(&self) -> &str;

    fn pull_request(&self, number: u64) -> anyhow::Result<PullRequest>;

    /// All of them, since searches lag and match loosely.
    fn open_pull_requests(&self) -> anyhow::Result<Vec<PullRequest>>;

    /// The account that the token acts as, by [`Account::id`].
    fn own_id(&self) -> anyhow::Result<String>;

    /// The checks on the very commit that `pull` had as its head when it was read.
    fn checks(&self, pull: &PullRequest) -> anyhow::Result<Checks>;

    /// Whether `pull` conflicts with its base.
    fn has_conflicts(&self, pull: &PullRequest) -> anyhow::Result<bool> {
        Ok(pull.is_conflicting)
    }

    /// The comments on a pull request, less those whose words may not be their author's.
    fn remarks(&self, number: u64) -> anyhow::Result<Vec<Remark>>;

    /// Whether `account` is a person who may push to the repository.
    fn is_writer(&self, account: &Account) -> anyhow::Result<bool>;

    /// Tries each kind of request that the pipeline makes, and says which forge this is.
    fn check_access(&self) -> anyhow::Result<String>;
}

#[derive(Debug, Clone)]
pub struct PullRequest {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub url: String,
    pub state: PullState,
    pub is_draft: bool,
    pub branch: String,
    /// The head commit. Bitbucket gives only its first digits.
    pub head: String,
    /// The repository that holds the branch, where the forge needs that to find its checks.
    pub head_repository: Option<String>,
    pub labels: Vec<String>,
    pub opened_at: Timestamp,
    pub author: Option<Account>,
    pub merged_by: Option<Account>,
    /// What the forge said unasked. See [`Forge::has_conflicts`].
    pub(super) is_conflicting: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PullState {
    Open,
    Merged,
    /// Closed without a merge.
    Closed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Account {
    /// How the API and a job's variables name it.
    pub id: String,
    /// How a config names it. No other account can have the same.
    pub login: String,
    /// What to show a reader.
    pub name: String,
    /// As far as its name or type tells.
    pub is_bot: bool,
}

impl Account {
    /// One that goes by the same word everywhere.
    pub fn called(login: String, is_bot: bool) -> Self {
        Self { id: login.clone(), name: login.clone(), login, is_bot }
    }

    pub fn is_among(&self, logins: &[String]) -> bool {
        logins.iter().any(|login| login.trim_start_matches('@').eq_ignore_ascii_case(&self.login))
    }
}

/// A comment on a pull request.
pub struct Remark {
    pub author: Account,
    pub body: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CiState {
    /// No check has reported.
    None,
    Running,
    Red,
    Green,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    /// The forge's word for it, such as `TIMED_OUT`.
    pub result: String,
    pub url: Option<String>,
}

/// The latest run of each check.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Checks {
    pub failed: Vec<Check>,
    /// Those that are running, and required ones that have not reported.
    pub pending: Vec<String>,
    pub passed: Vec<String>,
    /// Those that did not run, or whose failure is allowed.
    pub skipped: Vec<String>,
}

impl Checks {
    /// Files a check under its result. One that no forge is known to give counts as pending.
    pub(super) fn add(&mut self, check: Check) {
        match check.result.to_uppercase().as_str() {
            "SUCCESS" | "SUCCESSFUL" | "NEUTRAL" => self.passed.push(check.name),
            "SKIPPED" => self.skipped.push(check.name),
            "FAILURE" | "FAILED" | "ERROR" | "TIMED_OUT" | "ACTION_REQUIRED" | "CANCELLED"
            | "CANCELED" | "STOPPED" | "STARTUP_FAILURE" | "STALE" => self.failed.push(check),
            _ => self.pending.push(check.name),
        }
    }

    pub fn state(&self) -> CiState {
        if !self.pending.is_empty() {
            CiState::Running
        } else if !self.failed.is_empty() {
            CiState::Red
        } else if self.passed.is_empty() && self.skipped.is_empty() {
            CiState::None
        } else {
            CiState::Green
        }
    }
}
