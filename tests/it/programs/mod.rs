//! What programs do, as verdicts of the pre-tool hook.

use serde_json::json;

use crate::support::{Sandbox, check_cases};

#[test]
fn readers() {
    check_cases("programs-readers");
}

#[test]
fn writers() {
    check_cases("programs-writers");
}

#[test]
fn searches_that_act() {
    check_cases("programs-find");
}

#[test]
fn wrappers_and_remote_code() {
    check_cases("programs-wrappers");
}

#[test]
fn routine_tools() {
    check_cases("programs-routine");
}

#[test]
fn outsized_arguments_are_not_approved() {
    let sandbox = Sandbox::armed();
    for command in [
        format!("yarn {}test", "workspaces ".repeat(20_000)),
        format!("find . {}-delete", "! ".repeat(20_000)),
        format!("find . -name '{}' -delete", "[".repeat(200_000)),
        format!("sed '{}e' README.md", "p;".repeat(200_000)),
        format!("echo {} | xargs -I% touch {}", "a".repeat(100_000), "%".repeat(100_000)),
    ] {
        let reply = sandbox.call_in("", "Bash", json!({ "command": command }));
        assert!(
            ["pass", "ask"].contains(&reply.verdict.as_str()),
            "{}: {}",
            &command[..20],
            reply.verdict
        );
    }
}
