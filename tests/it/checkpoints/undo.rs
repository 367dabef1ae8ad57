//! The suggested commands are run for real: they must be allowed, and must work.

use super::*;
use crate::support::storable;

/// Runs what the post-tool hook suggests, after showing it to the pre-tool hook, and expects no
/// drift to remain.
#[track_caller]
fn undo_in(sandbox: &Sandbox, cwd: &str) {
    let told = sandbox.after_script_in(cwd);
    assert!(!undos_in(&told).is_empty(), "{told}");
    for command in undos_in(&told) {
        let reply = sandbox.call_in(cwd, "Bash", json!({"command": command}));
        assert!(matches!(reply.verdict.as_str(), "allow" | "pass"), "{command}: {reply:?}");
        sandbox.sh(&format!("cd ./{cwd}\n{command}"));
    }
    assert_eq!(sandbox.reason_to_go_on(), "", "after {told}");
}

const EVERY_KIND_OF_DRIFT: &str = "echo x >> src/fines/rate.ts
    echo x >> CLAUDE.md
    rm docs/fines.md
    chmod +x Makefile
    mkdir -p notes
    echo x > notes/new.txt
    ln -sf seed.sh tools/link
    ln -sf ../README.md tools/seed.sh";

#[test]
fn unstaged_staged_and_committed_drift_all_come_back_out() {
    for then in [
        "",
        "git add -A",
        "git add -A; git commit -qnm Drift",
        "git add -A; git commit -qnm Drift; echo y >> Makefile",
    ] {
        let sandbox = Sandbox::armed().with_git_hooks();
        sandbox.sh(&format!("{WORK}; {EVERY_KIND_OF_DRIFT}; {then}"));
        undo_in(&sandbox, "");
        let left = sandbox.sh("git add -A; git diff --cached --name-only main").stdout;
        assert_eq!(left, "src/loans/due.ts\nsrc/loans/renew.ts\n", "{then}");
    }
}

#[test]
fn odd_names_are_taken_literally_from_any_directory() {
    let names = r#"'-rf' 'a b' "it's" '$(touch pwned)' 'src/l*' 'src/[l]oans' ':(top)x' \
          $'one\ntwo' $'caf\xe9' 'back\slash'"#;
    let names = storable(names);
    for (cwd, then) in
        [("", ""), ("docs", ""), ("", "git add -A; git commit -qm Odd"), ("docs", "git add -A")]
    {
        let sandbox = Sandbox::armed();
        sandbox.sh(&format!("touch -- {names}; {then}\n{WORK}"));
        undo_in(&sandbox, cwd);
        assert_eq!(sandbox.sh("git status --porcelain").stdout, " M src/loans/due.ts\n");
    }
}

#[test]
fn a_persons_earlier_changes_are_restored_and_not_discarded() {
    let edits = "echo agent | tee -a docs/fines.md idea.txt Makefile";
    let committed = format!("{edits}; git add -A; git commit -qnm All");
    for drift in
        [edits, &committed, "git add -A; git commit -qnm All", "git checkout -q .; git clean -qf"]
    {
        let sandbox = Sandbox::new().with_git_hooks();
        sandbox.sh("echo mine >> docs/fines.md; echo idea > idea.txt; rm Makefile");
        sandbox.arm();
        sandbox.sh(drift);
        undo_in(&sandbox, "");
        assert_eq!(
            [sandbox.read("docs/fines.md"), sandbox.read("idea.txt")],
            ["# Fines\nmine\n", "idea\n"]
        );
        assert_eq!(
            sandbox.sh("git status --porcelain").stdout,
            " D Makefile\n M docs/fines.md\n?? idea.txt\n",
            "{drift}"
        );
    }
}

#[test]
fn commits_from_before_arming_are_kept() {
    let sandbox = Sandbox::new().with_git_hooks();
    sandbox.sh("echo mine >> docs/fines.md; git commit -qam Mine");
    sandbox.arm();
    assert_eq!(sandbox.after_script(), "");
    sandbox.sh("echo agent >> docs/fines.md; git commit -qnam Drift");
    undo_in(&sandbox, "");
    assert_eq!(sandbox.read("docs/fines.md"), "# Fines\nmine\n");
}

#[test]
fn drift_in_a_merge_goes_back_to_the_bases_version() {
    let sandbox = Sandbox::armed();
    sandbox.teammate_lands("echo theirs >> docs/fines.md");
    sandbox.sh("git merge -q --no-commit origin/main; echo agent >> docs/fines.md");
    undo_in(&sandbox, "");
    assert_eq!(sandbox.read("docs/fines.md"), "# Fines\ntheirs\n");
}

#[test]
fn a_secret_leaves_the_history_and_stays_on_disk() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        "git add -f .env
         git commit -qm Oops
         {WORK}
         git commit -qam Work"
    ));
    undo_in(&sandbox, "");
    sandbox.sh("git commit -qm Work
         firegate diff-verify
         git grep -q work HEAD -- src/loans/due.ts
         test -f .env");
}

#[test]
fn the_report_undoes_drift_on_a_branch_that_is_not_checked_out() {
    let sandbox = Sandbox::armed();
    let verify = format!("firegate diff-verify --head {BRANCH}");
    let report = sandbox
        .run(&format!(
            "{DRIFT}
             git commit -qam Drift
             git switch -q main
             {verify}"
        ))
        .exits(6)
        .json();
    sandbox.sh(&format!("{}; {verify}", report["findings"][0]["undo"].as_str().unwrap()));
}

#[test]
fn snapshots_outlive_gc_and_are_never_pushed() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo idea > idea.txt; echo private > server.pem");
    sandbox.arm();
    sandbox.sh(r#"git gc -q --prune=now
           git init -q --bare ~/mirror.git
           git push -q --mirror ~/mirror.git
           test -z "$(git log --all --format=%h -- idea.txt)"
           git cat-file -e $(git hash-object idea.txt)
           test -z "$(git cat-file -t $(git hash-object server.pem))"
           test -z "$(git -C ~/mirror.git cat-file -t $(git hash-object idea.txt))"
           git commit -q --allow-empty -m Later
           echo again >> docs/fines.md
           first=$(git rev-parse FIREGATE_HEAD)
           firegate scope-disarm
           firegate scope-arm LIB-8 --path src/
           git gc -q --prune=now
           git cat-file -e $first"#);
}
