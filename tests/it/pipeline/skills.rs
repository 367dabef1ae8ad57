//! The skills and the example name only commands that exist, and that raise no prompt.

use std::collections::BTreeSet;

use clap::Parser;
use firegate::cli::Cli;

use super::project;
use crate::support::{BRANCH, Sandbox};

pub const WORK: &str = include_str!("../../../hooks/skills/work/SKILL.md");
const BUILD_TEAM: &str = include_str!("../../../hooks/skills/build-team/SKILL.md");

/// The lines of a skill's `sh` blocks, with the words in capitals filled in.
pub fn commands(skill: &str, scratch: &str) -> Vec<String> {
    let blocks = skill.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    let fillings = [
        ("ISSUE", "LIB-7"),
        ("EPIC", "LIB-1"),
        ("DIR", scratch),
        ("BRANCH", BRANCH),
        ("BASE", "main"),
        ("PATHS", "src/loans/term.ts"),
        ("MESSAGE", "'Renew loans'"),
        ("TITLE", "'LIB-7: Renewals'"),
        ("REASON", "'A check failed'"),
        (" PR ", " 3 "),
    ];
    let fill = |line: &str| {
        let line =
            line.strip_prefix("(cd TREE && ").map_or(line, |rest| rest.trim_end_matches(')'));
        fillings.iter().fold(line.to_owned(), |line, (blank, word)| line.replace(blank, word))
    };
    blocks.flat_map(str::lines).map(fill).collect()
}

#[test]
fn every_command_and_flag_exists() {
    for skill in [WORK, BUILD_TEAM] {
        let commands: Vec<_> = commands(skill, "/tmp/x")
            .into_iter()
            .filter(|line| line.starts_with("firegate "))
            .collect();
        assert!(!commands.is_empty());
        for command in &commands {
            let words = shlex::split(command.split(" > ").next().unwrap()).unwrap();
            assert!(Cli::try_parse_from(words).is_ok(), "{command}");
            let granted = |listed: &str| command.starts_with(listed.split(":*").next().unwrap());
            assert!(skill.split("Bash(").skip(1).any(granted), "allowed-tools lacks {command}");
        }
    }
    let sandbox = Sandbox::empty();
    let named: BTreeSet<_> = WORK
        .split("firegate ")
        .skip(1)
        .map(|rest| rest.split([' ', ':', '`', ')', '\n']).next().unwrap())
        .collect();
    let helps: String =
        named.iter().map(|name| sandbox.sh(&format!("firegate {name} --help")).stdout).collect();
    for span in WORK.split('`').filter(|span| !span.contains('\n')) {
        span.split(' ')
            .filter(|word| word.starts_with("--"))
            .for_each(|flag| assert!(helps.contains(flag), "{flag}"));
    }
}

#[test]
fn the_hook_stops_none_of_the_commands() {
    let sandbox = project();
    let commands = commands(WORK, sandbox.root.join("tmp").to_str().unwrap());
    let is_arming = |command: &&String| command.contains("scope-arm");
    for command in
        commands.iter().filter(|command| is_arming(command) || command.contains("preflight"))
    {
        sandbox.show_bash(command).is("pass");
    }
    sandbox.sh("firegate preflight LIB-7 --profile paranoid");
    for command in commands.iter().take_while(|command| !command.starts_with("git switch")) {
        assert_eq!(sandbox.show_bash(command).verdict, "pass", "{command}");
    }
    sandbox.sh(&format!("firegate cleanup; firegate scope-arm LIB-7; git switch -qc {BRANCH}"));
    // `mktemp` runs before there is a fire, on the skill's own grant.
    for command in
        commands.iter().filter(|command| !is_arming(command) && !command.starts_with("mktemp"))
    {
        let reply = sandbox.show_bash(command);
        assert_eq!(reply.verdict, "allow", "{command}: {}", reply.reason);
    }
}

#[test]
fn the_example_walks_through_every_exit() {
    let ran = Sandbox::empty().sh(concat!(
        "bash '",
        env!("CARGO_MANIFEST_DIR"),
        "/examples/pipeline/run.sh'"
    ));
    ran.says("[exit 0]")
        .says("[exit 3]")
        .says("[exit 5]")
        .says("[exit 6]")
        .says("released the fire");
}
