//! What `diff-verify` counts as a change, and what it reports.

use super::*;
use crate::support::storable;

#[test]
fn the_report_groups_files_and_offers_both_ways_out() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        "{DRIFT}
         echo more | tee -a README.md src/loans/archive.ts CLAUDE.md
         git commit -qam Work"
    ));
    let ran = sandbox.run("firegate diff-verify").exits(6);
    assert!(ran.stderr.contains(RATE_EXCEEDED));
    assert_eq!(paths(&ran, "offending"), ["CLAUDE.md", RATE, "src/loans/archive.ts"]);
    assert_eq!(paths(&ran, "checked").len(), 5);
    let report = ran.json();
    assert_eq!(report["kind"], "scope-exceeded");
    assert_eq!(report["collateral"], json!([{"path": "README.md", "rule": "readme"}]));
    let lines: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["addToIssue"].clone())
        .collect();
    assert_eq!(lines, [Value::Null, json!("- `src/fines/rate.ts`"), Value::Null]);
    sandbox
        .run("firegate diff-verify --format text")
        .says("In scope (1)")
        .says("Collateral (1)")
        .says("Offending (3)");
}

#[test]
fn the_line_for_the_issue_grants_the_path() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir -p 'app/[id]'
         touch rate.ts 'app/[id]/a b.tsx'
         git add -A
         git commit -qm Work");
    let verify = "firegate diff-verify --from-description ~/issue.md";
    let report = sandbox.run(verify).exits(6).json();
    let lines = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["addToIssue"].as_str().unwrap());
    sandbox.write(
        "../issue.md",
        format!("## Scope\n- `src/loans/`\n{}\n", lines.collect::<Vec<_>>().join("\n")),
    );
    sandbox.sh(verify);
}

#[test]
fn renames_modes_links_and_submodule_pointers_are_changes() {
    let sandbox = Sandbox::armed();
    sandbox.sh("git mv src/fines/rate.ts src/loans/rate.ts
         chmod +x tools/seed.sh
         ln -s loans.md docs/link.md
         git add -A
         git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),vendor/lib
         git commit -qm Work");
    let ran = sandbox.run("firegate diff-verify").exits(6);
    assert_eq!(paths(&ran, "offending"), ["docs/link.md", RATE, "tools/seed.sh", "vendor/lib"]);
}

#[test]
fn each_target_sees_its_own_state() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        "{DRIFT}
         git add -A
         git show HEAD:{RATE} > {RATE}
         echo x >> docs/fines.md
         touch notes.txt a.log"
    ));
    sandbox.sh("firegate diff-verify");
    assert_eq!(paths(&sandbox.run("firegate diff-verify --staged"), "offending"), [RATE]);
    assert_eq!(
        paths(&sandbox.run("firegate diff-verify --worktree"), "offending"),
        ["docs/fines.md", "notes.txt", RATE]
    );
    sandbox.sh("git commit -qm Drift; firegate diff-verify --head HEAD~1");
    sandbox.run("firegate diff-verify --head nowhere").exits(1).complains("nowhere");
    sandbox.run("firegate diff-verify --staged --worktree").exits(2);
}

#[test]
fn a_persons_earlier_changes_count_only_once_the_fire_adds_to_them() {
    let sandbox = Sandbox::new();
    sandbox.sh(&storable(
        r"echo mine >> docs/fines.md; echo idea > $'caf\xe9.txt'; rm Makefile
        echo staged >> package.json
        git add package.json; truncate -s 20M data.bin",
    ));
    sandbox.arm();
    let ran = sandbox.sh("touch docs/fines.md; firegate diff-verify --worktree");
    assert_eq!(paths(&ran, "checked"), ["src/loans/renew.ts"]);
    let ran = sandbox
        .run(
            "echo more | tee -a docs/fines.md data.bin > /dev/null
             firegate diff-verify --worktree",
        )
        .exits(6);
    assert_eq!(paths(&ran, "offending"), ["data.bin", "docs/fines.md"]);
}

#[test]
fn line_endings_are_read_as_git_would_store_them() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!("git config core.autocrlf true; {DRIFT}; git commit -qam Drift"));
    sandbox.write(RATE, "export const cents = 20\r\n");
    sandbox.sh("firegate diff-verify --worktree");
}

#[test]
fn a_secret_in_any_new_commit_is_found_and_never_echoed() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        "{TOKEN_LINE} >> src/loans/due.ts
         git add -f .env
         git commit -qam Oops
         git tag oops
         echo '// clean' > src/loans/due.ts
         git rm -q --cached .env
         git commit -qam Undo"
    ));
    let commit = sandbox.sh("git rev-parse oops").stdout;
    let ran =
        sandbox.run("firegate diff-verify").exits(6).says(commit.trim()).never_says(TOKEN_PART);
    assert_eq!(paths(&ran, "offending"), [".env", "src/loans/due.ts"]);
}

#[test]
fn a_secret_that_the_base_has_is_not_new() {
    let sandbox = Sandbox::armed();
    sandbox.sh("sed -i '1i // first' src/loans/due.ts; git commit -qam Work");
    sandbox.teammate_lands(&format!("{TOKEN_LINE} >> src/loans/due.ts; echo old > old.pem"));
    sandbox.sh(&format!(
        "git merge -q --no-edit origin/main
         {WORK}
         git commit -qam More
         firegate diff-verify"
    ));
}

#[test]
fn with_no_scope_it_stops_unless_told_to_check_secrets_alone() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("{DRIFT}; git commit -qam Drift"));
    let ran = sandbox.run("firegate diff-verify").exits(3).complains("scope-arm");
    assert_eq!((ran.json()["kind"].as_str(), paths(&ran, "checked").len()), (Some("no-scope"), 0));
    assert_eq!(sandbox.sh("firegate diff-verify --optional").json()["kind"], "no-scope");
    sandbox
        .run("echo Prose. | firegate diff-verify --from-description -")
        .exits(3)
        .complains("spec-parse-empty");
    sandbox
        .run("git add -f .env; git commit -qm Oops; firegate diff-verify --optional")
        .exits(6)
        .complains(".env");
    sandbox.arm();
    sandbox.run("firegate diff-verify LIB-8 --optional").exits(3).complains("LIB-7");
}

#[test]
fn a_profile_without_a_scope_counts_only_from_the_base() {
    let config = "[pipeline]\nprofile = 'aggressive'\n";
    let sandbox = Sandbox::new();
    sandbox.write(".firegate.toml", config);
    sandbox.run("git add -A; git commit -qm Loosen; firegate diff-verify").exits(3);
    sandbox.sh("git reset -q --hard HEAD~1");
    sandbox.land_config(config);
    assert_eq!(sandbox.sh("firegate diff-verify").json()["kind"], "no-scope");
}

#[test]
fn budgets_count_the_whole_change() {
    let sandbox = Sandbox::new();
    sandbox.land_config("[[rule]]\nid = 'small'\nmax_lines = 5\n");
    sandbox.arm();
    sandbox.sh("seq 4 > src/loans/a.ts; firegate diff-verify --worktree");
    sandbox
        .run("echo 5 > src/loans/b.ts; firegate diff-verify --worktree")
        .exits(6)
        .complains("small:6 lines changed");
}

#[test]
fn many_files_and_commits_are_all_judged() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        r#"for n in $(seq 300); do
            printf 'commit refs/heads/{BRANCH}\ncommitter D <d@example.com> %d +0000\ndata 0\n' \
              $((2000000000 + n))
            if [ $n = 1 ]; then echo 'from refs/heads/{BRANCH}^0'; fi
            printf 'M 100644 inline src/loans/d%d/f.ts\ndata <<END\n%d\nEND\n' $n $n
            if [ $n = 150 ]; then
                printf 'M 100644 inline src/loans/tls.key\ndata 0\nM 100644 inline stray\ndata 0\n'
            fi
            if [ $n = 151 ]; then echo 'D src/loans/tls.key'; fi
        done | git fast-import --quiet"#
    ));
    let ran = sandbox.run("firegate diff-verify").exits(6);
    assert_eq!(paths(&ran, "offending"), ["src/loans/tls.key", "stray"]);
    assert_eq!(paths(&ran, "checked").len(), 303);
}

#[test]
fn files_that_are_packed_as_deltas_of_each_other_are_read_exactly() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        "for n in $(seq 200); do (seq $n $((300 + n)); {TOKEN_LINE}) > src/loans/f$n.ts; done
        git add -A; git commit -qm Many"
    ));
    for by_offset in [true, false] {
        sandbox.sh(&format!("git -c repack.useDeltaBaseOffset={by_offset} repack -qadf"));
        let ran = sandbox
            .run("firegate diff-verify")
            .exits(6)
            .complains("provider-token:src/loans/f77.ts:302");
        assert_eq!(paths(&ran, "offending").len(), 200);
    }
}

#[test]
fn it_never_changes_the_repository() {
    let sandbox = Sandbox::armed();
    let listing = "find .git -type f -printf '%p %s %T@\\n' | sort";
    sandbox.sh(&format!("{DRIFT}; touch -d 2001-01-01 README.md; echo new > notes.txt"));
    let before = sandbox.sh(listing).stdout;
    sandbox
        .run(
            "firegate diff-verify
             firegate diff-verify --staged
             firegate diff-verify --worktree",
        )
        .exits(6);
    assert_eq!(sandbox.sh(listing).stdout, before);
}
