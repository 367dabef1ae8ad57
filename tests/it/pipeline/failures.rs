//! One suite of failures for every tracker and every forge.

use std::sync::mpsc;

use serde_json::{Value, json};

use super::checks::{pull, with_pull_on};
use super::fake::{Answer, FORGES, Fake, Fault, Server, Service, TOKEN, TRACKERS};
use super::{ONCE, kind};
use crate::support::{BRANCH, Ran};

/// `dev@example.com` and the token, as Basic authentication spells them.
const BASIC: &str = "ZGV2QGV4YW1wbGUuY29tOnRva2VuLW9mLXRoZS10ZXN0";

/// A service in one of its roles, with a command that succeeds by asking it for `operation`.
struct Subject {
    service: Service,
    fake: Fake,
    operation: &'static str,
    command: String,
}

fn subjects() -> impl Iterator<Item = Subject> {
    let trackers = TRACKERS.into_iter().map(|service| Subject {
        service,
        fake: Fake::of(service),
        operation: "Issue",
        command: "firegate issue $ISSUE".into(),
    });
    let forges = FORGES.into_iter().map(|service| {
        let fake = with_pull_on(service);
        fake.world().pulls[0]["state"] = "MERGED".into();
        let command = format!("firegate merge-gate 3 --issue $ISSUE {ONCE}");
        Subject { service, fake, operation: "Pull", command }
    });
    trackers.chain(forges)
}

impl Subject {
    fn meets(&self, faults: impl IntoIterator<Item = Fault>) -> Ran {
        let aimed = faults.into_iter().map(|fault| Fault { operation: self.operation, ..fault });
        self.fake.world().faults = aimed.collect();
        let ran = self.fake.run(&self.command).never_says(BASIC);
        assert!(self.fake.world().faults.is_empty(), "{:?} met too few: {ran}", self.service);
        ran
    }

    /// An error in the service's own shape, which echoes the credential.
    fn refusal(&self, status: u16) -> Fault {
        let sent = if self.service == Service::Jira { BASIC } else { TOKEN };
        let words = format!("No, {sent}");
        let body = match self.service {
            Service::GitHub | Service::GitLab => json!({"message": words}),
            Service::Linear => json!({"errors": [{"message": words}]}),
            Service::Jira => json!({"errorMessages": [words], "errors": {}}),
            Service::Bitbucket => json!({"type": "error", "error": {"message": words}}),
        };
        Fault { status, body, ..Fault::default() }
    }
}

fn status(status: u16) -> Fault {
    Fault { status, ..Fault::default() }
}

#[test]
fn each_service_gets_its_token_in_its_own_form() {
    for subject in subjects() {
        subject.meets([]).exits(0);
        let wanted = match subject.service {
            Service::GitHub => format!("token {TOKEN}"),
            Service::Linear => TOKEN.into(),
            Service::GitLab | Service::Bitbucket => format!("Bearer {TOKEN}"),
            Service::Jira => format!("Basic {BASIC}"),
        };
        assert!(subject.fake.world().requests.contains(&(subject.operation.into(), wanted)));
    }
}

#[test]
fn an_empty_reply_a_cut_connection_a_5xx_and_a_429_are_tried_again() {
    for subject in subjects() {
        let cut = Fault { body: json!({"data": {}}), is_cut: true, ..status(200) };
        let limited = Fault { headers: vec![("Retry-After", "0".into())], ..status(429) };
        for fault in [status(200), cut, status(503), limited] {
            subject.meets([fault]).exits(0);
        }
    }
}

#[test]
fn an_outage_ends_a_command_and_keeps_a_poll_waiting() {
    std::thread::scope(|threads| {
        for subject in subjects() {
            threads.spawn(move || {
                let ran = subject.meets([500, 502, 504, 200].map(status));
                let ran = ran.complains("gave an empty answer: try again later");
                match subject.operation {
                    "Pull" => assert_eq!(kind(ran, 3), "timeout"),
                    _ => assert_eq!(kind(ran, 1), "error"),
                }
            });
        }
    });
}

#[test]
fn a_refusal_is_final_and_names_its_repair() {
    for subject in subjects() {
        let refused =
            |status| subject.meets([subject.refusal(status)]).exits(1).complains("[token]");
        refused(401).complains("refused the token from").complains("a person replaces it");
        refused(403).complains("it needs the ");
        let missing = refused(404);
        if subject.operation == "Issue" {
            missing.complains("there is no issue");
        }
        subject.fake.run("cat .git/firegate/log.jsonl || true").never_says(BASIC);
    }
}

#[test]
fn a_token_follows_no_redirect_and_no_paging_link_to_another_origin() {
    let (tell, heard) = mpsc::channel();
    let elsewhere = Server::start(move |call| {
        tell.send(call.clone()).unwrap();
        Answer::ok(Value::Null)
    });
    for subject in subjects() {
        let moved = Fault { headers: vec![("Location", elsewhere.url.clone())], ..status(307) };
        subject.meets([moved]).exits(1).complains("address");
    }
    let fake = with_pull_on(Service::Bitbucket);
    let disguised = elsewhere.url.replace("http://", &format!("{}@", fake.url));
    for next in [&elsewhere.url, &disguised] {
        let body = json!({"values": [], "next": next});
        fake.world().faults.push(Fault { operation: "OpenPulls", body, ..status(200) });
        fake.run("firegate preflight $ISSUE").exits(1).complains("its token goes nowhere else");
    }
    assert!(heard.try_recv().is_err());
}

#[test]
fn every_tracker_works_with_every_forge_and_reads_all_its_pull_requests() {
    for tracker in TRACKERS {
        for forge in FORGES {
            let fake = Fake::with_forge(tracker, forge);
            let mut pulls: Vec<_> = (1..5).map(|number| pull(number, "other", true)).collect();
            pulls.push(pull(5, if fake.issue == "7" { "7-renewals" } else { BRANCH }, true));
            fake.world().pulls = pulls;
            let report = fake.run("firegate preflight $ISSUE").exits(0).json();
            assert_eq!(report["forge"], format!("{forge:?}").to_lowercase());
            assert_eq!(report["prNumber"], 5, "{tracker:?} with {forge:?}");
        }
    }
}

#[test]
fn doctor_checks_the_forge() {
    for (forge, operation, permission) in [
        (Service::GitHub, "Heads", "Pull requests"),
        (Service::GitLab, "pipelines", "read_api"),
        (Service::Bitbucket, "user", "read:user:bitbucket"),
    ] {
        let fake = with_pull_on(forge);
        fake.run("firegate doctor").says("library, as dev").never_says(permission);
        fake.world().faults.push(Fault { operation, ..status(403) });
        fake.run("firegate doctor").exits(1).complains(permission);
    }
}

#[test]
fn a_gitlab_token_goes_only_to_the_server_that_its_user_named() {
    let fake = Fake::of(Service::GitLab);
    let remote = format!("git remote set-url origin {}/acme/books/library", fake.url);
    fake.run(&format!("{remote}; GITLAB_HOST= firegate issue 7")).exits(1).complains("GITLAB_HOST");
    fake.sandbox.write(".firegate.toml", format!("[forge]\napi_url = '{}/gitlab'\n", fake.url));
    fake.run("firegate poll-ci 3 --issue 7").exits(1).complains("`forge.api_url`");
    assert!(fake.world().requests.is_empty());
}

#[test]
fn jiras_silent_refusal_is_no_empty_list() {
    let fake = Fake::of(Service::Jira);
    let headers = vec![("X-Seraph-LoginReason", "AUTHENTICATED_FAILED".into())];
    let body = json!({"issues": [], "isLast": true});
    fake.world().faults.push(Fault { operation: "jql", headers, body, ..status(200) });
    fake.run("firegate preflight $ISSUE").exits(1).complains("refused the token from JIRA_API");
}

#[test]
fn an_address_for_one_service_gets_no_other_services_token() {
    let fake = Fake::of(Service::Linear);
    fake.sandbox.write(".firegate.toml", "[tracker]\nkind = 'jira'\n");
    fake.run("firegate issue LIB-7").exits(1).complains("the Jira site is not known");
    let config = format!("[forge]\napi_url = '{}/gitlab'\n", fake.url);
    fake.sandbox.write("../.config/firegate/config.toml", config);
    fake.run("rm .firegate.toml; firegate poll-ci 3 --issue 7").exits(1).complains("set `kind`");
    assert!(fake.world().requests.is_empty());
}
