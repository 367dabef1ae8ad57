//! Commands that the kernel holds to the scope.

mod against_bash;
mod approvals;
mod clients;
mod files;
mod git;
mod network;
mod processes;
mod secrets;
mod tools;

use std::sync::LazyLock;

use crate::support::{Ran, Sandbox};

/// Whether this machine can confine. Where it cannot, `run` must refuse and `doctor` must say why,
/// and a test has nothing more to try.
pub fn can_confine() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let sandbox = Sandbox::armed();
        let doctor = sandbox.run("firegate doctor").stdout;
        let ran = sandbox.run("firegate run -- touch src/loans/new.ts");
        if doctor.contains("the kernel can hold scripts to the scope") {
            ran.exits(0);
            return true;
        }
        assert!(doctor.contains("scripts keep their prompt"), "{doctor}");
        ran.exits(125).complains("cannot confine a command");
        assert_eq!(sandbox.status(), "");
        false
    });
    *ANSWER
}

/// An armed sandbox, if this machine can confine.
pub fn armed() -> Option<Sandbox> {
    can_confine().then(Sandbox::armed)
}

impl Sandbox {
    /// Runs a bash script confined. It goes on after a failure.
    pub fn confined(&self, script: &str) -> Ran {
        Ran::of(self.command("firegate").args(["run", "--", "bash", "-c", script]), b"")
    }

    pub fn status(&self) -> String {
        self.sh("git status --porcelain --untracked-files=all").stdout
    }
}
