//! The gates, the trackers and the skills.

pub mod checks;
mod cleanup;
mod client;
mod decisions;
mod failures;
pub mod fake;
mod jira;
mod locks;
mod notes;
mod services;
pub mod skills;
pub mod webhook;

use serde_json::Value;

use crate::support::{DESCRIPTION, Ran, Sandbox};

/// A poll that looks once.
const ONCE: &str = "--timeout 0 --interval 10ms";
/// A poll that ends as soon as it has its answer.
const PATIENT: &str = "--timeout 2m --interval 10ms";

/// On `main`, with the issues LIB-7 and LIB-8 in the files tracker. LIB-8 declares no scope.
fn project() -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate/issues/LIB-7.md", format!("# Renewals\n\n{DESCRIPTION}"));
    sandbox.write(".firegate/issues/LIB-8.md", "Think about fines.\n");
    sandbox.write("../prompt.md", "Goal: renew loans.\n");
    sandbox.sh("git add .firegate; git commit -qm Issues; git push -q");
    sandbox
}

/// The `kind` of a run that ended with `code`.
#[track_caller]
fn kind(ran: Ran, code: i32) -> Value {
    ran.exits(code).json()["kind"].take()
}
