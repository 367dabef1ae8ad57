//! `pre-push`, through real pushes.

use super::*;

#[test]
fn the_pushed_ref_is_judged_whatever_is_checked_out() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox.teammate_lands("echo x >> docs/fines.md");
    sandbox.sh("git merge -q --no-edit origin/main
         git push -q origin HEAD HEAD:refs/heads/spare/main
         git push -q origin :spare/main");
    sandbox.sh(&format!(
        "{DRIFT}
             git commit -qnam Drift
             git tag -am Drift v1
             git switch -q main"
    ));
    for refspec in [BRANCH, "v1", &format!("'{BRANCH}@{{0 seconds ago}}:refs/heads/new'")] {
        sandbox
            .run(&format!("git push origin {refspec}"))
            .exits(1)
            .complains(RATE_EXCEEDED)
            .complains("scope-disarm");
    }
    sandbox.sh(
        "git tag v0 main; git notes add -m Note main; git push -q origin v0 refs/notes/commits",
    );
}

#[test]
fn protected_branches_hold_for_everybody_until_people_are_let_in() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.sh("git push -q --no-verify origin main:refs/heads/develop main:refs/heads/stable
         git remote set-head origin stable");
    for refspecs in ["HEAD HEAD:main", ":develop", "HEAD:stable", "HEAD:refs/heads/master"] {
        sandbox
            .run(&format!("git push origin {refspecs}"))
            .exits(1)
            .complains("[git] people_push_protected = true");
    }
    sandbox.run(r#"git push "$ORIGIN" HEAD:refs/heads/master"#).exits(1);
    sandbox.write(".firegate.toml", "[git]\npeople_push_protected = true\n");
    sandbox.sh("git push -q origin HEAD:develop");
    sandbox.arm();
    sandbox.run("git push origin HEAD:main").exits(1).complains(":main");
}

#[test]
fn the_first_branch_of_an_empty_remote_may_be_protected() {
    let sandbox = Sandbox::on_main().with_git_hooks();
    sandbox.sh("git init -q --bare ~/new.git; git remote add new ~/new.git; git push -q new main");
    sandbox
        .run(&format!("{WORK}; git commit -qam Work; git push new main"))
        .exits(1)
        .complains(":main");
}

#[test]
fn only_a_fire_is_kept_from_rewriting_published_commits() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.sh("git push -q; git commit -q --amend -m Reworded; git push -q --force-with-lease");
    sandbox.arm();
    sandbox
        .run("git commit -q --amend -m Again; git push --force-with-lease")
        .exits(1)
        .complains("force-push");
    sandbox.sh("firegate scope-disarm");
    sandbox.write(".firegate.toml", "[rules]\noff = ['force-push']\n");
    sandbox.arm();
    sandbox.sh("git push -qf");
}

#[test]
fn a_secret_in_any_commit_that_the_remote_lacks_is_refused() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.teammate_lands("echo old > old.pem");
    sandbox.sh(
        r#"git rebase -q origin/main; git push -q; git push -q "$ORIGIN" HEAD:refs/heads/copy"#,
    );
    sandbox.sh("git add -f .env
             git commit -qnm Oops
             git rm -q --cached .env
             git commit -qm Undo");
    let ran = sandbox.run("git push").exits(1).complains(".env").never_says("old.pem");
    sandbox.sh(&format!("{}; git push -q; test -f .env", undos_in(&ran.stderr)[0]));
}

#[test]
fn a_replaced_commit_is_judged_as_it_is_sent() {
    let sandbox = Sandbox::armed().with_git_hooks();
    sandbox
        .run(&format!(
            "{DRIFT}
             git commit -qnam Drift
             git replace HEAD HEAD~1
             git push"
        ))
        .exits(1)
        .complains(RATE_EXCEEDED);
}

#[test]
fn input_that_git_did_not_write_is_refused() {
    Sandbox::new().run("echo nonsense | firegate hook pre-push origin").exits(1).complains("stdin");
}
