//! The webhook, against a loopback receiver.

use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::checks::{job, passed, with_pull};
use super::fake::{Answer, Call, Server};
use super::{ONCE, project};
use crate::support::{Ran, Sandbox};

const PATH: &str = "/services/T0001/B0002/path-that-is-secret";
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Listener {
    server: Server,
    heard: Receiver<Call>,
    /// The statuses of the next answers, last first. After them comes 200.
    statuses: Arc<Mutex<Vec<u16>>>,
}

impl Listener {
    /// A receiver that the user's config in `sandbox` names.
    pub fn of(sandbox: &Sandbox) -> Self {
        let (tell, heard) = mpsc::channel();
        let statuses = Arc::new(Mutex::new(Vec::new()));
        let script = statuses.clone();
        let server = Server::start(move |call| {
            let status = script.lock().unwrap().pop().unwrap_or(200);
            tell.send(call.clone()).ok();
            Answer::of(status, json!({"message": format!("Nothing at {}", call.path)}))
        });
        sandbox.sh(&format!(
            "mkdir -p ~/.config/firegate
             printf '[webhook]\\nurl = \"{}{PATH}\"\\n' >> ~/.config/firegate/config.toml",
            server.url
        ));
        Self { server, heard, statuses }
    }

    fn next(&self) -> Call {
        self.heard.recv_timeout(PATIENCE).unwrap()
    }

    /// The next event is of this kind, fits the schema, and has these words in its text.
    #[track_caller]
    fn hears(&self, kind: &str, words: &str) -> Value {
        let event = self.next().body;
        let schemas = firegate::cli::schemas();
        let (_, schema) = schemas.iter().find(|(name, _)| name == "webhook-event").unwrap();
        jsonschema::validate(schema.as_value(), &event).unwrap();
        assert!(
            event["kind"] == kind && event["text"].as_str().unwrap().contains(words),
            "{event}"
        );
        event
    }
}

/// The outbox, once nothing in it is pending.
pub fn settled(sandbox: &Sandbox) -> Vec<Value> {
    let start = Instant::now();
    loop {
        let list = sandbox.sh("firegate webhook list").never_says("is-secret").json();
        let deliveries = list["deliveries"].as_array().unwrap();
        if deliveries.iter().all(|delivery| delivery["state"] != "pending") {
            return deliveries.clone();
        }
        assert!(start.elapsed() < PATIENCE, "{list}");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_run_tells_each_turn_once() {
    let fake = with_pull();
    let listener = Listener::of(&fake.sandbox);
    let twice = |command: &str, code| {
        (0..2).for_each(|_| drop(fake.run(&format!("firegate {command} {ONCE}")).exits(code)));
    };
    fake.run("firegate dispatch $ISSUE --from ~/prompt.md").exits(0);
    twice("poll-dispatch $ISSUE", 3);
    let waiting = listener.hears("waiting", "in library, LIB-7 waits for a person");
    assert!(waiting["url"].as_str().unwrap().starts_with("https://tracker.test/"));

    fake.world().apply("automation:halt");
    twice("poll-dispatch $ISSUE", 3);
    listener.hears("halted", "removes automation:halt");
    fake.world().labels.clear();

    fake.world().checks = vec![vec![job("lint", Some("FAILURE"), 1)]];
    twice("poll-ci 3 --issue $ISSUE", 4);
    assert_eq!(listener.hears("red", "lint")["url"], "https://tracker.test/pull/3");
    fake.world().checks = vec![vec![passed("lint")]];
    twice("poll-ci 3 --issue $ISSUE", 0);
    listener.hears("done", "CI is green");
    twice("merge-gate 3 --issue $ISSUE", 3);
    listener.hears("waiting", "merge");
    fake.run("firegate cleanup $ISSUE --failed --reason 'No way'").exits(0);
    listener.hears("red", "No way");
    assert_eq!(settled(&fake.sandbox).len(), 6);
}

#[test]
fn a_fire_tells_its_prompts_halts_gates_and_end() {
    let sandbox = Sandbox::new();
    let listener = Listener::of(&sandbox);
    sandbox.write(".firegate.toml", "[[gate]]\nname = 'lint'\nrun = ['test', '-e', '../fine']\n");
    sandbox.sh("firegate trust --yes");
    sandbox.show_bash("firegate scope-widen --path docs --reason private-words").is("ask");
    sandbox.arm();
    sandbox.show_bash("firegate scope-widen --path docs --reason private-words").is("ask");
    assert!(!listener.hears("asking", "scope-widen").to_string().contains("private-words"));

    for _ in 0..2 {
        sandbox.sh("firegate halt --reason Release");
        sandbox.show_write("src/loans/due.ts", "x").is("deny");
        sandbox.sh("firegate resume");
        listener.hears("halted", "Release");
    }
    sandbox.sh("touch .firegate-halt");
    (0..2).for_each(|_| drop(sandbox.show_write("src/loans/due.ts", "x").is("deny")));
    listener.hears("halted", ".firegate-halt");

    sandbox.run("firegate resume; firegate verify").exits(4);
    listener.hears("red", "lint");
    sandbox.sh("touch ../fine; firegate verify; firegate done");
    listener.hears("done", "LIB-7 is done");
    assert_eq!(settled(&sandbox).len(), 6);
}

#[test]
fn a_note_is_text_to_slack_and_a_kind_can_be_muted() {
    let sandbox = project();
    let listener = Listener::of(&sandbox);
    sandbox.sh("echo 'mute = [\"halted\"]' >> ~/.config/firegate/config.toml
         firegate halt LIB-7
         firegate note --issue LIB-7 'Half done'
         firegate note --issue LIB-7 --blocked $'<!channel> a & b\\n<http://x.test|here>'");
    let event = listener.hears("blocked", "&lt;!channel&gt; a &amp; b &lt;http://x.test|here&gt;");
    assert_eq!(event["detail"], "<!channel> a & b\n<http://x.test|here>");
    assert_eq!(settled(&sandbox).len(), 1);
}

#[test]
fn a_failed_delivery_is_retried_and_a_refused_one_is_replayed() {
    let sandbox = project();
    let listener = Listener::of(&sandbox);
    *listener.statuses.lock().unwrap() = vec![404, 404, 200, 503];
    sandbox.sh("firegate halt LIB-7");
    assert_eq!(listener.next().headers["webhook-id"], listener.next().body["id"]);
    sandbox.sh("firegate halt LIB-8");
    let outbox = settled(&sandbox);
    assert_eq!(json!([outbox[0]["state"], outbox[0]["tries"]]), json!(["delivered", 2]));
    assert_eq!(json!([outbox[1]["state"], outbox[1]["tries"]]), json!(["failed", 1]));
    sandbox.run("firegate doctor").says("firegate webhook replay").never_says("is-secret");

    sandbox.run("firegate webhook replay").exits(1).complains("Nothing at").never_says("is-secret");
    sandbox.sh("firegate webhook replay");
    assert_eq!(listener.heard.try_iter().filter(|it| it.body == outbox[1]["event"]).count(), 3);
    assert_eq!(sandbox.sh("firegate webhook replay").json()["deliveries"], json!([]));
    sandbox
        .sh(&format!("firegate webhook replay {:.8}", outbox[0]["event"]["id"].as_str().unwrap()));
    assert_eq!(listener.next().body, outbox[0]["event"]);
    sandbox.run("firegate webhook replay nothing").exits(1).complains("webhook list");
}

#[test]
fn a_receiver_that_hangs_holds_up_no_hook() {
    let sandbox = Sandbox::armed();
    let listener = Listener::of(&sandbox);
    let no_answer_yet = listener.statuses.lock().unwrap();
    sandbox.show_bash("firegate scope-disarm").is("ask");
    sandbox.sh("firegate note --blocked Stuck");
    let list = sandbox.sh("firegate webhook list").json();
    assert_eq!(
        json!([list["deliveries"][0]["tries"], list["deliveries"][1]["tries"]]),
        json!([0, 0])
    );
    drop(no_answer_yet);
    listener.hears("asking", "scope-disarm");
    listener.hears("blocked", "Stuck");
    settled(&sandbox);
}

#[test]
fn a_projects_address_needs_trust_and_is_never_shown() {
    let sandbox = project();
    let listener = Listener::of(&sandbox);
    sandbox.sh("mv ~/.config/firegate/config.toml .firegate.toml; firegate halt LIB-7");
    sandbox.run("firegate webhook test").exits(1).complains("firegate trust");
    assert!(settled(&sandbox).is_empty());
    sandbox
        .sh("firegate config show; firegate trust --yes; firegate config show
             firegate webhook test; cat .git/firegate/log.jsonl")
        .says("127.0.0.1/[hidden]")
        .never_says("is-secret");
    listener.hears("test", "the webhook works");

    sandbox.write(".firegate.toml", "[webhook]\nurl_env = 'HOOK'\n");
    sandbox.run("firegate trust --yes; firegate webhook test").exits(1).complains("url_env");
    let test = |url: &str| sandbox.run(&format!("HOOK={url}{PATH} firegate webhook test"));
    test("http://hooks.invalid").exits(1).complains("https://").never_says("is-secret");
    test(&listener.server.url).exits(0);
}

#[test]
fn a_request_is_signed_with_the_users_secret_or_with_the_repositorys_own() {
    let sandbox = project();
    let listener = Listener::of(&sandbox);
    let is_signed_with = |key: &[u8]| {
        let Call { headers, text, .. } = listener.next();
        let signed = format!("{}.{}.{text}", headers["webhook-id"], headers["webhook-timestamp"]);
        let signature = BASE64_STANDARD.decode(&headers["webhook-signature"]["v1,".len()..]);
        let signer = Hmac::<sha2::Sha256>::new_from_slice(key).unwrap().chain_update(signed);
        signer.verify_slice(&signature.unwrap()).is_ok()
    };
    sandbox.sh("firegate webhook test; firegate webhook test").says(".git/firegate/webhook.key");
    sandbox.sh("ls -l .git/firegate/webhook.key").says("-rw-------");
    let secret = sandbox.read(".git/firegate/webhook.key");
    let key = BASE64_STANDARD.decode(secret.trim().strip_prefix("whsec_").unwrap()).unwrap();
    assert!(is_signed_with(&key) && is_signed_with(&key));
    sandbox.sh("echo 'secret_env = \"KEY\"' >> ~/.config/firegate/config.toml
         KEY=plain-words firegate webhook test");
    assert!(is_signed_with(b"plain-words"));
    sandbox.run("firegate webhook test").exits(1).complains("secret_env");
}

#[test]
#[ignore = "needs the standardwebhooks package: run .ci/steps/apis"]
fn the_reference_library_accepts_the_signature() {
    let sandbox = project();
    let listener = Listener::of(&sandbox);
    sandbox.sh("firegate note --issue LIB-7 --blocked 'Warte auf Schlüssel'");
    let Call { headers, text, .. } = listener.next();
    let program = "import json, sys
from standardwebhooks import Webhook
Webhook(sys.argv[1]).verify(sys.stdin.read(), json.loads(sys.argv[2]))";
    let secret = sandbox.read(".git/firegate/webhook.key");
    let verify = |body: &str| {
        let arguments = ["-c", program, secret.trim(), &json!(headers).to_string()];
        Ran::of(Command::new("python3").args(arguments), body.as_bytes())
    };
    verify(&text).exits(0);
    verify(&text.replace("LIB-7", "LIB-8")).exits(1).complains("No matching signature");
    settled(&sandbox);
}
