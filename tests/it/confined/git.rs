use super::armed;

#[test]
fn a_commit_works_with_the_hooks_and_takes_no_stray_along() {
    let Some(sandbox) = armed() else { return };
    sandbox.sh("firegate init --yes --host claude; rm -f .firegate.toml");
    let commit = "echo x >> src/loans/due.ts; git status -s; git add -A; git commit -qm Work";
    assert_eq!(sandbox.confined(commit).exits(0).stderr, "");
    sandbox.confined(&format!("cp README.md stray.md; {commit}")).exits(0).complains("moved aside");
    assert_eq!(sandbox.sh("git diff --name-only HEAD~2").stdout, "src/loans/due.ts\n");
    sandbox.sh("git fsck --strict; firegate diff-verify --worktree");
}

#[test]
fn the_rest_of_the_git_directory_is_closed() {
    let Some(sandbox) = armed() else { return };
    sandbox.sh("git branch other
         echo x >> docs/loans.md
         git stash -q
         git tag v1");
    let state = "git for-each-ref; git stash list; git config -l; git fsck; git symbolic-ref HEAD
                 git reflog --format=%gs | tail -3; git status --short
                 cat .git/hooks/* .git/info/*";
    let before = sandbox.sh(state).stdout;
    for script in [
        "git branch -D other",
        "git branch -f main HEAD",
        "git tag -d v1",
        "git update-ref -d HEAD",
        "git symbolic-ref HEAD refs/heads/main",
        "git stash clear",
        "git config core.hooksPath /dev/null",
        "echo x > .git/hooks/pre-commit",
        "echo '*' >> .git/info/exclude",
        "rm -r .git",
        "mv .git $TMPDIR/",
    ] {
        sandbox.confined(script).complains("git-directory:");
        assert_eq!(sandbox.sh(state).stdout, before, "{script}");
    }
}

#[test]
fn a_linked_work_tree_commits_and_leaves_the_main_one_alone() {
    let Some(sandbox) = armed() else { return };
    sandbox.sh("firegate scope-disarm; git worktree add -q ../linked -b fix/logs
                cd ../linked; firegate scope-arm LIB-7 --from-description ~/issue.md");
    let run = |script: &str| {
        sandbox.run(&format!(
            "cd ../linked
         firegate run -- sh -c '{script}'"
        ))
    };
    assert_eq!(run("echo x >> src/loans/due.ts; git commit -qam Work").exits(0).stderr, "");
    run("cp README.md ../library/src/loans/due.ts").exits(1).complains("main-checkout:");
    run("cp README.md ../library/.git/index").exits(1).complains("git-directory:.git/index");
    assert_eq!(sandbox.status(), "");
    sandbox.sh("git log -1 fix/logs").says("Work");
}
