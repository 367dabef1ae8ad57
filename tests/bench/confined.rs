//! Commands under `firegate run`, each against itself unconfined.

use std::path::Path;

use crate::fixtures::{Repo, SMALL, binary};
use crate::timing::{Group, Job};

const PROJECT: &str = r#"printf 'Cargo.lock\ntarget/\n__pycache__/\n' >> .gitignore
    mkdir tests
    for n in $(seq 20); do
      for case in $(seq 10); do echo "def test_$case(tmp_path): (tmp_path / 'a').touch()"; done \
        > tests/test_$n.py
      echo "test('adds', () => expect($n + 1).toBeGreaterThan($n))" > tests/$n.test.js
    done
    printf '[package]\nname = "bench"\nversion = "0.1.0"\nedition = "2024"\n' > Cargo.toml
    for n in $(seq 300); do echo "pub fn f$n() -> String { format!(\"{:?}\", [$n]) }"; done > \
      src/lib.rs
    echo 'fn main() { println!("{}", bench::f1()) }' > src/main.rs
    git add -A; git commit -qm Project; git update-ref refs/remotes/origin/main HEAD
    git branch -f main HEAD
    for n in $(seq 50); do mkdir -p ~/files/d$n; cp src/d0/* ~/files/d$n; done"#;

pub fn groups() -> Vec<Group> {
    let repo = Repo::armed("confined", SMALL, PROJECT);
    let rust = Path::new(env!("CARGO")).parent().unwrap().display();
    let copy = |dir: &str| format!("mkdir -p {dir}; cp -r ~/files {dir}; rm -r {dir}/files");
    let mut cases = vec![
        ("start-up: `bash -c true`", "true".to_owned()),
        ("`cargo build`, from clean", format!("rm -rf target; PATH={rust}:$PATH cargo build -q")),
        ("making and removing 2,500 ignored files", copy("dist")),
        ("making and removing 2,500 files in scope", copy("src")),
    ];
    // `.ci/steps/confined install` installs these.
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/ci-tools/confined");
    for (name, program, arguments) in [
        ("pytest, 200 tests", "python/bin/pytest", "-q"),
        ("vitest, 20 files", "node_modules/.bin/vitest", "run --globals"),
    ] {
        let program = tools.join(program);
        cases
            .extend(program.exists().then(|| (name, format!("{} {arguments}", program.display()))));
    }
    let group = |(name, script): (&str, String)| Group {
        baseline: Job::new("unconfined", &repo, &["bash", "-c", &script], ""),
        jobs: vec![Job::new(name, &repo, &[&binary(), "run", "--", "bash", "-c", &script], "")],
    };
    cases.into_iter().map(group).collect()
}
