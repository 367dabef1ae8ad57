use crate::support::Sandbox;

const TOKEN: &str = "ghp_$(printf q7Rk2Vx9Lm4Tz8Bn1Wc5Hd3Jf6Gs0Yp2Ue4A)";

#[test]
fn an_edit_that_git_is_told_to_overlook_is_seen() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = Sandbox::armed();
        sandbox
            .sh(&format!("git update-index {mark} Makefile docs/fines.md; echo drift >> Makefile"));
        sandbox
            .run("firegate done")
            .exits(6)
            .complains("scope-exceeded:Makefile")
            .never_says("fines.md");
        sandbox.run("firegate finish").exits(1).complains("Makefile");
    }
}

#[test]
fn gates_run_on_the_submodule_that_the_result_names() {
    let sandbox = Sandbox::on_main();
    sandbox.write(
        ".firegate.toml",
        "[[gate]]\nname = 'test'\nrun = ['grep', 'one', 'vendor/version']\n",
    );
    sandbox.sh(r#"git config --global protocol.file.allow always
           git init -q ~/vendor
           (cd ~/vendor; echo one > version; git add -A; git commit -qm One)
           git submodule -q add ~/vendor vendor
           git add -A; git commit -qm Vendor; git push -q
           firegate trust --yes
           git switch -qc work
           firegate scope-arm LIB-7 --path docs/
           echo work >> docs/loans.md; git commit -qam Work
           (cd ~/vendor; echo two > version; git commit -qam Two)
           git clone -q "$ORIGIN" ~/theirs; cd ~/theirs
           git update-index --cacheinfo 160000,$(git -C ~/vendor rev-parse HEAD),vendor
           git commit -qm Bump; git push -q"#);
    sandbox.run("firegate finish").exits(4).says("gates-failed");
    sandbox.sh("grep one vendor/version; echo one more >> vendor/version; firegate verify");
    sandbox.run("firegate done").exits(4).complains("The submodule vendor holds uncommitted");
}

#[test]
fn plain_diff_verify_points_at_drift_on_disk() {
    let sandbox = Sandbox::armed();
    sandbox.sh("firegate diff-verify").never_says("uncommitted");
    sandbox
        .sh("echo drift >> Makefile; firegate diff-verify")
        .complains("uncommitted drift")
        .complains("Makefile");
}

#[test]
fn a_newer_record_is_not_overwritten() {
    let sandbox = Sandbox::armed();
    let file = ".git/firegate/issues/LIB-7/progress.json";
    sandbox.write(file, r#"{"version":2,"data":{}}"#);
    sandbox.run("firegate scope-disarm").exits(1).complains("upgrade");
    assert_eq!(sandbox.read(file), r#"{"version":2,"data":{}}"#);
}

#[test]
fn a_token_in_a_commit_message_is_stopped_and_not_shown() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes --host claude");
    let commit = format!("git commit -q --allow-empty -m \"Use {TOKEN}\"");
    sandbox
        .run(&commit)
        .exits(1)
        .complains("provider-token:the commit's message")
        .never_says("q7Rk");
    sandbox.run(&format!("{commit} -n; git push -q")).exits(1).complains("the message of");
    sandbox
        .run("firegate diff-verify --optional")
        .exits(6)
        .complains("the message of")
        .never_says("q7Rk");
}

#[test]
#[cfg(target_os = "linux")]
fn an_untouched_template_from_the_command_line_still_aborts_the_commit() {
    let sandbox = Sandbox::armed();
    sandbox.sh("firegate init --yes --host claude; echo Subject > ~/template");
    sandbox
        .run("GIT_EDITOR=true git commit --allow-empty -t ~/template")
        .exits(1)
        .complains("Aborting");
}

#[test]
fn a_decision_that_hangs_is_denied_before_the_host_gives_up() {
    let sandbox = Sandbox::armed();
    sandbox.sh("mkfifo .git/firegate/halt.json");
    sandbox.show_write("src/loans/due.ts", "x").is("deny").says("it took over 20 s");
}
