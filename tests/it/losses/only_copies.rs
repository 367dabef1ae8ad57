use crate::support::Sandbox;

/// Armed, with a person's ignored data from before.
fn with_data() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.person_runs(
        "printf '%s\n' '*.db' scans/ local/ trees/ >> .git/info/exclude
         mkdir -p scans/2026 local build
         echo rows | tee members.db src/loans/trial.db scans/2026/a.pdf
         echo KEY=1 | tee local/.env build/.env
         git worktree add -q --detach trees/other
         git worktree add -q --detach target/pages",
    );
    sandbox.arm();
    sandbox
}

#[test]
fn ignored_data_from_before_the_fire_takes_a_persons_yes() {
    let sandbox = with_data();
    for command in [
        "rm members.db",
        "rm -rf scans",
        ": > members.db",
        "cp README.md scans/2026/a.pdf",
        "rm src/loans/*.db",
        "find scans -name '*.pdf' -delete",
    ] {
        sandbox.show_bash(command).is("ask").says("only-copy:");
    }
    sandbox.show_write("members.db", "").is("ask");
    for command in ["rm -rf local", "rm -rf build", "rm -rf trees", "rm -rf target"] {
        sandbox.show_bash(command).is("deny");
    }
    for command in [
        "rm -rf dist node_modules",
        "mv members.db old.db",
        "echo more >> members.db",
        "touch members.db",
    ] {
        sandbox.show_bash(command).is("allow");
    }
}

#[test]
fn it_takes_one_with_no_fire_too_unless_a_waiver_says_that_it_can_be_made_again() {
    let sandbox = with_data();
    sandbox.sh("firegate scope-disarm");
    sandbox.show_bash("rm -r scans").is("ask");
    sandbox.write(".firegate.toml", "[[waiver]]\nrule = 'only-copy'\npaths = ['scans']\n");
    sandbox.show_bash("rm -r scans").is("pass");
}

#[test]
fn an_agent_removes_its_own_ignored_files_and_not_those_that_a_person_adds() {
    let sandbox = with_data();
    sandbox.agent_runs(
        "mkdir scans/new; bash -c 'date | tee scans/new/a.pdf; git init -q scans/new/x'",
    );
    sandbox.agent_runs("rm -rf scans/new").is("allow");
    sandbox.person_runs("mkdir scans/new; echo mine > scans/new/b.pdf");
    sandbox.agent_runs("rm -rf scans/new").is("ask");
}

#[test]
fn a_persons_change_in_scope_may_be_edited_and_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.person_runs("echo mine >> src/loans/due.ts; truncate -s 17M src/loans/big.bin");
    sandbox.arm();
    for command in [
        "git show HEAD:src/loans/due.ts > src/loans/due.ts",
        "cp README.md src/loans/due.ts",
        "git stash",
        "git stash push -m Aside src/loans",
        "sed -i s/a/b/ src/loans/big.bin",
    ] {
        sandbox.show_bash(command).is("ask");
    }
    for command in [
        "sed -i s/14/21/ src/loans/due.ts",
        "date >> src/loans/due.ts",
        "chmod +x src/loans/due.ts",
        "npx prettier --write src/loans/due.ts",
    ] {
        sandbox.show_bash(command).is("allow");
    }
    assert_ne!(sandbox.show_bash("git stash push docs").verdict, "ask");
}

#[test]
fn a_linked_fire_does_not_write_the_main_checkout() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("firegate start LIB-7 --path src/loans/");
    let tree =
        sandbox.sh("git worktree list --porcelain | sed -n 's/^worktree //p' | tail -1").stdout;
    let write = |path: String| {
        sandbox.call_in(
            tree.trim(),
            "Write",
            serde_json::json!({"file_path": path, "content": "x"}),
        )
    };
    write(sandbox.fill("{repo}/src/loans/due.ts"))
        .is("deny")
        .says("main-checkout")
        .says(tree.trim());
    write(format!("{}/src/loans/due.ts", tree.trim())).is("allow");
}

#[test]
fn cleanup_keeps_a_work_tree_that_holds_an_only_copy() {
    let sandbox = Sandbox::on_main();
    sandbox.sh("echo '*.db' >> .git/info/exclude
         git worktree add -q -b lib-7 ~/tree
         cd ~/tree
         firegate scope-arm LIB-7 --path docs/
         cp ~/library/.env .
         mkdir node_modules
         echo 1 | tee trial.db node_modules/a.js >> docs/loans.md
         firegate checkpoint draft
         git commit -qam Work
         firegate finish --merge");
    let cleanup = "firegate cleanup LIB-7 --remove-worktree";
    sandbox.run(cleanup).says("move or remove trial.db\"");
    sandbox.sh(&format!("rm ~/tree/trial.db; {cleanup}; test ! -e ~/tree"));
    sandbox.sh("firegate checkpoint --list").says("tree/draft");
}
