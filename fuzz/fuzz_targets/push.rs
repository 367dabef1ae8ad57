//! The lines that git gives `pre-push` and `pre-receive`. There is no repository, so a hook ends
//! once it has read them.
#![no_main]

use firegate::check::git_hooks::{pre_push, pre_receive};

libfuzzer_sys::fuzz_target!(init: std::env::set_current_dir("/").unwrap(), |input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    for (outcome, spaces) in [(pre_push("origin", "origin.git", &text), 3), (pre_receive(&text), 2)] {
        let error = outcome.expect_err("a push passed with no repository").to_string();
        if text.lines().any(|line| !line.is_empty() && line.matches(' ').count() < spaces) {
            assert!(error.contains("is not a"), "a short line was read: {error}");
        }
    }
});
