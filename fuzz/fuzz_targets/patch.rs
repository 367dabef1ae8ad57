//! `apply_patch` envelopes and unified diffs to effects.
#![no_main]

use std::path::Path;

use firegate::shell;
use firegate_fuzz::{Machine, ROOT, assert_absolute};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let dir = Path::new(ROOT);
    shell::patch_effects(&String::from_utf8_lossy(input), dir)
        .iter()
        .flatten()
        .for_each(assert_absolute);
    let steps = shell::effects("git apply /input; patch -R -i /input", dir, &Machine { input });
    steps.iter().flatten().for_each(|step| assert_absolute(&step.effect));
});
