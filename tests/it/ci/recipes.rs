//! The Action, the GitLab and Bitbucket jobs and the pre-commit hooks, run from their own files.

use std::env;
use std::process::Command;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{DRIFT, IN_SCOPE, Pull, SECRET, land};
use crate::packaging::Release;
use crate::pipeline::checks;
use crate::pipeline::fake::{Fake, Service, TOKEN};
use crate::support::{BINARY, BRANCH, Ran, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn yaml(file: &str) -> Value {
    let convert =
        "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)";
    Ran::of(Command::new("python3").args(["-c", convert, &format!("{ROOT}/{file}")]), b"")
        .exits(0)
        .json()
}

fn quote(text: &str) -> String {
    shlex::try_quote(text).unwrap().into_owned()
}

impl Pull {
    /// Runs the Action's scripts as the runner would, with a cache that always misses. `given` has
    /// the inputs, and the `ref` that the workflow names.
    fn run_action(&self, given: Value) -> Ran {
        let action = yaml("action.yml");
        let input = |name: &str| {
            given[name].as_str().or(action["inputs"][name]["default"].as_str()).unwrap().to_owned()
        };
        let value_of = |found: &Captures| match &found[1] {
            "github.action_path" => ROOT.to_owned(),
            "github.action_repository" => "acme/firegate".into(),
            "github.action_ref" => given["ref"].as_str().unwrap_or("main").into(),
            "inputs.token" => given["token"].as_str().unwrap_or_default().into(),
            "github.event.pull_request.head.sha || github.sha" => {
                let head = self
                    .event
                    .pointer("/pull_request/head/sha")
                    .or(self.event.pointer("/merge_group/head_sha"));
                head.unwrap().as_str().unwrap().to_owned()
            }
            other => input(other.strip_prefix("inputs.").unwrap()),
        };
        let expression = Regex::new(r"\$\{\{ (.*?) \}\}").unwrap();
        let fill =
            |text: &Value| quote(&expression.replace_all(text.as_str().unwrap_or("."), value_of));
        let home = |name: &str, dir: &str| {
            env::var(name).unwrap_or_else(|_| format!("{}/{dir}", env::var("HOME").unwrap()))
        };
        let mut script = format!(
            "rm -rf $TMPDIR/firegate; : > ~/output
             export RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP=$TMPDIR \
             GITHUB_OUTPUT=~/output GITHUB_STEP_SUMMARY=~/summary \
             CARGO_TARGET_DIR={} CARGO_HOME={} RUSTUP_HOME={} CARGO_NET_OFFLINE=true\n",
            quote(&format!("{ROOT}/target")),
            quote(&home("CARGO_HOME", ".cargo")),
            quote(&home("RUSTUP_HOME", ".rustup")),
        );
        for step in action["runs"]["steps"].as_array().unwrap() {
            let Some(run) = step["run"].as_str() else { continue };
            assert!(!run.contains("${{"), "an expression would be pasted into a script: {run}");
            let condition = match step["if"].as_str().unwrap().split(" && ").next().unwrap() {
                "inputs.binary == ''" => input("binary").is_empty().to_string(),
                "inputs.check != 'false'" => (input("check") != "false").to_string(),
                "steps.source.outputs.key != ''" => "grep -q ^key= ~/output".into(),
                other => panic!("{other}"),
            };
            let variables = step["env"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, text)| format!("{name}={} ", fill(text)));
            let dir = fill(&step["working-directory"]);
            let variables = variables.collect::<String>();
            script += &format!(
                "if {condition}; then
                   (cd {dir}; {variables}bash --noprofile --norc -eo pipefail -c {})
                 fi\n",
                quote(run)
            );
        }
        self.run(&script)
    }
}

#[test]
#[ignore = "needs PyYAML: run .ci/steps/recipes"]
fn the_action_checks_a_default_checkout() {
    let mut pull = Pull::of(&format!(
        "{SECRET}; git add -A; git commit -qm Key; git rm -q server.pem; {DRIFT}"
    ));
    land(&pull.sandbox, "echo more >> docs/fines.md");
    pull.synchronize();
    let check = |pull: &Pull, reference: &str| {
        pull.check_out("--depth 1", reference);
        let ran = pull.run_action(json!({"binary": BINARY})).exits(6).never_says("docs/fines.md");
        ran.says("::error file=src/fines/rate.ts,line=2").says("::error file=server.pem");
    };
    check(&pull, "refs/pull/5/merge");
    check(&pull, BRANCH);
    assert!(pull.sandbox.read("../summary").contains("Offending (2)"));
    pull.run_action(json!({"binary": BINARY, "issue": "$(touch ran)"}))
        .exits(2)
        .complains("$(touch ran)");

    let variables = pull.variables.clone();
    pull.variables += " GITHUB_EVENT_NAME=pull_request_target GITHUB_SHA=$(git rev-parse HEAD)";
    check(&pull, "main");
    pull.variables = variables + " GITHUB_REPOSITORY=";
    check(pull.in_queue("LIB-7: renew (#5)"), "refs/pull/5/merge");
}

#[test]
#[ignore = "needs PyYAML, and builds firegate: run .ci/steps/recipes"]
fn the_action_builds_its_own_source() {
    let mut pull = Pull::of(IN_SCOPE);
    pull.check_out("--depth 1", "refs/pull/5/merge");
    pull.set("/head/ref", "tidy")
        .run_action(json!({"optional": "true"}))
        .exits(0)
        .says("checked for secrets alone");
    assert!(
        Regex::new("^key=firegate-Linux-X64-[0-9a-f]{64}\n$")
            .unwrap()
            .is_match(&pull.sandbox.read("../output"))
    );
}

#[test]
#[ignore = "needs PyYAML and npm, and builds firegate: run .ci/steps/recipes"]
fn the_action_fetches_its_release_where_there_is_one() {
    let release = Release::new();
    let mut pull = Pull::of(DRIFT);
    pull.variables += &format!(" GITHUB_SERVER_URL={}", release.url);
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    pull.run_action(json!({"ref": tag})).exits(6).says("::error file=src/fines/rate.ts");
    assert_eq!(pull.sandbox.read("../output"), "", "nothing is built");

    pull.run_action(json!({"ref": "v0", "check": "false"})).exits(0).complains("cannot download");
    pull.sandbox.sh("$TMPDIR/firegate/bin/firegate --version");

    release.tamper();
    pull.run_action(json!({"ref": tag})).exits(1).complains("does not match its checksum");
}

#[test]
#[ignore = "needs PyYAML: run .ci/steps/recipes"]
fn the_action_fetches_commits_with_its_token_and_only_from_its_own_server() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    let mut pull = Pull::of(IN_SCOPE);
    pull.check_out("--depth 1", "refs/pull/5/merge");
    pull.run(&format!("git remote set-url origin {url}/acme/library")).exits(0);
    let mut logins_sent = |github: &str, before: &str| {
        pull.variables += &format!(" GITHUB_SERVER_URL={github}");
        pull.run(before).exits(0);
        std::thread::scope(|threads| {
            let sent = threads.spawn(|| {
                let request = server.recv().unwrap();
                let headers = request.headers().iter().filter(|it| it.field.equiv("Authorization"));
                headers.map(|header| header.value.to_string()).collect::<Vec<_>>()
            });
            // The server answers every request with an error.
            pull.run_action(json!({"binary": BINARY, "token": "t0ken"})).exits(128);
            sent.join().unwrap()
        })
    };
    assert_eq!(logins_sent("https://github.example", ""), [""; 0]);
    let login = ["Basic eC1hY2Nlc3MtdG9rZW46dDBrZW4="];
    assert_eq!(logins_sent(&url, ""), login);
    let persisted = format!("git config http.{url}/.extraheader 'Authorization: Basic left'");
    assert_eq!(logins_sent(&url, &persisted), login);
}

#[test]
#[ignore = "needs PyYAML: run .ci/steps/recipes"]
fn the_gitlab_job_applies_the_target_branchs_newest_policy() {
    let mut pull = Pull::of(IN_SCOPE);
    let lines: Vec<String> =
        serde_json::from_value(yaml("hooks/ci/gitlab.yml")["firegate"]["script"].take()).unwrap();
    pull.check_out("", BRANCH);
    pull.on_gitlab("CI_PROJECT_ID=1 CI_MERGE_REQUEST_PROJECT_ID=1").run(&lines.join("\n")).exits(0);
    land(
        &pull.sandbox,
        "printf \"[[rule]]\\nid = 'frozen'\\npaths = ['src']\\nmessage = 'No.'\\n\" > \
         .firegate.toml",
    );
    pull.run(&lines.join("\n")).exits(6).complains("frozen:src/loans/renew.ts");
    let report = pull.sandbox.read("../runner/gl-code-quality-report.json");
    assert!(report.contains(r#""check_name":"firegate/frozen""#), "{report}");

    pull.on_gitlab("CI_PROJECT_ID=2 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=only-upstream");
    pull.run(&format!("CI_MERGE_REQUEST_PROJECT_ID=1\n{}", lines.join("\n"))).exits(0);
}

#[test]
#[ignore = "needs PyYAML: run .ci/steps/recipes"]
fn the_bitbucket_step_trusts_the_default_branchs_config() {
    let services = Fake::of(Service::Jira);
    services.world().pulls.push(checks::pull(5, BRANCH, false));
    let config = format!("kind = 'jira'\napi_url = '{}/jira'", services.url);
    let step = &yaml("hooks/ci/bitbucket.yml")["pipelines"]["pull-requests"]["**"][0]["step"];
    let lines: Vec<String> = serde_json::from_value(step["script"].clone()).unwrap();
    // The first line installs firegate.
    let script = format!("export JIRA_API_TOKEN={TOKEN}\n{}", lines[1..].join("\n"));
    let mut pull = Pull::with_tracker(&config, DRIFT);
    pull.served_by_bitbucket(&services).run(&script).exits(6).says("src/fines/rate.ts");
}

#[test]
#[ignore = "needs prek and pre-commit: run .ci/steps/recipes"]
fn the_hooks_run_under_prek_and_pre_commit() {
    for manager in ["prek", "pre-commit"] {
        let sandbox = Sandbox::on_main();
        sandbox.sh(&format!(
            r#"git init -q ~/hooks
               cd ~/hooks
               cp -R {root}/.pre-commit-hooks.yaml {root}/hooks .
               git add -A
               git commit -qm Hooks
               git tag v1"#,
            root = quote(ROOT)
        ));
        let hooks = "[{id: firegate}, {id: firegate-commit-msg}, {id: firegate-pre-push}]";
        sandbox.write(
            ".pre-commit-config.yaml",
            sandbox.fill(&format!("repos: [{{repo: {{home}}/hooks, rev: v1, hooks: {hooks}}}]\n")),
        );
        land(&sandbox, "");
        sandbox.sh(&format!(
            "git switch -qc {BRANCH}; {manager} install -t pre-commit -t commit-msg -t pre-push"
        ));
        sandbox.arm();
        sandbox
            .sh(&format!(
                "{IN_SCOPE}
                 git commit -qam Renew
                 git push -q origin HEAD
                 git log -1"
            ))
            .says("Refs: LIB-7");
        sandbox.run("git push -q origin HEAD:main").exits(1).says("protected");
        sandbox
            .run(&format!("{DRIFT}; git commit -qam Drift"))
            .exits(1)
            .complains("scope-exceeded:src/fines/rate.ts");
        sandbox
            .run("SKIP=firegate git commit -qam Drift; git push -q origin HEAD")
            .exits(1)
            .says("scope-exceeded:src/fines/rate.ts");
    }
}
