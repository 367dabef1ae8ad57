use serde_json::{Value, json};

use crate::support::Sandbox;

const EVERYTHING: &str = "ls ~; git branch; git worktree list";

fn row(sandbox: &Sandbox, issue: &str) -> Value {
    let list = sandbox.sh("firegate list --all").json();
    list["fires"].as_array().unwrap().iter().find(|row| row["issue"] == issue).unwrap().clone()
}

#[test]
fn start_makes_a_guarded_work_tree_beside_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.sh("firegate init --yes --host claude");
    sandbox.write(".firegate/issues/LIB-8.md", "# Round the fines\nFiles: src/fines/\n");
    let started = sandbox.sh("cd src; firegate start lib-8").json();
    assert_eq!(started["worktree"], json!(sandbox.home.join("library-lib-8")));
    assert_eq!(started["branch"], "feat/lib-8-round-the-fines");
    sandbox.sh("cd ~/library-lib-8
        git diff --quiet main
        grep -q firegate .claude/settings.local.json");
    sandbox
        .run("cd ~/library-lib-8; echo x >> Makefile; git commit -qam Drift")
        .exits(1)
        .complains("scope-exceeded:Makefile");
    sandbox.run("firegate start lib-8").exits(3).complains("library-lib-8");
    let row = row(&sandbox, "LIB-8");
    assert_eq!(
        (&row["state"], &row["changes"], &row["drift"]),
        (&json!("in_progress"), &json!(1), &json!(["Makefile"]))
    );
}

#[test]
fn a_failed_start_leaves_nothing_behind() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("firegate start 1 --path src/loans
         mkdir ~/library-3
         git switch -qc broken
         echo '[[' > .firegate.toml
         git add -A
         git commit -qm Break
         git switch -q main");
    let before = sandbox.sh(EVERYTHING).stdout;
    sandbox.run("firegate start 2 --path src").exits(3).complains("scope-locked");
    sandbox.run("firegate start 2").exits(3);
    sandbox.run("firegate start 2 --path docs --base nowhere").exits(1).complains("nowhere");
    sandbox.run("firegate start 2 --path docs --base broken").exits(1).complains(".firegate.toml");
    sandbox.run("firegate start 3 --path docs").exits(1).complains("in the way");
    assert_eq!(sandbox.sh(EVERYTHING).stdout, before);
}

#[test]
fn starting_again_keeps_the_earlier_work() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("firegate start 1 --path docs
             cd ~/library-1
             echo kept > docs/new.md
             git add -A
             git commit -qm Work");
    sandbox.sh("rm -rf ~/library-1");
    assert_eq!(row(&sandbox, "1")["state"], "pending");
    sandbox.sh("firegate start 1 --path docs
         cd ~/library-1
         echo loose > docs/loose.md
         firegate scope-disarm");
    sandbox.sh("firegate start 1 --path docs");
    assert_eq!(
        sandbox.read("../library-1/docs/new.md") + &sandbox.read("../library-1/docs/loose.md"),
        "kept\nloose\n"
    );
}

#[test]
fn list_says_what_holds_a_fire_up() {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate/issues/2.md", "---\nblocked_by: 1\n---\nFiles: src/fines/\n");
    sandbox.write("../.config/firegate/config.toml", "[pipeline]\nlock_stale_after = '1ms'\n");
    sandbox.sh("firegate start 1 --path docs
         firegate start 2
         firegate start 3 --path tools
         firegate start 4 --path tests
         firegate halt 3
         echo { > .git/firegate/fires/linked-library-4/fire.json");
    assert_eq!(row(&sandbox, "1")["hold"]["kind"], "stalled");
    assert_eq!(row(&sandbox, "2")["hold"], json!({"kind": "blocked", "on": "1"}));
    sandbox
        .sh("firegate list --format text")
        .says("blocked on a halt")
        .says("library-4/fire.json is corrupt");
    sandbox.sh("cd ~/library-1
         echo x > docs/new.md
         git add -A
         git commit -qm Work
         cd -
         git merge -q feat/1");
    assert_eq!(
        (&row(&sandbox, "1")["state"], &row(&sandbox, "2")["hold"]["kind"]),
        (&json!("done"), &json!("stalled"))
    );
}

#[test]
fn claude_code_is_told_of_each_tree_while_it_is_there() {
    const FILE: &str = ".claude/settings.local.json";
    let own = r#"{"permissions": {"additionalDirectories": ["../notes"]}}"#;
    for (options, before) in [("", Some(own)), ("--shared", None)] {
        let sandbox = Sandbox::on_main();
        before.inspect(|own| sandbox.write(FILE, own));
        let listed = || {
            let settings: Value = serde_json::from_str(&sandbox.read(FILE)).unwrap();
            settings["permissions"]["additionalDirectories"].to_string()
        };
        let expected = |trees: &str| {
            let users = before.map_or("", |_| r#""../notes","#);
            sandbox.fill(&format!("[{users}{trees}]"))
        };
        sandbox.sh(&format!(
            "firegate init --yes --host claude {options}
             firegate start 1 --path docs
             firegate start 2 --path tools
             git check-ignore {FILE}"
        ));
        assert_eq!(listed(), expected(r#""{home}/library-1","{home}/library-2""#));
        sandbox.sh("rm -r ~/library-1
             firegate start 3 --path src
             firegate cleanup 2 --remove-worktree");
        assert_eq!(listed(), expected(r#""{home}/library-3""#));
        sandbox.sh("firegate uninstall --yes");
        assert_eq!(std::fs::read_to_string(sandbox.repo.join(FILE)).ok().as_deref(), before);
    }
}
