//! What programs do, as verdicts of the pre-tool hook.

use crate::support::check_cases;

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
