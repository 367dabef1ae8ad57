//! Which commits a job compares, and which calls are not the job's.

use serde_json::json;

use super::{DRIFT, IN_SCOPE, LABEL, Pull, SECRET, commit_of, land};
use crate::support::{BRANCH, Sandbox};

const OTHERS_WORK: &str = "echo more >> docs/fines.md";

impl Pull {
    /// Turns the job into a GitLab pipeline on what is checked out.
    pub(super) fn on_gitlab(&mut self, more: &str) -> &mut Self {
        self.variables = format!(
            "GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_SHA=$(git rev-parse HEAD) \
             CI_MERGE_REQUEST_IID=5 CI_MERGE_REQUEST_SOURCE_BRANCH_NAME={BRANCH} \
             CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_TARGET_BRANCH_SHA= \
             CI_MERGE_REQUEST_DIFF_BASE_SHA={} {more}",
            self.event["pull_request"]["base"]["sha"]
        );
        self
    }

    /// Queues the trial merge.
    pub(super) fn in_queue(&mut self, message: &str) -> &mut Self {
        let base = commit_of(&self.sandbox, "HEAD^");
        let head = commit_of(&self.sandbox, "HEAD");
        self.variables += " GITHUB_EVENT_NAME=merge_group GITHUB_BASE_REF=";
        self.event = json!({"merge_group": {
            "base_sha": base, "base_ref": "refs/heads/main", "head_sha": head,
            "head_commit": {"message": message},
            "head_ref": format!("refs/heads/gh-readonly-queue/main/pr-5-{base}"),
        }});
        self
    }
}

#[test]
fn a_lagging_base_blames_nothing_on_the_pull_request() {
    let mut pull = Pull::of(IN_SCOPE);
    land(&pull.sandbox, OTHERS_WORK);
    pull.synchronize();
    assert_eq!(pull.verify().exits(0).json()["checked"], json!(["src/loans/renew.ts"]));

    pull.sandbox.sh(&format!("git switch -q {BRANCH}; git merge -q --no-edit main"));
    pull.synchronize();
    pull.check_out("", BRANCH);
    let report = pull.run("git fetch -q origin; firegate diff-verify").exits(0).json();
    assert_eq!(report["checked"], json!(["src/loans/renew.ts"]));
}

#[test]
fn an_authors_own_merge_commit_is_not_taken_for_the_trial_merge() {
    let mut pull = Pull::of(&format!(
        "{DRIFT}
         git commit -qam Drift
         git switch -qc side
         {IN_SCOPE}
         git commit -qam Work
         git switch -q -"
    ));
    pull.sandbox.sh(&format!("git switch -q {BRANCH}; git merge -q --no-ff --no-edit side"));
    pull.synchronize();
    pull.check_out("", BRANCH);
    pull.run("GITHUB_SHA=$(git rev-parse HEAD) firegate diff-verify")
        .exits(6)
        .complains("src/fines/rate.ts");
}

#[test]
fn a_branch_named_like_the_base_commit_is_not_the_base() {
    let pull = Pull::of(DRIFT);
    let decoys = "base=$(git rev-parse HEAD^)
        git update-ref refs/remotes/origin/$base HEAD^2
        git update-ref refs/heads/$base HEAD";
    pull.run(&format!("{decoys}; firegate diff-verify")).exits(6);
}

#[test]
fn missing_commits_are_an_error_whose_fetch_mends_it() {
    let mut pull = Pull::of(DRIFT);
    for (event, reference) in
        [("pull_request", "refs/pull/5/merge"), ("pull_request_target", "main")]
    {
        pull.check_out("--depth 1", reference);
        pull.variables += &format!(" GITHUB_EVENT_NAME={event} GITHUB_SHA=$(git rev-parse HEAD)");
        pull.run("firegate diff-verify --optional").exits(1);
        let said = pull.verify().exits(1).complains("fetch-depth: 0").stderr;
        pull.run(&format!("{}; firegate diff-verify", said.split('`').nth(1).unwrap())).exits(6);
    }
}

#[test]
fn a_secret_in_an_earlier_commit_is_found_or_the_clone_is_too_shallow_to_pass() {
    let pull = Pull::of(&format!(
        "{SECRET}; git add -A; git commit -qm Key; git rm -q server.pem; {IN_SCOPE}"
    ));
    pull.check_out("--depth 2", "refs/pull/5/merge");
    pull.verify().exits(1).complains("git fetch --unshallow origin");
    pull.check_out("", "refs/pull/5/merge");
    pull.verify().exits(6).complains("server.pem");
}

#[test]
fn a_broken_event_file_is_an_error() {
    let mut pull = Pull::of(IN_SCOPE);
    pull.event = json!({});
    pull.verify().exits(1).complains("GITHUB_EVENT_PATH");
    pull.run("firegate diff-verify --base HEAD^ --from-description ~/issue.md").exits(0);
}

#[test]
fn a_merge_queue_entry_is_judged_apart_from_those_ahead() {
    let mut pull = Pull::of(DRIFT);
    land(&pull.sandbox, OTHERS_WORK);
    pull.synchronize();
    // With no remote on GitHub, nothing is asked of it.
    pull.variables += " GITHUB_REPOSITORY=";
    let report = pull
        .in_queue(&format!("Merge pull request #5 from acme/{BRANCH}\n\nLIB-8"))
        .verify()
        .exits(6)
        .json();
    assert_eq!(report["checked"], json!(["src/fines/rate.ts"]));
    pull.in_queue("LIB-8: fines (#5)").verify().exits(0);
    pull.in_queue(&format!("{LABEL} (#5)")).verify().exits(3).complains("author are not known");
}

#[test]
fn gitlab_pipelines_of_each_kind_compare_the_merge_requests_own_change() {
    let mut pull = Pull::of(DRIFT);
    let old_main = commit_of(&pull.sandbox, "main");
    let source = commit_of(&pull.sandbox, BRANCH);
    land(&pull.sandbox, OTHERS_WORK);
    pull.synchronize();
    let merged = format!("CI_MERGE_REQUEST_TARGET_BRANCH_SHA={}", commit_of(&pull.sandbox, "main"));
    let train = format!(
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA={old_main} CI_MERGE_REQUEST_SOURCE_BRANCH_SHA={source}"
    );
    for (variables, reference) in
        [(&*merged, "refs/pull/5/merge"), (&train, "refs/pull/5/merge"), ("", BRANCH)]
    {
        pull.check_out("--depth 20", reference);
        assert_eq!(
            pull.on_gitlab(variables).verify().exits(6).json()["checked"],
            json!(["src/fines/rate.ts"])
        );
    }
    pull.on_gitlab(&format!("CI_MERGE_REQUEST_LABELS=bug,{LABEL}")).verify().exits(0);
    pull.on_gitlab("GITLAB_USER_LOGIN='dependabot[bot]'").verify().exits(6);
    let closing =
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=tidy CI_MERGE_REQUEST_DESCRIPTION='Closes LIB-8'";
    pull.on_gitlab(closing).verify().exits(0);
    pull.on_gitlab(&format!("{closing} CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED=true"))
        .verify()
        .exits(3);
}

#[test]
fn a_forks_own_main_is_not_the_base() {
    let mut pull = Pull::of(DRIFT);
    pull.check_out("", BRANCH);
    pull.on_gitlab("CI_PROJECT_ID=2 CI_MERGE_REQUEST_PROJECT_ID=1");
    pull.run("git update-ref refs/remotes/origin/main HEAD; firegate diff-verify").exits(6);
}

#[test]
fn flags_win_and_the_job_fills_in_the_rest() {
    let mut pull = Pull::of(DRIFT);
    pull.set("/labels", json!([{"name": LABEL}]));
    pull.run("firegate diff-verify LIB-7").exits(6);
    pull.run("firegate diff-verify --from-description ~/issue.md").exits(6);
    pull.run("firegate diff-verify LIB-7 --head HEAD^").exits(0);
    pull.check_out("", "refs/pull/5/merge");
    pull.run("firegate diff-verify LIB-7 --base HEAD^2").exits(0);
}

#[test]
fn a_jobs_variables_leave_local_calls_alone() {
    let pull = Pull::of(IN_SCOPE);
    let other = Sandbox::empty();
    other.sh("git init -q
         git commit -qm One --allow-empty
         git switch -qc work
         touch a
         git add a
         git commit -qm Two");
    let elsewhere = |script: &str| pull.run(&format!("cd {}; {script}", other.repo.display()));
    elsewhere("firegate diff-verify --base main --from-description ~/issue.md")
        .exits(6)
        .never_says("pullRequest");
    elsewhere("firegate diff-verify --optional").exits(0);
    elsewhere("firegate scope-arm OWN-1 --path a; firegate diff-verify")
        .exits(0)
        .never_says("pullRequest");

    let armed =
        format!("cd ~/library; git switch -q {BRANCH}; firegate scope-arm OWN-1 --path docs/");
    pull.run(&format!("{armed}; firegate diff-verify OWN-1")).exits(6).complains("scope of OWN-1");
    pull.run("cd ~/library; firegate diff-verify").exits(0).says("pullRequest");
    pull.run("cd ~/library; git commit -qm More --allow-empty; firegate diff-verify")
        .exits(6)
        .complains("scope of OWN-1");
    pull.run("cd ~/library; firegate diff-verify --worktree").exits(6).complains("scope of OWN-1");
}
