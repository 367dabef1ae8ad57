//! The lists of changed and ignored files, against git's own on random repositories.

use std::fmt::Write;

use firegate::git::{Delta, Ignores, Layout, Repo};
use firegate::model::RepoPath;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::*;

/// Few names, so that files, links and directories collide, and ones that sort around the slash.
fn path() -> impl Strategy<Value = String> {
    let name = prop::sample::select(vec!["a", "a.b", "a-", "a0", "b c", "é"]);
    prop::collection::vec(name, 1..4).prop_map(|names| names.join("/"))
}

/// A commit's changes, as `git fast-import` reads them.
fn changes() -> impl Strategy<Value = String> {
    let change = (path(), 0..6usize, 0..3).prop_map(|(path, kind, content)| match kind {
        0 => format!("D {path}\n"),
        1 => format!("M 160000 {:040} {path}\n", content + 1),
        _ => format!(
            "M {} inline {path}\ndata 1\n{content}\n",
            ["100644", "100644", "100755", "120000"][kind - 2]
        ),
    });
    prop::collection::vec(change, 1..12).prop_map(|changes| changes.concat())
}

fn runner(cases: u32) -> TestRunner {
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 32, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn name_status(deltas: &[Delta]) -> String {
    deltas.iter().fold(String::new(), |listing, Delta { path, old, new }| {
        let status = if old.is_none() {
            'A'
        } else if new.is_none() {
            'D'
        } else {
            'M'
        };
        format!("{listing}{status}\t{path}\n")
    })
}

#[test]
fn changed_files_are_those_that_git_lists() {
    // Each commit picks its parents among the earlier ones, so the histories fork and merge.
    let history = prop::collection::vec(
        (any::<prop::sample::Index>(), any::<Option<prop::sample::Index>>(), changes()),
        3..9,
    );
    let outcome = runner(24).run(&history, |commits| {
        let mut stream = String::new();
        for (number, (parent, merged, changes)) in commits.iter().enumerate() {
            let time = 1_000_000 + number / 2;
            write!(
                stream,
                "commit refs/heads/c{number}\nmark :{}\ncommitter D <d@example.com> {time} \
                 +0000\ndata 1\n{number}\n",
                number + 1
            )?;
            if number > 0 {
                writeln!(stream, "from :{}", number - parent.index(number.min(2)))?;
                stream
                    .extend(merged.map(|merged| format!("merge :{}\n", merged.index(number) + 1)));
            }
            stream.push_str(changes);
        }
        let sandbox = Sandbox::empty();
        sandbox.write("../stream", stream);
        let base = format!("c{}", commits.len() - 2);
        let head = format!("c{}", commits.len() - 1);
        sandbox.sh(&format!(
            "git init -q
             git fast-import --quiet < ~/stream
             git read-tree {head}"
        ));
        let git = |arguments: &str| {
            let script = format!(
                "git -c core.quotePath=false diff --no-renames {arguments} | sed 's/^T/M/'"
            );
            sandbox.sh(&script).stdout
        };

        let repo = Repo::open(&Layout::at(&sandbox.repo).unwrap().unwrap()).unwrap();
        let tree = |rev: &str| Some(repo.tree_of(repo.resolve(rev).unwrap().unwrap()).unwrap());
        let expected = git(&format!("--name-status {base} {head}"));
        prop_assert_eq!(
            &name_status(&repo.diff_trees(tree(&base), tree(&head)).unwrap()),
            &expected
        );
        prop_assert_eq!(&name_status(&repo.diff_index(tree(&base)).unwrap()), &expected);
        // With several merge bases git picks one, where firegate merges them.
        if sandbox.sh(&format!("git merge-base --all {base} {head}")).stdout.lines().count() == 1 {
            let ran =
                sandbox.sh(&format!("firegate diff-verify --optional --base {base} --head {head}"));
            let expected = git(&format!("--name-only {base}...{head}"));
            prop_assert_eq!(paths(&ran, "checked"), expected.lines().collect::<Vec<_>>());
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn ignored_paths_are_those_that_git_ignores() {
    let rule = prop::sample::select(vec![
        "a", "!a", "/a", "a/", "a*", "!a0", "**/a.b", "a/**", "!a/é", "b c/", "*", "!*/",
    ]);
    let rules = prop::collection::vec(rule, 0..4).prop_map(|rules| rules.join("\n"));
    let outcome = runner(24).run(
        &([rules.clone(), rules.clone(), rules.clone(), rules], prop::collection::vec(path(), 30)),
        |(files, paths)| {
            let sandbox = Sandbox::empty();
            sandbox.sh("git init -q; git config core.excludesFile ~/ignore");
            for (file, rules) in
                ["../ignore", ".git/info/exclude", ".gitignore", "a/.gitignore"].iter().zip(files)
            {
                sandbox.write(file, rules);
            }
            sandbox.write("../paths", paths.join("\n"));
            let expected =
                sandbox.run("git -c core.quotePath=false check-ignore --stdin < ~/paths").stdout;
            let ignores = Ignores::new(&Layout::at(&sandbox.repo).unwrap().unwrap());
            let is_ignored = |path: &&String| {
                ignores.is_ignored(&RepoPath::new(path.as_str()), *path == "a").unwrap()
            };
            prop_assert_eq!(
                paths.iter().filter(is_ignored).collect::<Vec<_>>(),
                expected.lines().collect::<Vec<_>>()
            );
            Ok(())
        },
    );
    outcome.unwrap();
}
