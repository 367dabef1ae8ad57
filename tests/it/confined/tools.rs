//! Real test runners, compilers and formatters. `.ci/steps/confined` installs them.

use super::can_confine;
use crate::hosts::rig::tool;
use crate::support::{Ran, Sandbox};

/// A committed project with `files`, and a fire on `src/loans/`.
fn project(files: &[(&str, &str)]) -> Option<Sandbox> {
    let sandbox = can_confine().then(Sandbox::on_main)?;
    files.iter().for_each(|(path, content)| sandbox.write(path, content));
    sandbox.sh("git add -A
         git commit -qm Project
         git push -q
         git switch -qc work");
    sandbox.arm();
    Some(sandbox)
}

fn run(sandbox: &Sandbox, program: &str, arguments: &str) -> Ran {
    let program = tool(&format!("confined/{program}"));
    sandbox.run(&format!("NO_COLOR=1 firegate run -- {} {arguments}", program.display()))
}

#[test]
#[ignore = "needs pytest; see .ci/steps/confined"]
fn pytest_runs_with_its_caches_and_a_tests_drift_is_refused() {
    let tests = "import multiprocessing, pathlib, pytest
def test_temp(tmp_path): (tmp_path / 'a').write_text('a')
def test_pool(): assert multiprocessing.Pool(2).map(abs, [-1]) == [1]
";
    let drift = "def test_drift(): open('Makefile', 'w')\n";
    let files =
        [("tests/test_a.py", tests), ("tests/drift.py", drift), ("tests/.gitignore", "*.pyc")];
    let Some(sandbox) = project(&files) else { return };
    for _first_and_with_caches in 0..2 {
        run(&sandbox, "python/bin/pytest", "").exits(0).says("2 passed").never_says("firegate:");
    }
    run(&sandbox, "python/bin/pytest", "tests/drift.py").exits(1).complains("exceeded:Makefile");
    assert!(sandbox.repo.join(".pytest_cache/v").exists() && sandbox.status().is_empty());
}

#[test]
#[ignore = "needs ruff and prettier; see .ci/steps/confined"]
fn a_formatter_changes_only_what_is_in_scope() {
    for (program, arguments, ending, before, after) in [
        ("python/bin/ruff", "format .", "py", "a=1\n", "a = 1\n"),
        ("node_modules/.bin/prettier", "--write src/*/a.js", "js", "a=1\n", "a = 1;\n"),
    ] {
        let [inside, outside] = ["loans", "fines"].map(|dir| format!("src/{dir}/a.{ending}"));
        let Some(sandbox) = project(&[(&inside, before), (&outside, before)]) else { return };
        run(&sandbox, program, arguments).exits(2).complains(&format!("scope-exceeded:{outside}"));
        assert_eq!(sandbox.read(&inside), after);
        assert_eq!(sandbox.status(), format!(" M {inside}\n"));
        run(&sandbox, program, &arguments.replace(" .", " src/loans").replace('*', "loans"))
            .exits(0)
            .never_says("firegate:");
    }
}

#[test]
#[ignore = "needs biome; see .ci/steps/confined"]
fn biome_is_refused_only_the_files_that_it_would_change() {
    let files =
        [("src/loans/a.js", "a=1\n"), ("src/fines/a.js", "a = 1;\n"), ("docs/a.js", "a=1\n")];
    let Some(sandbox) = project(&files) else { return };
    let biome = "node_modules/.bin/biome";
    run(&sandbox, biome, "format --write src/*/a.js").exits(0).never_says("fines");
    run(&sandbox, biome, "format --write docs/a.js").complains("scope-exceeded:docs/a.js");
    assert_eq!(sandbox.status(), " M src/loans/a.js\n");
}

#[test]
#[ignore = "needs vitest; see .ci/steps/confined"]
fn vitest_runs_and_sees_no_secret() {
    let test = "import { readFileSync } from 'node:fs'
test('has no secret', () => expect(readFileSync('.env', 'utf8')).toBe(''))
test('has a snapshot', () => expect([1]).toMatchSnapshot())
";
    let config = "export default { test: { globals: true, include: ['src/**/*.test.js'] } }\n";
    let files = [("src/loans/a.test.js", test), ("vitest.config.mjs", config)];
    let Some(sandbox) = project(&files) else { return };
    let ran = run(&sandbox, "node_modules/.bin/vitest", "run");
    ran.exits(0).says("2 passed").never_says("scope-exceeded");
    assert_eq!(sandbox.status(), "?? src/loans/__snapshots__/a.test.js.snap\n");
}

#[test]
#[ignore = "builds a crate; see .ci/steps/confined"]
fn cargo_builds_and_tests() {
    let manifest = "[package]\nname = 'library'\nversion = '0.1.0'\nedition = '2024'\n";

    let code = "#[test]\nfn passes() {}\nfn main() {}\n";
    let files =
        [("Cargo.toml", manifest), (".git/info/exclude", "Cargo.lock"), ("src/main.rs", code)];
    let Some(sandbox) = project(&files) else { return };
    sandbox.write("../.cargo/config.toml", "");
    // The tool chain's own programs, since rustup would look for them in the sandbox's home.
    let tools = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    let ran = sandbox.run(&format!(
        "PATH={tools}:$PATH
         firegate run -- sh -ec 'cargo test --offline; cargo build --offline; cargo clean'"
    ));
    ran.exits(0).says("1 passed").never_says("firegate:");
    assert_eq!(sandbox.status(), "");
}
