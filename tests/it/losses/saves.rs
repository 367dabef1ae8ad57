use crate::support::Sandbox;

const PRUNE: &str =
    "git reflog expire --expire=now --all; rm -f .git/FIREGATE_HEAD; git gc -q --prune=now";

/// Bash that sets `$token`. It is put together so that this file holds none.
const TOKEN: &str = "token=ghp_$(printf q7Rk2Vx9Lm4Tz8Bn1Wc5Hd3Jf6Gs0Yp2Ue4A)";

#[test]
fn an_undo_saves_every_kind_of_file_byte_for_byte_beyond_the_reach_of_gc() {
    let sandbox = Sandbox::armed();
    sandbox.sh(&format!(
        r#"git config filter.strip.clean 'grep -v ^OUT'
           printf '*.nb filter=strip\n*.txt text eol=lf\n' > .git/info/attributes
           {TOKEN}
           mkdir new
           printf 'code\nOUT kept\n' > new/a.nb
           printf 'one\r\n' > new/b.txt
           echo $token >> docs/fines.md
           (umask 077; echo KEY=hunter > new/.env.prod)
           head -c 17000000 /dev/urandom > new/big.bin
           git init -q new/spike; echo idea > new/spike/a
           ln -s nowhere new/link
           cp -a new ~/new; cp docs/fines.md ~
           firegate undo new docs/fines.md
           test -z "$(git status --porcelain)"
           git cat-file --batch-all-objects --batch > ~/objects
           if grep -aq -e hunter -e $token ~/objects; then exit 1; fi
           {PRUNE}
           firegate rollback before-undo-1 --yes
           diff -r --no-dereference new ~/new; cmp docs/fines.md ~/fines.md
           test -n "$(find new/.env.prod -perm 600)""#
    ));
}

#[test]
fn a_version_that_only_the_index_has_is_saved() {
    for command in
        ["firegate undo", "firegate rollback armed --yes", "git checkout HEAD -- Makefile"]
    {
        let sandbox = Sandbox::armed();
        sandbox.sh("echo staged >> Makefile; git add Makefile; echo later > Makefile");
        sandbox.agent_runs(command);
        sandbox.sh(if command.contains("rollback") { command } else { "true" });
        sandbox
            .sh("git diff --quiet HEAD -- Makefile; git log -g -p --root FIREGATE_HEAD")
            .says("+staged")
            .says("+later");
    }
}

#[test]
fn a_large_file_is_stored_once() {
    let sandbox = Sandbox::armed();
    let used = || {
        sandbox
            .sh("du -sk .git/firegate")
            .stdout
            .split('\t')
            .next()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    sandbox.sh("head -c 3000000 /dev/urandom > src/loans/a.bin
         git add -A
         git commit -qm Data
         git gc -q");
    sandbox.sh("for n in 1 2 3 4; do echo $n >> docs/loans.md; firegate checkpoint; done");
    assert!((2900..4000).contains(&used()), "{}", used());
}

#[test]
fn with_no_fire_a_named_discard_is_saved_first() {
    let sandbox = Sandbox::new();
    sandbox.agent_runs("touch src/loans/a.ts");
    for (path, discard) in [
        ("docs/fines.md", "git checkout -- docs"),
        ("idea.txt", "rm idea.txt"),
        ("Makefile", "git restore Makefile"),
    ] {
        sandbox.person_runs(&format!("echo mine >> {path}"));
        let reply = sandbox.agent_runs(discard).is("pass");
        sandbox.sh(reply.reason.split_once("To get it back: ").unwrap().1);
        assert!(sandbox.read(path).contains("mine"), "{discard}");
    }
}

#[test]
fn a_rollback_keeps_what_came_in_from_the_base() {
    let sandbox = Sandbox::armed();
    sandbox.sh(r#"echo good >> docs/loans.md
           git commit -qam Good
           firegate checkpoint
           git clone -q "$ORIGIN" ~/theirs
           (cd ~/theirs; echo theirs | tee -a Makefile > new.txt; git add -A
           git commit -qm Theirs; git push -q)
           git pull -q --no-rebase --no-edit origin main
           echo bad >> docs/loans.md"#);
    assert_eq!(
        sandbox.sh("firegate rollback --yes").json()["restored"],
        serde_json::json!(["docs/loans.md"])
    );
    assert_eq!(sandbox.sh("git status --porcelain").stdout, "");
}

#[test]
fn with_no_fire_the_suggested_undo_names_its_base() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo drift >> Makefile; git commit -qam Drift; echo more >> Makefile");
    let verify = "firegate diff-verify --base main --from-description ~/issue.md";
    let report = sandbox.run(verify).exits(6).json();
    sandbox.sh(&format!("{}; {verify}", report["findings"][0]["undo"].as_str().unwrap()));
    sandbox.sh("git show FIREGATE_HEAD:Makefile").says("more");
}

#[test]
fn old_session_checkpoints_are_pruned_and_named_ones_stay() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate checkpoint mine");
    for number in 0..23 {
        sandbox.agent_runs_as(&format!("s{number}"), &format!("echo {number} > note.txt"));
    }
    let listed = sandbox.sh("firegate checkpoint --list").says("\"mine\"").stdout;
    assert_eq!(listed.matches("\"session\"").count(), 20);
    sandbox.sh(&format!("{PRUNE}; firegate rollback session --yes; grep 21 note.txt"));
}
