//! Each kind of repository that git can make.

use super::*;

/// Arms in `~/other`, and takes work and drift through all three checkpoints.
#[track_caller]
fn gates_hold_in(set_up: &str) {
    let mut sandbox = Sandbox::on_main();
    sandbox.sh(&format!(r#"git -C "$ORIGIN" config uploadpack.allowFilter true; {set_up}"#));
    sandbox.repo = sandbox.home.join("other");
    let sandbox = sandbox.with_git_hooks();
    sandbox.sh("git switch -qc topic; echo mine >> package.json");
    sandbox.arm();
    sandbox.sh(&format!(
        r#"{WORK}
           echo "export * from './slug'" >> src/text/index.ts
           git commit -qm Work src
           git push -q origin topic
           {DRIFT}"#
    ));
    let told = sandbox.after_script();
    assert_eq!(undos_in(&told), [format!("firegate undo {RATE}")]);
    sandbox.run("git add src; git commit -m Drift").exits(1).complains(RATE_EXCEEDED);
    assert_eq!(paths(&sandbox.run("firegate diff-verify --staged"), "offending"), [RATE]);
    sandbox.run("git commit -qnm Drift; git push origin topic").exits(1).complains(RATE_EXCEEDED);
    let ran = sandbox.run("firegate diff-verify --worktree").exits(6);
    assert_eq!(paths(&ran, "checked"), [RATE, "src/loans/due.ts", "src/text/index.ts"]);
}

#[test]
fn sha256() {
    gates_hold_in(
        "git init -q --bare --object-format=sha256 ~/wide.git
         git init -q --object-format=sha256 ~/other
         git archive main | tar -xC ~/other
         cd ~/other
         git add -A
         git commit -qm Start
         git remote add origin ~/wide.git
         git push -q origin main",
    );
}

#[test]
#[ignore = "needs git 2.45"]
fn reftable() {
    gates_hold_in(r#"git clone -q --ref-format=reftable "$ORIGIN" ~/other"#);
}

#[test]
fn a_sparse_index() {
    gates_hold_in(
        r#"git clone -q "$ORIGIN" ~/other; git -C ~/other sparse-checkout set --sparse-index src"#,
    );
}

#[test]
fn a_split_index_of_version_four() {
    gates_hold_in(r#"git clone -q -c core.splitIndex=true -c index.version=4 "$ORIGIN" ~/other"#);
}

#[test]
fn a_shallow_clone_that_holds_the_merge_base() {
    gates_hold_in(
        r#"git commit -q --allow-empty -m Second; git push -q
            git clone -q --depth 1 "file://$ORIGIN" ~/other"#,
    );
}

#[test]
fn a_linked_work_tree() {
    gates_hold_in("git worktree add -q --detach ~/other");
}

#[test]
fn a_separate_git_directory_with_a_commit_graph() {
    gates_hold_in(
        r#"git clone -q --separate-git-dir ~/other.git "$ORIGIN" ~/other; git -C ~/other gc -q"#,
    );
}

#[test]
fn a_partial_clone_fetches_what_it_lacks() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!(
        r#"{TOKEN_LINE} >> src/loans/due.ts
           git commit -qam Oops
           git revert --no-edit HEAD
           echo 'run()' >> src/text/index.ts
           git commit -qam Logic
           git push -q
           git -C "$ORIGIN" config uploadpack.allowFilter true"#
    ));
    for filter in ["blob:none", "tree:0"] {
        let ran = sandbox.run(&format!(
            r#"rm -rf ~/ci
               git clone -q --filter={filter} -b {BRANCH} "file://$ORIGIN" ~/ci
               cd ~/ci
               firegate diff-verify --from-description ~/issue.md"#
        ));
        assert_eq!(paths(&ran.exits(6), "offending"), ["src/loans/due.ts", "src/text/index.ts"]);
    }
}

#[test]
fn a_clone_that_is_too_shallow_names_a_fetch_that_works() {
    let sandbox = Sandbox::new();
    sandbox.sh("git push -q");
    let verify = "cd ~/ci; firegate diff-verify --from-description ~/issue.md";
    for (clone, base) in
        [("--no-single-branch", "--base origin/main"), ("", "--base origin/main"), ("", "")]
    {
        sandbox.sh(&format!(
            r#"rm -rf ~/ci; git clone -q --depth 1 {clone} -b {BRANCH} "file://$ORIGIN" ~/ci"#
        ));
        let failure = sandbox.run(&format!("{verify} {base}")).exits(1).json();
        let fetch = failure["message"].as_str().unwrap().split('`').nth(1).unwrap();
        sandbox.sh(&format!("cd ~/ci; {fetch}; {verify} {base}")).says("src/loans/renew.ts");
    }
}

#[test]
fn a_repository_with_no_commit_and_no_remote() {
    let sandbox = Sandbox::empty();
    sandbox.sh(&format!(
        "git init -q
         {INSTALL_HOOKS}
         echo idea > idea.txt
         touch tls.pem"
    ));
    sandbox.run("git add tls.pem; git commit -m Key").exits(1).complains("firegate undo tls.pem");
    sandbox.sh("git rm -q --cached tls.pem
         firegate scope-arm start --path src/
         mkdir src
         touch src/a.ts stray");
    assert_eq!(undos_in(&sandbox.after_script()), ["firegate undo stray"]);
    sandbox.sh("git add src; git commit -qm First; firegate diff-verify").says("src/a.ts");
    sandbox
        .run("git add stray; git commit -qnm Second; firegate diff-verify")
        .exits(6)
        .complains("scope-exceeded:stray");
}

#[test]
fn arming_needs_no_identity() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo mine >> docs/fines.md
         printf '[user]\\nuseConfigOnly = true\\n[commit]\\ngpgSign = true\\n' > ~/.gitconfig");
    sandbox.arm();
    sandbox.sh("git show FIREGATE_HEAD:docs/fines.md | grep mine");
}

#[test]
fn commits_and_the_index_are_judged_without_the_git_program() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!("{DRIFT}; git add -A"));
    let without_git =
        |command: &str| sandbox.run(&format!("PATH=/nowhere {} {command}", crate::support::BINARY));
    without_git("diff-verify").exits(0);
    without_git("hook pre-commit").exits(6).complains(RATE_EXCEEDED);
    without_git("diff-verify --worktree").exits(1).complains("cannot find git");
}
