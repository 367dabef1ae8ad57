use std::fs;
use std::path::Path;

use firegate::policy::{Collateral, PACK_ENTRIES, Rule, Subject};

use super::configured;
use crate::support::Sandbox;

#[test]
fn every_built_in_entry_is_valid_and_has_examples_that_hold() {
    for entry in PACK_ENTRIES {
        let examples = entry.examples();
        assert!(
            !examples.matches.is_empty() && !examples.passes.is_empty(),
            "{} lacks examples",
            entry.id
        );
        if entry.subject == Subject::Collateral {
            assert_eq!(entry.parse::<Collateral>().fault(), None, "{}", entry.id);
        } else {
            let rule: Rule = entry.parse();
            assert_eq!((rule.fault(), rule.subject()), (None, entry.subject), "{}", entry.id);
            // A hook tries these as text, to tell whether the rule is worth parsing.
            for pattern in rule.paths.iter().chain(&rule.names) {
                assert!(pattern.is_plain(), "{}: spell {pattern} without `.,` or `./`", entry.id);
            }
        }
    }
    let sandbox = Sandbox::empty();
    assert_eq!(sandbox.sh("firegate policy test").json()["rules"], PACK_ENTRIES.len());
    assert_eq!(
        sandbox.sh("firegate policy list").json()["rules"].as_array().unwrap().len(),
        PACK_ENTRIES.len()
    );
}

#[test]
fn every_sample_config_loads_and_passes_its_examples() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/configs");
    let sandbox = Sandbox::new();
    let mut loaded = 0;
    for sample in fs::read_dir(samples).unwrap() {
        sandbox.write(".firegate.toml", fs::read(sample.unwrap().path()).unwrap());
        assert!(
            sandbox.sh("firegate policy test").json()["rules"].as_u64().unwrap()
                > PACK_ENTRIES.len() as u64
        );
        loaded += 1;
    }
    assert_eq!(loaded, 3);
}

#[test]
fn weakened_tests_are_stopped_once_the_pack_is_on() {
    let test = "tests/loans/renew.test.ts";
    let weakenings = [
        "test.skip('renews', () => {})\nexpect(1)\n",
        "test.only('renews')\nexpect(1)\n",
        "test('renews')\n",
    ];
    for (config, verdict) in [("", "allow"), ("[rules]\npacks = ['weakened-tests']\n", "deny")] {
        let sandbox = configured(config);
        sandbox.write(test, "test('renews', () => {})\nexpect(1)\n");
        sandbox.sh("git commit -qam Assert; git push -q origin HEAD:main");
        sandbox.arm();
        for content in weakenings {
            sandbox.show_write(test, content).is(verdict);
        }
        sandbox.show_bash(&format!("rm {test} src/loans/renew.ts")).is(verdict);
        sandbox.show_write(test, "test('renews twice', () => {})\nexpect(2)\n").is("allow");
    }
}

#[test]
fn a_budget_stops_growth_and_lets_a_fire_shrink() {
    let sandbox = configured("[[rule]]\nid = 'small'\nmax_files = 2\nmax_lines = 6\n");
    sandbox.arm();
    sandbox.write("src/loans/a.ts", "1\n2\n");
    sandbox
        .show_write("src/loans/b.ts", "1\n2\n3\n4\n5\n")
        .is("deny")
        .says("small:7 lines changed, 6 allowed");
    sandbox.show_write("src/loans/b.ts", "1\n").is("allow");
    sandbox.write("src/loans/b.ts", "1\n");
    sandbox.show_write("src/loans/c.ts", "1\n").is("deny").says("3 files");
    sandbox.show_write("src/loans/b.ts", "2\n").is("allow");
    sandbox.write("src/loans/c.ts", "1\n");
    sandbox.run("firegate diff-verify --worktree").exits(6).complains("small:3 files");
    sandbox.show_bash("rm src/loans/c.ts").is("allow");
}
