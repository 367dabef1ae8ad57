use crate::support::Sandbox;

fn with_second_tree() -> Sandbox {
    let sandbox = Sandbox::armed();
    sandbox.sh("git worktree add -q -b second ~/second main");
    sandbox
}

#[test]
fn an_overlap_names_the_holder_and_the_shared_paths() {
    let sandbox = with_second_tree();
    let ran = sandbox.run("cd ~/second; firegate scope-arm 8 --path 'src/*/new/*.rs'").exits(3);
    assert_eq!(
        ran.complains("LIB-7").complains("src/loans/new/x.rs").json()["kind"],
        "scope-locked"
    );
    // An exclusion on either side frees a path, and collateral locks nothing.
    sandbox.sh("cd ~/second
         firegate scope-arm 8 --path src/loans/archive.ts --path README.md \
             --path docs --exclude docs/loans.md");
    sandbox
        .run("firegate scope-widen --path src/loans/archive.ts --reason r")
        .exits(3)
        .complains("that of 8");
    sandbox.show_write("src/loans/archive.ts", "x").is("deny");
    sandbox.sh("cd ~/second; firegate scope-arm 8 --path src --allow-overlap");
}

#[test]
fn a_lock_ends_with_its_fire_or_its_work_tree() {
    let work = "cd ~/second; echo more >> src/fines/rate.ts; git commit -qam Work";
    for ending in [
        "rm -rf ~/second",
        "git worktree remove ~/second",
        "cd ~/second; firegate scope-disarm",
        &format!("{work}; git push -q origin HEAD:main"),
    ] {
        let sandbox = with_second_tree();
        sandbox.sh("cd ~/second; firegate scope-arm 8 --path src/fines");
        sandbox.run("firegate scope-arm LIB-7 --path src").exits(3);
        sandbox.sh(ending);
        sandbox.sh("firegate scope-arm LIB-7 --path src");
    }
}

#[test]
fn of_32_racing_arms_one_wins() {
    let sandbox = Sandbox::on_main();
    let ran = sandbox.sh("for n in {1..32}; do
         git worktree add -q --detach --no-checkout ~/t$n
         done
         for n in {1..32}; do
         (cd ~/t$n; firegate scope-arm $n --path src/loans &>/dev/null && echo 0 || echo $?) &
         done
         wait");
    let count = |code| ran.stdout.lines().filter(|line| *line == code).count();
    assert_eq!((count("0"), count("3")), (1, 31));
}
