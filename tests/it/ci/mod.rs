//! `diff-verify` as a pull-request check, its formats, and the recipes that run it.

mod commits;
mod formats;
mod recipes;
mod scopes;
mod services;
mod widenings;

use serde_json::{Value, json};

use crate::support::{BRANCH, DESCRIPTION, Ran, Sandbox};

const IN_SCOPE: &str = "echo '// twice' >> src/loans/renew.ts";
const DRIFT: &str = "echo '// more' >> src/fines/rate.ts";
const SECRET: &str = "echo key > server.pem";
const LABEL: &str = "automation:no-scope";

/// Pull request 5, with the variables and the checkout of its job in `~/runner`.
struct Pull {
    sandbox: Sandbox,
    event: Value,
    variables: String,
}

/// `main` holds LIB-7, and LIB-8, whose scope is all of `src/`.
fn project() -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate/issues/LIB-7.md", DESCRIPTION);
    sandbox.write(".firegate/issues/LIB-8.md", "## Scope\n- src/\n");
    land(&sandbox, "printf '[ci]\\nexempt_authors = [\"dependabot[bot]\"]\\n' > .firegate.toml");
    sandbox
}

/// Pushes what `change` does to `main`.
fn land(sandbox: &Sandbox, change: &str) {
    sandbox.sh(&format!(
        "git switch -q main\n{change}\ngit add -A; git commit -qm Land; git push -q origin main"
    ));
}

fn commit_of(sandbox: &Sandbox, revision: &str) -> String {
    sandbox.sh(&format!("git rev-parse {revision}")).stdout.trim().to_owned()
}

impl Pull {
    fn of(change: &str) -> Self {
        Self::open(project(), change)
    }

    /// On [`BRANCH`], as `actions/checkout` leaves it with `fetch-depth: 2`.
    fn open(sandbox: Sandbox, change: &str) -> Self {
        let base = commit_of(&sandbox, "main");
        sandbox.sh(&format!(
            "git switch -qc {BRANCH}\n{change}\ngit add -A; git commit -qm Work --allow-empty"
        ));
        let event = json!({
            "repository": {"default_branch": "main"},
            "pull_request": {
                "number": 5, "title": "Renew loans", "body": null, "labels": [],
                "user": {"login": "agent"},
                "created_at": "2099-01-01T00:00:00Z", "head": {"ref": BRANCH},
                "base": {"ref": "main", "sha": base},
            },
        });
        let mut pull = Self { sandbox, event, variables: String::new() };
        pull.synchronize();
        pull
    }

    /// Pushes the branch, makes the trial merge again and starts a new job. `base.sha` lags.
    fn synchronize(&mut self) {
        self.sandbox.sh(&format!(
            "git switch -q --detach main; git merge -q --no-ff -m Merge {BRANCH}
             git push -qf origin HEAD:refs/pull/5/merge {BRANCH}"
        ));
        self.set("/head/sha", commit_of(&self.sandbox, BRANCH));
        self.variables = format!(
            "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=pull_request \
             GITHUB_EVENT_PATH=$HOME/event.json GITHUB_REPOSITORY=acme/library \
             GITHUB_BASE_REF=main GITHUB_SHA={}",
            commit_of(&self.sandbox, "HEAD")
        );
        self.check_out("", "refs/pull/5/merge");
    }

    fn check_out(&self, depth: &str, reference: &str) {
        self.sandbox.sh(&format!(
            r#"rm -rf ~/runner
               git init -q ~/runner
               cd ~/runner
               git remote add origin "file://$ORIGIN"
               git fetch -q --no-tags {depth} --refmap= origin \
                 +{reference}:refs/remotes/pull/5/merge
               git checkout -q --detach refs/remotes/pull/5/merge"#
        ));
    }

    /// Sets a field of the event's pull request, such as `/head/ref`.
    fn set(&mut self, path: &str, value: impl Into<Value>) -> &mut Self {
        *path
            .split('/')
            .skip(1)
            .fold(&mut self.event["pull_request"], |parent, key| &mut parent[key]) = value.into();
        self
    }

    fn run(&self, script: &str) -> Ran {
        self.sandbox.write("../event.json", self.event.to_string());
        self.sandbox.run(&format!("cd ~/runner; export {}\n{script}", self.variables))
    }

    fn verify(&self) -> Ran {
        self.run("firegate diff-verify")
    }
}
