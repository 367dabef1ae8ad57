//! GitLab as a forge: merge requests and their pipelines.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{GitLab, User};
use crate::http::{Request, encode};
use crate::tracker::forge::{Account, Check, Checks, Forge, PullRequest, PullState, Remark};
use crate::tracker::service::Time;

/// The lowest role that may push.
const DEVELOPER: u64 = 30;

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    title: String,
    description: Option<String>,
    state: String,
    web_url: String,
    #[serde(default)]
    draft: bool,
    source_branch: String,
    /// Null while GitLab is still preparing the request.
    sha: Option<String>,
    labels: Vec<String>,
    created_at: Time,
    author: Option<User>,
    merge_user: Option<User>,
    #[serde(default)]
    has_conflicts: bool,
    head_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Pipeline {
    id: u64,
    /// For a fork's merge request it may be the fork.
    project_id: u64,
    sha: String,
    r#ref: String,
    status: String,
    web_url: String,
}

#[derive(Deserialize)]
struct Job {
    name: String,
    status: String,
    allow_failure: bool,
    web_url: Option<String>,
}

impl From<MergeRequest> for PullRequest {
    fn from(request: MergeRequest) -> Self {
        let state = match request.state.as_str() {
            "merged" => PullState::Merged,
            "closed" => PullState::Closed,
            _ => PullState::Open,
        };
        Self {
            number: request.iid,
            title: request.title,
            body: request.description.unwrap_or_default(),
            url: request.web_url,
            state,
            is_draft: request.draft,
            branch: request.source_branch,
            head: request.sha.unwrap_or_default(),
            head_repository: None,
            labels: request.labels,
            opened_at: request.created_at.0,
            author: request.author.map(Account::from),
            // Before the merge it is whoever set auto-merge.
            merged_by: request.merge_user.filter(|_| state == PullState::Merged).map(Account::from),
            is_conflicting: request.has_conflicts,
        }
    }
}

/// The pipeline's own status decides, since it also counts what the lists of jobs leave out: a
/// broken config, and the statuses of outside services. The jobs supply the names.
fn fold(pipeline: Pipeline, jobs: Vec<Job>) -> Checks {
    let mut checks = Checks::default();
    let is_over = matches!(&*pipeline.status, "success" | "failed" | "canceled" | "skipped");
    for job in jobs {
        let is_done = matches!(&*job.status, "success" | "failed" | "canceled");
        let is_excused = job.allow_failure || pipeline.status == "success";
        if (is_over && !is_done) || (is_excused && is_done && job.status != "success") {
            checks.skipped.push(job.name);
        } else {
            checks.add(Check { name: job.name, result: job.status, url: job.web_url });
        }
    }
    let mut whole = Checks::default();
    let name = format!("pipeline {}", pipeline.id);
    let check = Check { name, result: pipeline.status, url: Some(pipeline.web_url) };
    whole.add(check.clone());
    if whole.state() != checks.state() {
        checks.add(check);
    }
    checks
}

impl GitLab {
    fn merge_request(&self, number: u64) -> anyhow::Result<MergeRequest> {
        self.get(self.url(&format!("/merge_requests/{number}")))
    }

    /// After a push, a merge request shows its last pipeline until the next one exists. One on a
    /// merged result runs on a commit of GitLab's own, which has the head as a parent.
    fn is_for(&self, pipeline: &Pipeline, head: &str) -> anyhow::Result<bool> {
        if pipeline.sha == head || !pipeline.r#ref.starts_with("refs/merge-requests/") {
            return Ok(pipeline.sha == head);
        }
        // A merge train may squash or rebase, and a push takes the request off the train.
        if pipeline.r#ref.ends_with("/train") {
            return Ok(true);
        }
        let rest = format!("/repository/commits/{}", encode(&pipeline.sha));
        let commit: Value = self.get(self.url_in(&pipeline.project_id.to_string(), &rest))?;
        Ok(commit["parent_ids"].as_array().is_some_and(|parents| parents.contains(&head.into())))
    }
}

impl Forge for GitLab {
    fn repository(&self) -> &str {
        &self.project
    }

    fn pull_request(&self, number: u64) -> anyhow::Result<PullRequest> {
        self.merge_request(number).map(PullRequest::from)
    }

    fn open_pull_requests(&self) -> anyhow::Result<Vec<PullRequest>> {
        let request = Request::get(self.url("/merge_requests")).query("state", "opened");
        Ok(self.list::<MergeRequest>(request)?.into_iter().map(PullRequest::from).collect())
    }

    fn own_id(&self) -> anyhow::Result<String> {
        Ok(self.myself()?.id.clone())
    }

    fn checks(&self, pull: &PullRequest) -> anyhow::Result<Checks> {
        let pipeline = match self.merge_request(pull.number)?.head_pipeline {
            Some(pipeline) if self.is_for(&pipeline, &pull.head)? => pipeline,
            _ => return Ok(Checks::default()),
        };
        let mut jobs = Vec::new();
        // A bridge is a job that starts another pipeline.
        for kind in ["jobs", "bridges"] {
            let rest = format!("/pipelines/{}/{kind}", pipeline.id);
            let url = self.url_in(&pipeline.project_id.to_string(), &rest);
            jobs.extend(self.list::<Job>(Request::get(url))?);
        }
        Ok(fold(pipeline, jobs))
    }

    /// Nobody below a maintainer can edit another's note, so edits change nothing here.
    fn remarks(&self, number: u64) -> anyhow::Result<Vec<Remark>> {
        let notes = self.notes(&self.url(&format!("/merge_requests/{number}")))?;
        Ok(notes.into_iter().map(|it| Remark { author: it.author.into(), body: it.body }).collect())
    }

    fn is_writer(&self, account: &Account) -> anyhow::Result<bool> {
        if self.access_level(account)? < DEVELOPER {
            return Ok(false);
        }
        let user: Value = self.get(format!("{}/api/v4/users/{}", self.root, account.id))?;
        Ok(user["bot"] != true)
    }

    fn check_access(&self) -> anyhow::Result<String> {
        for list in ["/merge_requests?per_page=1", "/pipelines?per_page=1"] {
            self.get::<IgnoredAny>(self.url(list))?;
        }
        self.description()
    }
}
