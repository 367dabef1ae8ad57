use serde_json::json;

use crate::support::Sandbox;

/// The epic `100`, whose children are given by name, blockers and scope.
fn epic(children: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::on_main();
    sandbox.write(".firegate/issues/100.md", "# Epic\n");
    for (issue, blockers, files) in children {
        let text = format!("---\nparent: 100\nblocked_by: [{blockers}]\n---\nFiles: {files}\n");
        sandbox.write(&format!(".firegate/issues/{issue}.md"), text);
    }
    sandbox
}

const DIAMOND: &[(&str, &str, &str)] = &[
    ("1", "", "src/text/"),
    ("2", "1", "src/loans/"),
    ("3", "1", "src/**/due.ts"),
    ("4", "2, 3", "docs/"),
    ("5", "", "tools/"),
];

#[test]
fn waves_keep_blockers_and_overlaps_apart() {
    let plan = epic(DIAMOND).sh("firegate plan 100").json();
    assert_eq!(plan["waves"], json!([["1", "5"], ["2"], ["3"], ["4"]]));
    assert_eq!(
        (&plan["criticalPath"], &plan["issues"][2]["overlaps"]),
        (&json!(["1", "2", "4"]), &json!("2"))
    );
}

#[test]
fn next_follows_the_work() {
    let sandbox = epic(DIAMOND);
    let ready = || sandbox.sh("firegate next 100").json()["ready"].take();
    assert_eq!(ready(), json!(["1", "5"]));
    sandbox.sh("firegate start 1; firegate start other --path tools/seed.sh");
    assert_eq!(ready(), json!([]));
    sandbox.sh("cd ~/library-1
         echo x > src/text/new.ts
         git add -A
         git commit -qm Work
         cd -
         git merge -q feat/1
         git worktree remove ~/library-1
         git worktree remove ~/library-other");
    assert_eq!(ready(), json!(["2", "5"]));
    sandbox.sh("firegate start 2; cd ~/library-2; firegate cleanup 2 --failed");
    let next = sandbox.sh("firegate next 100").json();
    assert_eq!(
        (&next["ready"], &next["failed"], &next["done"]),
        (&json!(["3", "5"]), &json!(["2", "4"]), &json!(["1"]))
    );
    sandbox.sh("firegate start 3");
}

#[test]
fn cycles_missing_scopes_and_outside_blockers_are_reported() {
    let sandbox = epic(&[
        ("1", "2", "a/"),
        ("2", "1", "b/"),
        ("3", "2", "c/"),
        ("4", "4", "d/"),
        ("5", "", "later"),
        ("6", "9", "e/"),
    ]);
    let plan =
        sandbox.run("firegate plan 100").exits(1).complains("1, 2 wait for each other").json();
    assert_eq!((&plan["cycles"], &plan["noScope"]), (&json!([["1", "2"], ["4"]]), &json!(["5"])));
    assert_eq!(
        (&plan["waves"], &plan["blocked"]),
        (&json!([["5"]]), &json!(["1", "2", "3", "4", "6"]))
    );
    assert_eq!(sandbox.sh("firegate next 100").json()["ready"], json!([]));
    sandbox.run("firegate plan 99").exits(1).complains("no issue 99");
}

#[test]
fn a_map_stands_in_for_the_tracker() {
    let sandbox = Sandbox::on_main();
    let chain: serde_json::Map<_, _> =
        (2..=1000).map(|number| (format!("#{number}"), json!([number - 1]))).collect();
    sandbox.write("../map.json", format!("\u{feff}{}", json!(chain)));
    let plan = sandbox.sh("firegate plan --map ~/map.json").json();
    assert_eq!(
        (&plan["waves"][999], &plan["criticalPath"][999]),
        (&json!(["1000"]), &json!("1000"))
    );
    assert_eq!(sandbox.sh("firegate next --map - < ~/map.json").json()["ready"], json!(["1"]));
    sandbox.run("echo '[1]' | firegate plan --map -").exits(1).complains("must map each issue");
    assert_eq!(sandbox.sh("cp ~/map.json .; firegate plan map.json").json(), plan);
    assert_eq!(sandbox.sh("firegate plan - < ~/map.json").json(), plan);
    sandbox.run("firegate plan '{}'").exits(2).complains("in a file");
}

#[test]
fn an_issue_without_children_is_no_complete_epic() {
    epic(DIAMOND).run("firegate next 1").exits(1).complains("1 has no children");
}

#[test]
fn blockers_go_by_their_common_names() {
    let sandbox = epic(&[("1", "", "docs/")]);
    for key in ["dependsOn", "dependencies", "deps", "needs", "requires"] {
        sandbox.write(
            ".firegate/issues/2.md",
            format!("---\nparent: 100\n{key}: [1]\n---\nFiles: src/\n"),
        );
        assert_eq!(sandbox.sh("firegate plan 100").json()["waves"], json!([["1"], ["2"]]), "{key}");
    }
}

#[test]
fn a_command_in_the_wrong_work_tree_names_the_right_one() {
    epic(DIAMOND)
        .run("firegate start 1 >/dev/null; firegate finish 1")
        .exits(3)
        .complains("/library-1");
}

#[test]
fn a_title_stays_a_label_in_a_diagram() {
    let sandbox = epic(&[("2", "1", "docs/")]);
    sandbox
        .write(".firegate/issues/1.md", "---\nparent: 100\n---\n# a\"] --> <b> \\\nFiles: src/\n");
    sandbox
        .sh("firegate plan 100 --format mermaid")
        .says(r#"n0["1 a#34;#93; --#62; #60;b#62; #92;"]"#)
        .says("n0 ==> n1");
    sandbox
        .sh("firegate plan 100 --format dot")
        .says(r#"n0 [label="1 a\"] --> <b> \\"];"#)
        .says("n0 -> n1");
}
