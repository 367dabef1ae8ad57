//! Our reading of a script against bash's own.

use std::path::Path;
use std::process::Command;

use firegate::model::{Act, Effect};

use super::disk::Disk;

fn bash(dir: &Path, args: &[&str]) -> std::process::Output {
    Command::new("bash")
        .current_dir(dir)
        .env("LC_ALL", "C")
        .args(["-O", "extglob"])
        .args(args)
        .output()
        .unwrap()
}

fn effects(script: &str, dir: &Path) -> Vec<Effect> {
    firegate::shell::effects(script, dir, &Disk)
        .unwrap()
        .into_iter()
        .map(|step| step.effect)
        .collect()
}

/// The commands of the grammar's verdict table, other than those that go to a person.
fn scripts() -> Vec<String> {
    let table: toml::Table = include_str!("../../cases/shell-grammar.toml").parse().unwrap();
    let groups = table["group"].as_array().unwrap().iter();
    let lists = groups
        .flat_map(|group| ["allow", "pass", "deny"].map(|verdict| group.get(verdict)))
        .flatten();
    lists
        .flat_map(|list| list.as_array().unwrap())
        .map(|script| script.as_str().unwrap().to_owned())
        .collect()
}

/// `bash -n` only parses. Each script is also cut short in a few places, which breaks most.
#[test]
fn what_bash_refuses_is_unparsed_and_what_it_takes_is_not() {
    let dir = tempfile::tempdir().unwrap();
    let mut faults = Vec::new();
    let mut refused = 0;
    for script in scripts() {
        let cuts = script.char_indices().map(|(at, _)| at).skip(5).step_by(11);
        for text in cuts.map(|at| &script[..at]).chain([script.as_str()]) {
            let is_valid = bash(dir.path(), &["-nc", text]).status.success();
            let is_read = !effects(text, dir.path()).contains(&Effect::Act(Act::Unparsed));
            refused += usize::from(!is_valid);
            // `bash -n` does not look into here-documents, so it takes some fragments that would
            // fail.
            if is_valid != is_read && (is_read || text == script) {
                faults.push(format!("{text:?}: valid for bash: {is_valid}"));
            }
        }
    }
    assert!(refused > 100 && faults.is_empty(), "{refused} refused\n{}", faults.join("\n"));
}

#[test]
fn words_expand_as_in_bash() {
    let dir = tempfile::tempdir().unwrap();
    bash(
        dir.path(),
        &[
            "-c",
            "mkdir -p d/e; touch a.ts b.ts B.md 'c d.ts' .hidden d/x.ts d/e/y.ts '[x]'; ln -s d l",
        ],
    );
    let setup = "HOME=/h; p=src/app.test.ts; s='a  b'; e=; g='*.md'; unset u; a=(one 'two three' \
                 ''); n=7; set -- x 'y z'";
    let mut faults = Vec::new();
    for words in include_str!("../../data/shell/words.txt").lines() {
        let script = |program: &str| format!("{setup}; {program} start {words}");
        let printed =
            String::from_utf8(bash(dir.path(), &["-c", &script("printf '%s\\0'")]).stdout).unwrap();
        let real: Vec<_> = printed.split_terminator('\0').collect();
        let found =
            effects(&script("probe"), dir.path()).into_iter().find_map(|effect| match effect {
                Effect::Run { argv, .. } if argv[0] == "probe" => Some(argv[1..].to_vec()),
                _ => None,
            });
        if found.as_ref().is_none_or(|found| *found != real) {
            faults.push(format!("{words}\n  bash: {real:?}\n  ours: {found:?}"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
