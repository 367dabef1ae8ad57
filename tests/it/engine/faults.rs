//! Failure never opens the gate, and never stops reading.

use super::read;
use crate::support::Sandbox;

const FIRE: &str = ".git/firegate/fires/main/fire.json";

#[track_caller]
fn assert_closed(sandbox: &Sandbox, cause: &str) {
    sandbox.show_write("src/loans/renew.ts", "x").is("deny").says(cause);
    sandbox.show_bash("npm test").is("deny").says(cause);
    sandbox.show_bash("cat README.md && firegate doctor").is("pass");
    read(sandbox, "README.md").is("pass");
    read(sandbox, ".env").is("deny").says("secret-file");
}

#[test]
fn corrupt_or_newer_state_closes_the_gate() {
    let sandbox = Sandbox::armed();
    let whole = sandbox.read(FIRE);
    for (content, cause) in [
        (&whole[..whole.len() / 2], "scope-disarm"),
        ("", "is corrupt"),
        (&whole.replacen("\"version\":1", "\"version\":9", 1), "upgrade"),
        ("{\"version\": 2, \"layout\": []}", "upgrade"),
    ] {
        sandbox.write(FIRE, content);
        assert_closed(&sandbox, cause);
    }
}

#[test]
fn a_broken_config_closes_the_gate_unless_a_fire_froze_a_good_one() {
    let sandbox = Sandbox::new();
    sandbox.write(".firegate.toml", "[git\n");
    assert_closed(&sandbox, ".firegate.toml:1");
    sandbox.sh("rm .firegate.toml");
    sandbox.arm();
    sandbox.write(".firegate.toml", "[git\n");
    sandbox.show_write("src/loans/renew.ts", "x").is("allow");
    sandbox.write("../.config/firegate/config.toml", "rules = 3\n");
    assert_closed(&sandbox, "config.toml:1");
}

#[test]
fn a_link_loop_is_refused() {
    let sandbox = Sandbox::armed();
    sandbox.sh("ln -s b src/loans/a; ln -s a src/loans/b");
    sandbox.show_write("src/loans/a/x.ts", "x").is("deny").says("loop");
    sandbox.show_bash("rm src/loans/a").is("allow");
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let sandbox = Sandbox::armed();
    for breakage in [
        "ln -sf /dev/full .git/firegate/log.jsonl",
        "rm .git/firegate/log.jsonl; mkdir .git/firegate/log.jsonl",
    ] {
        sandbox.sh(breakage);
        sandbox.show_write("src/loans/renew.ts", "x").is("allow");
        sandbox.show_write("src/fines/rate.ts", "x").is("deny").says("scope-exceeded");
    }
}

#[test]
fn concurrent_hooks_write_whole_log_lines() {
    let sandbox = Sandbox::armed();
    std::thread::scope(|threads| {
        for index in 0..64 {
            let sandbox = &sandbox;
            threads.spawn(move || {
                sandbox.show_write(&format!("src/fines/{index}.ts"), "x").is("deny")
            });
        }
    });
    assert_eq!(sandbox.sh("firegate log --verdict deny").json()["matching"], 64);
}

#[test]
fn the_log_is_bounded() {
    let sandbox = Sandbox::armed();
    for _ in 0..3 {
        sandbox.sh("truncate -s 5M .git/firegate/log.jsonl");
        sandbox.show_write("src/fines/rate.ts", "x");
    }
    sandbox.show_write("src/fines/rate.ts", "x");
    let size: u64 = sandbox.sh("cat .git/firegate/log* | wc -c").stdout.trim().parse().unwrap();
    assert!(size < 6 << 20, "{size}");
}
