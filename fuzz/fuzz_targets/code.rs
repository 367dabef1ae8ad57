//! Inline Python and JavaScript. Nothing is run.
#![no_main]

use std::path::Path;

use firegate::model::{Act, Effect};
use firegate_fuzz::{Machine, ROOT, assert_absolute};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let quoted = String::from_utf8_lossy(input).replace('\'', r"'\''");
    for interpreter in ["python3 -c", "node -e"] {
        let line = format!("{interpreter} '{quoted}'");
        let steps = firegate::shell::effects(&line, Path::new(ROOT), &Machine::default());
        for step in steps.iter().flatten() {
            assert_absolute(&step.effect);
            // Whatever is read into the code must stay apart from what can be approved.
            assert!(
                matches!(
                    step.effect,
                    Effect::Suspected(..)
                        | Effect::Act(Act::Unparsed)
                        | Effect::Run { .. }
                        | Effect::List(_)
                ),
                "{step:?}"
            );
        }
    }
});
