use super::{advance_main, fire, gate, kind, state};
use crate::support::{Ran, Sandbox};

const NEW_RATE: &str = "echo 30 > src/fines/rate.ts; echo new > src/fines/new.ts";

fn log(sandbox: &Sandbox, rev: &str) -> String {
    sandbox.sh(&format!("git log --first-parent --format=%s {rev}")).stdout.replace('\n', "|")
}

/// Runs a `finish` that must end with `code` and change nothing.
#[track_caller]
fn changes_nothing(sandbox: &Sandbox, flags: &str, code: i32) -> Ran {
    let before = state(sandbox);
    let ran = sandbox.run(&format!("firegate finish {flags}")).exits(code);
    assert_eq!(state(sandbox), before);
    ran
}

fn hook(sandbox: &Sandbox, file: &str, script: &str) {
    sandbox.sh(&format!(
        "mkdir -p \"$(dirname {file})\"
         printf '#!/bin/sh\\n%s\\n' '{script}' > {file}
         chmod +x {file}"
    ));
}

#[test]
fn it_rebases_proves_the_result_and_pushes_through_the_hooks() {
    let sandbox =
        fire(&gate("test", "test -f node_modules/pad/index.js && grep 30 src/fines/rate.ts"));
    hook(&sandbox, ".git/hooks/pre-push", "tee ~/pushed | firegate hook pre-push \"$@\"");
    sandbox.sh("echo 7 > src/loans/due.ts
         git commit -qam 'Shorten\n\n# Why' --cleanup=verbatim \
             --author 'Other <o@example.com>' --date 2020-01-02T03:04:05+02:00");
    let details = "git log -2 --format='%an %ae %aI %B'";
    let before = sandbox.sh(details).stdout;
    advance_main(&sandbox, NEW_RATE);
    sandbox.sh("git fetch -q");
    changes_nothing(&sandbox, "--dry-run", 0).says("rebase");

    assert_eq!(kind(&sandbox.sh("cd src; firegate finish")), "pushed");
    assert_eq!(log(&sandbox, "origin/work"), "Shorten|Renew twice|Move on|Configure|Start|");
    assert_eq!(sandbox.sh(details).stdout, before);
    assert_eq!(sandbox.sh("git status -sb").stdout, "## work...origin/work\n");
    assert_eq!(
        sandbox
            .sh("grep -q work ~/pushed
            firegate diff-verify >&2
            firegate context")
            .json()["gates"][0]["state"],
        "passed"
    );
}

#[test]
fn a_pushed_branch_gets_the_base_merged_in() {
    let sandbox = fire("");
    sandbox.sh("git push -qu origin work");
    advance_main(&sandbox, NEW_RATE);
    hook(&sandbox, ".git/hooks/pre-merge-commit", "test -f ~/agreed");
    changes_nothing(&sandbox, "", 1).complains("git merge");
    assert_eq!(sandbox.sh("touch ~/agreed; firegate finish").json()["method"], "merge");
    assert_eq!(
        log(&sandbox, "origin/work"),
        "Merge branch 'origin/main' into work|Renew twice|Configure|Start|"
    );
}

#[test]
fn a_conflict_drift_or_a_halt_changes_nothing() {
    let sandbox = fire("");
    sandbox.sh("echo drift >> docs/fines.md");
    changes_nothing(&sandbox, "", 1).complains("uncommitted changes: commit or undo docs/fines.md");
    sandbox.sh("git commit -qam Drift");
    changes_nothing(&sandbox, "--merge", 6).complains("scope-exceeded:docs/fines.md");
    advance_main(&sandbox, "echo '// thrice' >> src/loans/renew.ts");
    changes_nothing(&sandbox, "", 1).says(r#""conflicts":["src/loans/renew.ts"]"#);
    sandbox.sh("touch .firegate-halt");
    changes_nothing(&sandbox, "", 3).complains("halted");
}

#[test]
fn a_red_gate_or_a_refused_push_changes_nothing() {
    let sandbox = fire(&gate("test", ". ~/gate"));
    advance_main(&sandbox, NEW_RATE);
    sandbox.sh("echo '! grep 30 src/fines/rate.ts' > ~/gate; firegate verify");
    changes_nothing(&sandbox, "--merge", 4).says("gates-failed");
    assert_eq!(sandbox.sh("firegate context").json()["gates"][0]["state"], "passed");
    sandbox.sh("echo 'echo tidy | tee src/fines/rate.ts' > ~/gate");
    changes_nothing(&sandbox, "", 4).says("saved as the checkpoint before-finish");
    sandbox.sh("echo 'firegate halt --all' > ~/gate");
    changes_nothing(&sandbox, "", 3).complains("halted");
    sandbox.sh("echo true > ~/gate; firegate resume --all");
    hook(&sandbox, "$ORIGIN/hooks/pre-receive", "echo closed for the day; exit 1");
    changes_nothing(&sandbox, "", 1).complains("closed for the day");
}

#[test]
fn a_person_merges_into_a_protected_branch_and_its_checkout_follows() {
    let sandbox = fire("");
    sandbox.show_bash("firegate finish --merge").is("deny");
    sandbox.sh("firegate init --yes --host claude
         git status --porcelain | cut -c4- >> .git/info/exclude");
    sandbox.sh("git worktree add -q ~/main main
         cd ~/main
         echo mine | tee -a src/loans/renew.ts docs/fines.md");
    changes_nothing(&sandbox, "--merge", 1).complains("would overwrite");
    sandbox.sh("cd ~/main; grep mine src/loans/renew.ts; git restore src");
    advance_main(&sandbox, NEW_RATE);

    assert_eq!(kind(&sandbox.sh("firegate finish --merge")), "merged");
    assert_eq!(log(&sandbox, "main"), "Renew twice|Move on|Configure|Start|");
    assert_eq!(sandbox.sh("cd ~/main; git status --porcelain").stdout, " M docs/fines.md\n");
    sandbox.sh("firegate context").says("The work is merged");
    changes_nothing(&sandbox, "--merge", 0).says("merged");
}

#[test]
fn a_persons_earlier_changes_stay_as_they_are() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("git switch -qc work
         echo mine >> docs/fines.md
         echo mine | tee notes.txt src/loans/due.ts");
    sandbox.arm();
    changes_nothing(&sandbox, "", 1).complains("adds nothing");
    sandbox.sh("echo 7 >> src/loans/due.ts");
    changes_nothing(&sandbox, "", 1).complains("commit or undo src/loans/due.ts");
    sandbox.sh("git commit -qm Shorten src");
    advance_main(&sandbox, NEW_RATE);
    assert_eq!(
        sandbox.sh("firegate finish >&2; git status --porcelain").stdout,
        " M docs/fines.md\n?? notes.txt\n"
    );
}

#[test]
fn a_conflict_with_a_local_base_can_be_resolved_by_hand() {
    let sandbox = fire("");
    sandbox.sh(&format!(
        "git worktree add -q ~/main main
         cd ~/main
         {NEW_RATE}
         echo '// thrice' >> src/loans/renew.ts
         git add -A
         git commit -qm 'Move on'"
    ));
    changes_nothing(&sandbox, "--merge", 1).complains("git rebase main");
    sandbox.sh("git rebase -q -X theirs main; firegate diff-verify; firegate finish --merge");
    assert_eq!(log(&sandbox, "main"), "Renew twice|Move on|Configure|Start|");
}

#[test]
fn rewritten_commits_are_signed_and_announced_and_repeats_are_dropped() {
    let sandbox = fire("");
    let signer = r#"cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo a-signature"#;
    hook(&sandbox, "~/signer", signer);
    hook(&sandbox, ".git/hooks/pre-rebase", "test -f ~/agreed");
    hook(&sandbox, ".git/hooks/post-rewrite", "cat > ~/rewritten");
    let old =
        sandbox.sh("echo 7 > src/loans/due.ts; git commit -qam Shorten; git rev-parse HEAD").stdout;
    advance_main(&sandbox, &format!("{NEW_RATE}; echo '// twice' >> src/loans/renew.ts"));
    sandbox.sh("git config commit.gpgSign true; git config gpg.program ~/signer");
    changes_nothing(&sandbox, "", 1).complains("pre-rebase");
    sandbox
        .sh("touch ~/agreed; firegate finish; git cat-file commit HEAD")
        .says("gpgsig a-signature");
    assert_eq!(log(&sandbox, "work"), "Shorten|Move on|Configure|Start|");
    assert_eq!(
        sandbox.read("../rewritten"),
        format!("{} {}", old.trim(), sandbox.sh("git rev-parse HEAD").stdout)
    );
}

#[test]
fn a_base_that_only_the_remote_has_gets_a_local_branch() {
    let sandbox = Sandbox::new();
    sandbox.sh("git branch -qD main");
    sandbox.arm();
    sandbox.sh("firegate finish --merge");
    assert_eq!(log(&sandbox, "main"), "Renew twice|Start|");
    changes_nothing(&sandbox, "--merge", 0).says("merged");
}

#[test]
fn unpushed_work_on_the_base_is_not_the_fires() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("echo early >> docs/fines.md; git commit -qam Early; git switch -qc work");
    sandbox.arm();
    sandbox.sh("echo 7 > src/loans/due.ts; git commit -qam Shorten; firegate finish");
}

#[test]
fn fires_that_finish_at_once_land_in_a_line() {
    let sandbox = Sandbox::on_main();
    sandbox.write("../.config/firegate/config.toml", gate("slow", "sleep 0.2"));
    sandbox.sh(r#"git branch epic
           for name in loans fines text; do (
           git worktree add -q -b $name ~/$name epic
           cd ~/$name
           firegate scope-arm $name --path src/$name --base epic
           echo new > src/$name/new.ts
           git add -A
           git commit -qm $name
           ) done
           for name in loans fines text; do (cd ~/$name
           exec firegate finish --merge) & jobs+=($!); done
           for job in "${jobs[@]}"; do wait $job; done"#);
    assert_eq!(log(&sandbox, "epic").matches('|').count(), 4);
    assert_eq!(sandbox.sh("git diff --name-only main epic").stdout.lines().count(), 3);
}
