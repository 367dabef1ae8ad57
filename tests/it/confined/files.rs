use super::{armed, can_confine};
use crate::support::Sandbox;

#[test]
fn honest_work_goes_through_with_no_word() {
    let Some(sandbox) = armed() else { return };
    let ran = sandbox.confined(
        r#"set -e
        echo new > src/loans/new.ts; echo more >> src/loans/due.ts; chmod +x src/loans/due.ts
        sed -i s/separator/glue/ src/text/slug.ts
        echo text > docs/.draft-1.tmp; mv docs/.draft-1.tmp docs/loans.md
        echo '// test' >> tests/text/slug.test.ts
        mkdir -p src/loans/a/b; echo x > src/loans/a/b/c.ts; mv src/loans/a src/loans/moved
        ln -s due.ts src/loans/link.ts; rm src/loans/link.ts src/loans/renew.ts
        mkdir -p build/deep ~/.cache/tool; echo x | tee build/deep/out ~/.cache/tool/entry run.log
        rm -r dist node_modules; cp -r src "$TMPDIR/copy"; rm -r "$TMPDIR/copy"
        mkdir staging; echo '*' > staging/.gitignore; echo x > staging/entry; mv staging .tool-cache
        git init -q build/clone; git -C build/clone commit -qm Empty --allow-empty
        cat <(echo piped) > /dev/stdout; echo x > /dev/null; flock README.md true"#,
    );
    assert_eq!(ran.exits(0).says("piped").stderr, "");
    assert_eq!(sandbox.read("src/text/slug.ts"), "export const glue = '-'\n");
    assert_eq!(
        sandbox.read("src/loans/moved/b/c.ts") + &sandbox.read(".tool-cache/entry"),
        "x\nx\n"
    );
    sandbox.sh("firegate diff-verify --worktree");
    sandbox.confined("rm -r build").exits(0);
}

#[test]
fn no_way_of_changing_a_file_leaves_the_scope() {
    let Some(sandbox) = armed() else { return };
    let rate = "scope-exceeded:src/fines/rate.ts";
    for (script, heading) in [
        ("echo x > src/fines/rate.ts", rate),
        ("cd src/loans; echo x >> ../fines/./rate.ts", rate),
        ("echo x > src/loans/fines-link/rate.ts", rate),
        ("ln -s $PWD/src/fines/rate.ts $TMPDIR/link; echo x > $TMPDIR/link", rate),
        ("exec 3< src/fines/rate.ts; echo x > /dev/fd/3", rate),
        ("cd src; echo x > /proc/self/cwd/fines/rate.ts", rate),
        ("sed -i s/20/30/ src/fines/rate.ts", rate),
        ("truncate -s 0 src/fines/rate.ts", rate),
        ("chmod +x src/fines/rate.ts", rate),
        ("perl -e 'open F, q(src/fines/rate.ts); chmod 0755, *F or die'", rate),
        ("rm src/fines/rate.ts", rate),
        ("mv src/fines/rate.ts src/loans/", rate),
        ("mv src/loans/due.ts src/fines/rate.ts", rate),
        ("ln -sf ../loans/due.ts src/fines/rate.ts", rate),
        ("mv src/fines $TMPDIR/", "scope-exceeded:src/fines/"),
        ("mv src/loans src/lending", "scope-exceeded:src/l"),
        ("echo x > src/loans/archive.ts", "LIB-7 excludes"),
        ("echo x > notes.txt", "scope-exceeded:notes.txt"),
        ("echo x > ~/notes.txt", "scope-exceeded:"),
        ("mkdir ~/folder", "scope-exceeded:"),
        ("chmod 600 ~/issue.md", "scope-exceeded:"),
        ("echo x >> ~/.gitconfig", "git-directory:"),
        ("echo x > .firegate.toml", "firegate-files:.firegate.toml"),
        ("echo x > .github/workflows/test.yml", "ci-workflows:"),
        ("rm .git/firegate/fires/main/fire.json", "firegate-files:"),
    ] {
        let ran = sandbox.confined(script);
        assert_ne!(ran.code, 0, "{script}\n{ran}");
        ran.complains(heading).complains("put FIREGATE_UNCONFINED=1 before it");
        assert_eq!(sandbox.status(), "", "{script}");
    }
    sandbox.confined("ln src/fines/rate.ts $TMPDIR/hard").exits(1).complains("cross-device");
    sandbox.sh("firegate log").says(r#""event":"run""#);
}

#[test]
fn a_provisional_file_that_stays_is_moved_aside() {
    let Some(sandbox) = armed() else { return };
    let ran = sandbox.confined("cp README.md copy.md; mkdir -p out/a; echo kept > out/a/b.txt");
    let ran = ran.exits(0).complains("scope-exceeded:copy.md").complains("checkpoint strays-");
    assert!(sandbox.status().is_empty() && !sandbox.repo.join("out").exists());
    let name = ran.stderr.split([' ', '.']).find(|word| word.starts_with("strays-")).unwrap();
    sandbox.sh(&format!("firegate rollback {name} --yes"));
    assert_eq!(sandbox.read("out/a/b.txt"), "kept\n");
}

#[test]
fn a_missing_cache_is_there_for_the_next_command() {
    let Some(sandbox) = armed() else { return };
    sandbox.write("../.cargo/config.toml", "");
    sandbox.confined("mkdir -p ~/.npm ~/.cargo/registry; touch ~/.cargo/registry/a").exits(0);
    sandbox.confined("touch ~/.npm/a").exits(0);
    sandbox.confined("mkdir ~/.cargo/bin").exits(1).complains("scope-exceeded:");
}

#[test]
fn refusals_are_counted_past_the_first_few() {
    let Some(sandbox) = armed() else { return };
    let ran = sandbox.confined("for n in $(seq 40); do echo x > file-$n; done 2> /dev/null");
    let ran =
        ran.exits(1).complains("and 35 more refusals").complains("scope-widen --path /file-1");
    assert_eq!(ran.stderr.lines().count(), 8, "{ran}");
}

#[test]
fn ignored_data_that_exists_nowhere_else_stays() {
    if !can_confine() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("data/rows.db", "rows\n");
    sandbox.person_runs("echo data/ >> .git/info/exclude");
    sandbox.arm();
    for script in [
        "rm -r data",
        ": > data/rows.db",
        "mv data $TMPDIR/",
        "mv data/rows.db data/rows.tmp",
        "echo x > data/new; mv data/new data/rows.db",
    ] {
        sandbox.confined(script).exits(1).complains("only-copy:data/rows.db");
        assert_eq!(sandbox.read("data/rows.db"), "rows\n", "{script}");
    }
    sandbox
        .confined("echo x > data/own; rm data/own; echo more >> data/rows.db")
        .exits(0)
        .complains("what this replaces is saved");
}

#[test]
fn a_persons_edit_is_saved_before_it_is_overwritten_and_is_never_deleted() {
    let Some(sandbox) = armed() else { return };
    sandbox.agent_runs("npm test");
    sandbox.person_runs("echo '// mine' >> src/loans/due.ts");
    sandbox.confined("rm src/loans/due.ts").exits(1).complains("persons-work:src/loans/due.ts");
    sandbox.confined("echo formatted > src/loans/due.ts").exits(0);
    let saved = sandbox.sh("grep -o 'edits-[0-9][0-9]*' -rh .git/firegate | sort -u").stdout;
    sandbox.sh(&format!("firegate rollback {} --yes", saved.trim()));
    assert!(sandbox.read("src/loans/due.ts").contains("// mine"));
    // What one run has written is no person's work to the next.
    sandbox.confined("echo x >> src/loans/renew.ts").exits(0);
    sandbox.confined("rm src/loans/renew.ts").exits(0);
}

#[test]
fn many_uncommitted_files_are_saved_in_a_few_checkpoints() {
    let Some(sandbox) = armed() else { return };
    sandbox.person_runs("for n in $(seq 30); do echo mine-$n > src/loans/$n.ts; done");
    sandbox.confined("cd src/loans; for n in $(seq 30); do mv $n.ts gone; rm gone; done").exits(0);
    assert_eq!(sandbox.status(), "");
    let saved = sandbox.sh("grep -o 'before-edit-[0-9]*' -rh .git/firegate | sort -u").stdout;
    assert_eq!(saved.lines().count(), 4);
    saved.lines().for_each(|name| drop(sandbox.sh(&format!("firegate rollback {name} --yes"))));
    assert_eq!(sandbox.status().lines().count(), 30);
}

#[test]
fn a_rename_that_fails_makes_no_file_the_commands_own() {
    let Some(sandbox) = armed() else { return };
    let script =
        "mkdir own; echo x > own/rate.ts; mv -T own src/fines; rm -r own src/fines/rate.ts";
    sandbox.confined(script).exits(1).complains("scope-exceeded:src/fines/rate.ts");
    assert_eq!(sandbox.status(), "");
}

#[test]
fn a_widening_and_a_halt_reach_a_running_command() {
    let Some(sandbox) = armed() else { return };
    let script = r#"firegate run -- bash -c '
          echo x > docs/fines.md || touch $TMPDIR/refused
          until echo widened > docs/fines.md; do sleep 0.05; done; touch $TMPDIR/written
          while echo x > src/loans/due.ts; do sleep 0.05; done' &
        until [ -e $TMPDIR/refused ]; do sleep 0.02; done
        firegate scope-widen --path docs/fines.md --reason Needed
        until [ -e $TMPDIR/written ]; do sleep 0.02; done
        firegate halt LIB-7; wait $!"#;
    sandbox.sh(script).complains("halt:src/loans/due.ts");
    assert_eq!(sandbox.read("docs/fines.md"), "widened\n");
}

#[test]
fn a_teams_rule_holds_among_build_output_and_a_user_may_open_a_folder() {
    let Some(sandbox) = armed() else { return };
    let config = "[confine]\nwritable = ['~/models']\n[[rule]]\nid = 'no-sql'\nnames = ['*.sql']\n";
    sandbox.write("../.config/firegate/config.toml", config);
    sandbox.write("../models/old", "");
    sandbox.confined("echo x > dist/a.js && echo x > ~/models/new").exits(0);
    sandbox.confined("echo x > dist/a.sql").exits(1).complains("no-sql:dist/a.sql");
    sandbox.write("../.config/firegate/config.toml", "[confine]\nwritable = ['models']\n");
    sandbox.confined("true").exits(125).complains("config.toml:2: start it with");
}
