//! A widening on its way from `scope-widen` to a green check.

use serde_json::{Value, json};

use super::{DRIFT, Pull, SECRET, land, project};
use crate::pipeline::checks;
use crate::pipeline::fake::{FORGES, Fake, Fault, Service, TOKEN, gitlab};
use crate::support::{BRANCH, Ran, Sandbox};

const WIDEN: &str = "firegate scope-widen --path src/fines/ --reason 'Fines change too'";
const ALLOW: &str = "firegate: allow `src/fines/`";

/// A pull request on `forge` whose commit was made under a fire, with the `commit-msg` hook.
struct Job {
    pull: Pull,
    fake: Fake,
    forge: Service,
}

impl Job {
    fn of(forge: Service, sandbox: Sandbox, work: &str) -> Self {
        sandbox.write(".git/hooks/commit-msg", "#!/bin/sh\nfiregate hook commit-msg \"$1\"\n");
        let work = format!("chmod +x .git/hooks/commit-msg; firegate scope-arm LIB-7\n{work}");
        let fake = Fake::of(Service::Linear);
        fake.world().pulls.push(checks::pull(5, BRANCH, true));
        fake.world().writers = vec!["dev", "owner", "renovate-bot"];
        fake.world().role = 50;
        let mut job = Self { pull: Pull::open(sandbox, &work), fake, forge };
        job.start();
        job
    }

    fn start(&mut self) {
        self.pull.check_out("", "refs/pull/5/merge");
        match self.forge {
            Service::GitLab => {
                self.pull.served_by_gitlab(&self.fake).variables +=
                    &format!(" GITLAB_TOKEN={TOKEN}")
            }
            Service::Bitbucket => _ = self.pull.served_by_bitbucket(&self.fake),
            _ => _ = self.pull.served_by(&self.fake),
        }
    }

    fn push(&mut self, work: &str) {
        self.pull.sandbox.sh(&format!(
            "git switch -q {BRANCH}\n{work}\ngit add -A
             git commit -qm More"
        ));
        self.pull.synchronize();
        self.start();
    }

    /// The check, with these as the only comments.
    fn after(&self, comments: &[(&str, &str)]) -> Ran {
        self.fake.world().remarks.clear();
        comments.iter().for_each(|(login, body)| _ = self.fake.world().remark(login, body));
        self.pull.verify().never_says("scope-widen")
    }
}

/// The comment that a failed check asks for first.
fn wanted(ran: Ran) -> String {
    let lines: Vec<String> =
        serde_json::from_value(ran.exits(6).json()["advice"][0]["lines"].take()).unwrap();
    lines.join("\n")
}

#[test]
fn one_comment_passes_a_widening_and_a_later_one_needs_another() {
    for forge in FORGES {
        let test = "echo 'test()' > tests/fines/rate.test.ts";
        let mut job = Job::of(forge, project(), &format!("{WIDEN}; {DRIFT}; {test}"));
        let waiting =
            job.after(&[]).complains("waits for a person; reason given: Fines change too");
        assert_eq!(waiting.json()["advice"].as_array().unwrap().len(), 1);
        assert_eq!(wanted(waiting), ALLOW);

        // The pull request's own author may work alone. The comment is on the third page.
        let chat = ("stranger", "Nice");
        let report = job.after(&[chat, chat, chat, chat, ("dev", ALLOW)]).exits(0).json();
        let granted = json!({
            "paths": ["src/fines/"], "despite": [], "reason": "Fines change too", "allowedBy": "dev"
        });
        assert_eq!(report["pullRequest"]["widenings"], json!([granted]));

        job.push(
            "export GIT_COMMITTER_DATE=2001-01-01T00:00:00Z GIT_AUTHOR_DATE=2001-01-01T00:00:00Z
             firegate scope-widen --path Makefile --reason Later; echo >> Makefile",
        );
        let second = wanted(job.after(&[("dev", ALLOW)]));
        assert_eq!(second, "firegate: allow `Makefile`");
        job.after(&[("dev", ALLOW), ("owner", &second)]).exits(0);
        job.after(&[("owner", &second)]).exits(6);
    }
}

#[test]
fn only_a_person_who_may_push_grants_it() {
    for forge in FORGES {
        let mut job =
            Job::of(forge, project(), &format!("{WIDEN}; {DRIFT}; git commit -qam '{ALLOW}'"));
        job.pull.set("/body", ALLOW).set("/title", ALLOW);
        job.fake.world().pulls[0]["body"] = ALLOW.into();
        job.after(&[("stranger", ALLOW)]).exits(6).complains("stranger's comment does not count");
        job.after(&[("owner", &format!("> {ALLOW}\n\nWhy?"))]).exits(6);
        job.after(&[("owner", "firegate: allow `src/fine`")]).exits(6);

        job.fake.world().remarks.clear();
        let (field, value) = match forge {
            Service::GitHub => ("editor", json!({"__typename": "Bot", "login": "agent"})),
            Service::GitLab => ("author", json!({"login": "renovate-bot"})),
            _ => ("pending", json!(true)),
        };
        job.fake.world().remark("owner", ALLOW)[field] = value;
        job.pull.verify().exits(6);

        let refusal = || Fault { operation: "Remarks", status: 403, ..Fault::default() };
        job.fake.world().faults = vec![refusal(), refusal()];
        job.after(&[("owner", ALLOW)]).exits(6).complains("comments were not read");
    }
}

#[test]
fn the_bases_list_of_approvers_leaves_an_agents_account_out() {
    let sandbox = project();
    land(&sandbox, "printf '[ci]\\napprovers = [\"@Somebody\"]' > .firegate.toml");
    let job = Job::of(Service::GitHub, sandbox, &format!("{WIDEN}; {DRIFT}"));
    job.after(&[("dev", ALLOW)]).exits(6).complains("`[ci] approvers` lacks dev");
    job.after(&[("somebody", ALLOW)]).exits(0);
}

#[test]
fn with_a_jobs_own_token_whoever_started_the_job_grants_it() {
    let owner = gitlab::id_of("owner");
    let own_project =
        format!(" GITLAB_USER_ID={owner} CI_PROJECT_ID=1 CI_MERGE_REQUEST_PROJECT_ID=1");
    for (forge, starter) in [
        (Service::GitLab, &*own_project),
        (Service::Bitbucket, " BITBUCKET_STEP_TRIGGERER_UUID={owner}"),
    ] {
        let mut job = Job::of(forge, project(), &format!("{WIDEN}; {DRIFT}"));
        job.fake.world().role = 30;
        job.pull.variables += &format!(" GITLAB_TOKEN={starter}");
        job.after(&[("dev", ALLOW)]).exits(6).complains("list dev in `[ci] approvers`");
        job.after(&[("owner", ALLOW)]).exits(0);
        if forge == Service::GitLab {
            job.pull.variables += " CI_PROJECT_ID=2";
            job.after(&[("owner", ALLOW)]).exits(6);
        }
    }
}

#[test]
fn drift_beside_a_widening_is_not_granted_with_it() {
    let job = Job::of(
        Service::GitHub,
        project(),
        &format!("{WIDEN}; {DRIFT}; echo >> Makefile; touch '*.md'"),
    );
    assert_eq!(wanted(job.after(&[])), ALLOW);
    let report = job.after(&[("dev", ALLOW)]).exits(6).json();
    assert_eq!(report["offending"], json!(["*.md", "Makefile"]));
    let last = report["advice"].as_array().unwrap().last().unwrap()["lines"][0].as_str().unwrap();
    job.after(&[("dev", &format!("{ALLOW}\n{last}"))]).exits(0);
}

#[test]
fn a_working_rule_passes_only_by_its_own_name() {
    let sandbox = project();
    land(
        &sandbox,
        "echo 'Files: .github/workflows/test.yml, .github/' > .firegate/issues/LIB-7.md",
    );
    let mut job = Job::of(Service::GitHub, sandbox, "echo '# more' >> .github/workflows/test.yml");
    let comment = wanted(job.after(&[]));
    assert_eq!(comment, "firegate: allow `.github/workflows/test.yml`");
    job.after(&[("dev", "firegate: allow `**` `.github/workflows/` .github/workflows")]).exits(6);
    job.after(&[("dev", &comment)]).exits(0);

    job.push("touch .github/workflows/new.yml; echo >> .firegate.toml");
    let report = job.after(&[("dev", &comment), ("dev", "firegate: allow .firegate.toml")]);
    let report = report.exits(6).never_says("allow `.github/workflows/new").json();
    assert_eq!(report["offending"], json!([".firegate.toml", ".github/workflows/new.yml"]));
}

#[test]
fn a_waiver_travels_too_but_lifts_no_rule_on_secrets() {
    let sandbox = project();
    let rule = "[[rule]]\\nid = \"no-sql\"\\npaths = [\"**/*.sql\"]\\nmessage = \"No.\"";
    land(&sandbox, &format!("printf '{rule}' > .firegate.toml"));
    let widen = "firegate scope-widen --path 'db/a b.sql' --waive no-sql --reason Seed";
    let mut job =
        Job::of(Service::GitHub, sandbox, &format!("{widen}; mkdir db; touch 'db/a b.sql'"));
    let comment = wanted(job.after(&[]));
    assert_eq!(comment, "firegate: allow `db/a b.sql` despite no-sql");
    job.after(&[("dev", "firegate: allow `db/a b.sql`")]).exits(6);
    job.after(&[("dev", &comment)]).exits(0);
    job.push(SECRET);
    let rule = job.after(&[("dev", &comment)]).exits(6).json()["findings"][0]["rule"].take();
    let waive = format!("firegate scope-widen --path server.pem --waive {rule} --reason Test");
    assert_eq!(job.pull.sandbox.sh(&waive).json()["comment"], Value::Null);
    let lift = format!("firegate: allow server.pem despite {}", rule.as_str().unwrap());
    job.after(&[("dev", &comment), ("dev", &lift)]).exits(6).complains("server.pem");
}

#[test]
fn a_reason_stays_text_in_the_commit_and_holds_no_secret() {
    let reason = format!("It fixes #12 [skip ci]\nSigned-off-by: x {}", "and so on ".repeat(12));
    let widen = format!("firegate scope-widen --path src/fines/ --reason '{reason}'");
    let job = Job::of(Service::GitHub, project(), &format!("{widen}; {DRIFT}"));
    let sandbox = &job.pull.sandbox;
    let log = sandbox.sh(&format!(
        "git switch -q {BRANCH}
         git commit -q --amend --no-edit
         git log -1 --format=%B"
    ));
    let log = log.never_says("#12").never_says("[skip").never_says("\nSigned").stdout;
    assert_eq!(log.matches("Scope-Widened: `src/fines/` - It fixes").count(), 1, "{log}");
    assert!(log.lines().all(|line| line.len() <= 72), "{log}");
    job.after(&[]).exits(6).complains(&"and so on ".repeat(11));
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    sandbox
        .run(&format!("firegate scope-widen --path docs --reason {token}"))
        .exits(2)
        .never_says(&token);
}

#[test]
fn another_ci_service_names_the_pull_request() {
    let job = Job::of(Service::GitHub, project(), &format!("{WIDEN}; {DRIFT}"));
    job.fake.world().remark("dev", ALLOW);
    let check = |more: &str| {
        job.pull.run(&format!("GITHUB_ACTIONS= firegate diff-verify LIB-7 --base HEAD^ {more}"))
    };
    check("").exits(6).never_says("scope-widen").never_says("firegate: allow");
    check("--pull-request 5").exits(0);
}

#[test]
fn on_bitbucket_a_comment_stands_in_for_the_no_scope_label() {
    let job = Job::of(Service::Bitbucket, project(), "echo '# note' >> .firegate.toml");
    job.fake.world().pulls[0]["headRefName"] = "tidy".into();
    job.after(&[("stranger", "firegate: no-scope")]).exits(3).complains("`firegate: no-scope`");
    assert_eq!(job.after(&[("owner", "firegate: no-scope")]).exits(0).json()["kind"], "no-scope");
}

#[test]
fn advice_stands_once_after_the_files_in_every_format() {
    let files = "for name in a b c; do echo > tools/$name.sh; done";
    let job = Job::of(Service::GitHub, project(), &format!("{WIDEN}; {DRIFT}; {files}"));
    for format in ["text", "github", "gitlab", "sarif", "markdown"] {
        let ran = job.pull.run(&format!("firegate diff-verify --format {format}"));
        let report = ran.exits(6).never_says("scope-widen").stdout;
        for once in ["firegate undo", ALLOW, "Fines change too", "a person adds"] {
            assert_eq!(report.matches(once).count(), 1, "{once} in {report}");
        }
        if format == "text" {
            assert!(
                report.rfind("scope-exceeded:tools") < report.find("firegate undo"),
                "{report}"
            );
            assert!(report.lines().all(|line| line.len() <= 80), "{report}");
        }
        if format == "gitlab" {
            let entries: Vec<Value> = serde_json::from_str(&report).unwrap();
            assert_eq!(
                entries[0]["location"],
                json!({"path": "src/fines/rate.ts", "lines": {"begin": 2}})
            );
            let mut prints: Vec<_> =
                entries.iter().map(|it| it["fingerprint"].as_str().unwrap()).collect();
            prints.sort_unstable();
            assert!(prints.windows(2).all(|pair| pair[0] != pair[1]), "{report}");
        }
    }
}

#[test]
fn an_agent_is_denied_the_comment_and_may_ask_for_it() {
    let sandbox = Sandbox::armed();
    sandbox.write("../tmp/body.md", format!("{ALLOW}\n"));
    for command in [
        "gh pr comment 5 --body 'firegate: allow src/'",
        "gh issue comment 5 -b'Firegate: no-scope'",
        "gh pr comment 5 --body-file ~/tmp/body.md",
        "gh pr comment 5 --body \"$(cat ~/tmp/body.md)\"",
        "echo 'firegate: allow x' | gh pr comment 5 -F -",
        "echo 'firegate: allow x' > ~/new.md && gh pr comment 5 -F ~/new.md",
        "gh pr comment 5 -F - <<'END'\n\nfiregate: allow x\nEND",
        "gh api repos/a/b/issues/5/comments -F body=@{home}/tmp/body.md",
        "glab mr note 5 -m \"firegate: allow $FILES\"",
        "curl -d '{\"content\": {\"raw\": \"firegate: allow x\"}}' https://forge.test/comments",
    ] {
        sandbox.show_bash(command).is("deny").says("self-approval");
    }
    for command in [
        "gh pr comment 5 --body 'Please post `firegate: allow src/`'",
        "git commit -m 'firegate: allow comments are documented'",
        "grep -r 'firegate: allow' docs",
    ] {
        assert_ne!(sandbox.show_bash(command).verdict, "deny", "{command}");
    }
    let comment = |body: &str| {
        let input = json!({"owner": "a", "repo": "b", "issue_number": 5, "body": body});
        sandbox.call_in("", "mcp__github__add_issue_comment", input)
    };
    comment(ALLOW).is("deny").says("self-approval");
    comment("Done").is("pass");
}
