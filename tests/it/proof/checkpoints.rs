use super::{fire, kind, state};

#[test]
fn rollback_restores_the_files_and_can_itself_be_undone() {
    let sandbox = fire("");
    sandbox.sh("echo a > src/loans/new.ts
         echo b >> docs/loans.md
         rm src/loans/due.ts
         git add docs");
    let first = state(&sandbox);
    sandbox.sh("firegate checkpoint first");
    assert_eq!(state(&sandbox), first);

    sandbox.sh("rm src/loans/new.ts
         mkdir -p src/loans/new.ts/deep
         echo c > 'src/loans/new.ts/deep/a b'
         echo d > src/loans/due.ts
         chmod +x src/loans/renew.ts
         ln -sfn ../text src/loans/fines-link");
    let second = state(&sandbox);
    sandbox.run("firegate rollback first").exits(2).complains("--yes");
    assert_eq!(state(&sandbox), second);
    let saved = sandbox.sh("cd src; firegate rollback --yes").json()["saved"]["name"].take();
    assert_eq!(state(&sandbox), first);
    assert_eq!(kind(&sandbox.sh("firegate rollback")), "unchanged");
    sandbox.sh(&format!("firegate rollback {saved} --yes"));
    assert_eq!(state(&sandbox), second);
}

#[test]
fn armings_snapshot_is_the_first_checkpoint() {
    let sandbox = fire("");
    sandbox.sh("echo staged > src/loans/new.ts
         git add -A
         firegate checkpoint
         firegate rollback armed --yes");
    assert_eq!(sandbox.sh("git status --porcelain").stdout, " M src/loans/renew.ts\n");
    let listed = sandbox.sh("firegate checkpoint --list").json();
    let names: Vec<_> =
        listed["checkpoints"].as_array().unwrap().iter().map(|found| &found["name"]).collect();
    assert_eq!(names, ["armed", "checkpoint-1", "before-rollback-2"]);
    sandbox.run("firegate rollback nope --yes").exits(1).complains("checkpoint-1");
}

#[test]
fn rollback_loses_nothing_large_secret_or_ignored() {
    let sandbox = fire("");
    sandbox.sh("echo small | tee grown.bin hidden.txt was-file > /dev/null; firegate checkpoint");
    sandbox.sh(
        "truncate -s 17M grown.bin big.bin; echo private > deploy.key; echo mine > hidden.txt
         rm was-file; mkdir was-file; echo kept > was-file/run.log
         printf 'hidden.txt\\n*.log\\n' > .gitignore",
    );
    let ran = sandbox.sh("firegate rollback --yes");
    assert_eq!(ran.json()["kept"], serde_json::json!(["was-file"]));
    sandbox.sh("git diff --quiet .gitignore
             grep small grown.bin hidden.txt
             ls big.bin deploy.key
             firegate rollback before-rollback-2 --yes
             test $(wc -c < grown.bin) -gt 100
             grep mine hidden.txt
             ls big.bin deploy.key was-file/run.log .env node_modules/pad/index.js");
    sandbox.run("git cat-file -e $(git hash-object deploy.key)").exits(1);
}

#[test]
fn a_checkpoint_outlives_pruning_and_is_never_pushed() {
    let sandbox = fire("");
    let commit =
        sandbox.sh("echo draft > src/loans/new.ts; firegate checkpoint draft").json()["commit"]
            .take();
    sandbox.sh("git init -q --bare ~/mirror; git push -q --mirror ~/mirror");
    sandbox.run(&format!("git -C ~/mirror cat-file -e {commit}")).exits(1);
    sandbox.sh("rm src/loans/new.ts
         git reset -q --hard main
         firegate scope-disarm
         firegate checkpoint later
         git reflog expire --expire=now --all
         git gc -q --prune=now");
    sandbox.run(&format!("git cat-file -e {commit}")).exits(1);
    sandbox.sh("firegate rollback draft --yes
         grep draft src/loans/new.ts
         grep twice src/loans/renew.ts");
}
