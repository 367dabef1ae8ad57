//! The real hook managers, set up before and after `firegate init`, and reinstalled.

use super::init::assert_git_is_guarded;
use super::rig::tool;
use crate::support::Sandbox;

const PRE_COMMIT_CONFIG: &str = "repos:
- repo: local
  hooks:
  - {id: mark, name: mark, entry: sh tools/mark.sh, language: system, always_run: true, stages: \
                                 [pre-commit, pre-push]}
";
const LEFTHOOK_CONFIG: &str = "pre-commit:
  jobs: [{run: sh tools/mark.sh}]
pre-push:
  jobs: [{run: sh tools/mark.sh}]
";

/// The manager's hook runs once for a commit, and its refusal counts.
fn assert_manager_runs(sandbox: &Sandbox) {
    let commit = "echo '// more' >> src/loans/due.ts; git commit -qm More src/loans/due.ts";
    sandbox.sh(&format!("rm -f ~/ran; {commit}"));
    assert_eq!(sandbox.read("../ran"), "ran\n");
    sandbox.sh("git push -q");
    assert_eq!(sandbox.read("../ran"), "ran\nran\n");
    sandbox.run(&format!("export REFUSE=1; {commit}")).exits(1);
    sandbox.sh("git restore src/loans/due.ts");
}

fn lives_beside(files: &[(&str, &str)], install: &str) {
    let project = || {
        let sandbox = Sandbox::new();
        sandbox.write("tools/mark.sh", "echo ran >> ~/ran; test -z \"$REFUSE\"\n");
        files.iter().for_each(|(path, content)| sandbox.write(path, content));
        sandbox.sh("git switch -q main
             git add -A
             git commit -qm Hooks
             git push -q
             git switch -q -
             git merge -q --no-edit main");
        sandbox
    };
    let sandbox = project();
    sandbox.sh(&format!("{install}; firegate init --yes --host claude"));
    for _ in 0..2 {
        assert_git_is_guarded(&sandbox);
        assert_manager_runs(&sandbox);
        sandbox.sh("firegate doctor");
        assert_eq!(sandbox.sh("git status --porcelain").stdout, "?? .firegate.toml\n");
        sandbox.sh(install);
    }
    sandbox.sh("firegate uninstall --yes; ! grep -rs 'firegate hook' .git/*hooks*");
    assert_manager_runs(&sandbox);

    // Installed afterwards, a manager may displace the hooks. `init` mends that.
    let sandbox = project();
    sandbox.sh(&format!(
        "firegate init --yes --host claude
         {install}
         firegate doctor || firegate init --yes
         firegate doctor"
    ));
    assert_git_is_guarded(&sandbox);
    assert_manager_runs(&sandbox);
}

#[test]
#[ignore = "needs husky"]
fn husky() {
    let files =
        [(".husky/pre-commit", "sh tools/mark.sh\n"), (".husky/pre-push", "sh tools/mark.sh\n")];
    lives_beside(&files, &format!("node '{}'", tool("hosts/node_modules/husky/bin.js").display()));
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook() {
    let install =
        format!("'{}' install --force", tool("hosts/node_modules/.bin/lefthook").display());
    lives_beside(&[("lefthook.yml", LEFTHOOK_CONFIG)], &install);
}

#[test]
#[ignore = "needs pre-commit and prek"]
fn pre_commit_and_prek() {
    for manager in ["pre-commit", "prek"] {
        let install = format!(
            "'{}' install -t pre-commit -t pre-push",
            tool("hook-managers/bin").join(manager).display()
        );
        lives_beside(&[(".pre-commit-config.yaml", PRE_COMMIT_CONFIG)], &install);
    }
}
