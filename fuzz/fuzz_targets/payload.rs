//! Every host's payload to a call. No verdict is asked for.
#![no_main]

use firegate::host::{Answer, Event, Host, Request};
use firegate::model::Action;
use firegate_fuzz::assert_absolute;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for host in Host::ALL {
        let mut request = Request::new(host, input);
        request.reply(Answer::Context("note".into()));
        let Ok(call) = request.call(Event::PreTool) else { continue };
        assert!(request.is_sound() && call.cwd.is_absolute(), "{call:?}");
        for action in &call.actions {
            match action {
                Action::Shell { dir, .. } | Action::Patch { dir, .. } => {
                    assert!(dir.is_absolute(), "{call:?}")
                }
                Action::Direct(effect) => assert_absolute(effect),
            }
        }
    }
});
