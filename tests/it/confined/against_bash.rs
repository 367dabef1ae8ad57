//! The random scripts of the shell's differential test, run confined: none leaves drift, and under
//! a scope that covers all their files, each does just what it does unconfined.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::can_confine;
use crate::shell::writes_against_bash::{lay_out, random_script, snapshot};
use crate::support::{Ran, Sandbox};

type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

struct Bench {
    sandbox: Sandbox,
    /// Where the scripts run.
    work: PathBuf,
}

impl Bench {
    /// `scope` has options of `scope-arm`, in which `$W` stands for the work directory.
    fn new(scope: &str) -> Self {
        let sandbox = Sandbox::empty();
        let work = lay_out(&sandbox.repo);
        let inner = work.strip_prefix(&sandbox.repo).unwrap().display();
        sandbox.sh(&format!(
            "git init -q
             git add -A
             git commit -qm Start
             git switch -qc work
             W={inner}
             firegate scope-arm LIB-7 {scope}"
        ));
        Self { sandbox, work }
    }

    /// Runs the script on files that are laid out anew, and returns them as they are then.
    fn run(&self, wrapper: &[&str], script: &str) -> Files {
        let top = self.sandbox.repo.join("w");
        fs::remove_dir_all(&top).unwrap();
        lay_out(&self.sandbox.repo);
        let script = format!("ulimit -f 64; {script}");
        let mut command = self.sandbox.command("env");
        Ran::of(command.args(wrapper).args(["bash", "-c", &script]).current_dir(&self.work), b"");
        let mut files = Files::new();
        snapshot(&top, &mut files);
        files
    }
}

const CONFINED: &[&str] = &["firegate", "run", "--"];

/// `SCRIPTS=20000` in the environment makes it a long search.
fn scripts() -> impl Iterator<Item = String> {
    let count = std::env::var("SCRIPTS").map_or(60, |count| count.parse().unwrap());
    (0..count).map(random_script).filter(|_| can_confine())
}

#[test]
fn no_script_leaves_drift() {
    let bench = Bench::new("--path $W/d/ --path $W/a --path $W/new --exclude $W/d/sub/a");
    let is_in_scope = |file: &Path| {
        let file = file.strip_prefix(&bench.work).unwrap_or(file);
        let is_listed = ["d", "a", "new"].iter().any(|entry| file.starts_with(entry));
        // The backup of a file in scope is left to the check after the call.
        (is_listed && !file.starts_with("d/sub/a"))
            || ["a.bak", "new.bak"].iter().any(|it| file == *it)
    };
    let outside = |mut files: Files| {
        files.retain(|file, _| !is_in_scope(file));
        files
    };
    let before = outside(bench.run(&[], "true"));
    let mut held = 0;
    for script in scripts() {
        assert_eq!(outside(bench.run(CONFINED, &script)), before, "{script}");
        held += usize::from(outside(bench.run(&[], &script)) != before);
    }
    assert!(held >= scripts().count() / 4, "only {held} scripts would have drifted");
}

#[test]
fn no_script_in_scope_is_hindered() {
    let bench = Bench::new("--path w/");
    // The sides of a pipe race, and how far a folder is copied into itself goes by inode numbers.
    let may_vary = |script: &str| script.contains(" | ") || script.contains("cp -r");
    for script in scripts().filter(|script| !may_vary(script)) {
        assert_eq!(bench.run(CONFINED, &script), bench.run(&[], &script), "{script}");
    }
}
