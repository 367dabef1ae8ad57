//! `pre-receive`, on a real bare repository.

use super::*;

fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(r#"mkdir -p "$ORIGIN/hooks"; cd "$ORIGIN/hooks"
        printf '#!/bin/sh\nexec firegate hook pre-receive\n' > pre-receive; chmod +x pre-receive"#);
    sandbox
}

#[test]
fn secrets_are_found_in_quarantine_loose_or_packed() {
    let sandbox = guarded();
    sandbox.sh(&format!(
        "{TOKEN_LINE} >> {RATE}
         git commit -qam Oops
         git revert --no-edit HEAD
         git tag -am Tag v1"
    ));
    sandbox
        .run("git push")
        .exits(1)
        .complains("provider-token:src/fines/rate.ts")
        .never_says(TOKEN_PART);
    sandbox
        .run(r#"git -C "$ORIGIN" config receive.unpackLimit 1; git push origin v1"#)
        .exits(1)
        .complains("provider-token");
}

#[test]
fn a_protected_branch_moves_forward_only() {
    let sandbox = guarded();
    sandbox.sh(&format!(
        "{DRIFT}; git commit -qam Any; git push -q origin HEAD HEAD:main HEAD:refs/heads/develop"
    ));
    sandbox.run("git push -f origin HEAD~1:main").exits(1).complains("cannot lose commits");
    sandbox.run("git push origin :develop").exits(1).complains("cannot be deleted");
    sandbox.sh(&format!("git push -qf origin HEAD~1:{BRANCH}; git push -q origin :{BRANCH}"));
}

#[test]
fn the_policy_is_the_default_branchs_and_never_the_pushs() {
    let sandbox = guarded();
    let rule = sandbox
        .run(
            "touch test.pem
             git add -A
             git commit -qm Key
             firegate diff-verify --optional",
        )
        .json();
    let waiver =
        format!("[[waiver]]\nrule = {}\npaths = ['test.pem']\n", rule["findings"][0]["rule"]);
    sandbox.write(".firegate.toml", &waiver);
    sandbox
        .run("git add -A; git commit -qm Waive; git push origin HEAD:main")
        .exits(1)
        .complains("test.pem");
    sandbox.land_config(&waiver);
    sandbox.sh("git push -q");
    sandbox
        .run("echo '[[' > .firegate.toml; git commit -qam Break; git push origin HEAD:main")
        .exits(1)
        .complains("broken-config");
}
