//! Bash text to effects. Nothing is run.
#![no_main]

use std::path::Path;

use firegate_fuzz::{Machine, ROOT, assert_absolute};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let steps = firegate::shell::effects(
        &String::from_utf8_lossy(input),
        Path::new(ROOT),
        &Machine::default(),
    );
    steps.iter().flatten().for_each(|step| assert_absolute(&step.effect));
});
