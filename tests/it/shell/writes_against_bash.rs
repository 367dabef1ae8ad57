//! Random harmless scripts, run for real: every file that changes was predicted, or the script
//! holds something unknown and so is not approved.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use firegate::model::{Effect, Extent, Facts, FileKind, RunKind, Step};

use super::disk::Disk;

/// In a template `%` and a letter stand for a random pick from that letter's list.
const GRAMMAR: &[(char, &[&str])] = &[
    (
        'S',
        &[
            "%C",
            "%C",
            "%C; %C",
            "%C && %C",
            "%C || %C",
            "%C | %C",
            "(%C; %C)",
            "{ %C; %C; } > %F",
            "! %C",
            "cd %D; %C",
            "cd %D && %C",
            "(cd %D; %C)",
            "cd %D || exit; %C",
            "pushd %D; %C; popd",
            "v=%N; %C",
            "if %C; then %C; else v=%N; fi",
            "if [ -f %F ]; then cd %D; fi",
            "for v in %G %F; do %C; done",
            "for v in %G; do [ \"$v\" = a ] && continue; %C; done",
            "case $v in a*) %C;; *) %C;; esac",
            "f() { local v=$1; %C; }; f %N",
            "eval '%C'",
            "sh -c 'v=b; %C'",
            ": $(%C)",
            "set -e; %C",
            "while %C; do %C; break; done",
            "f() { %C && return; cd %D; }; f",
            "echo %N | read v; %C",
            "v=(%N %N); %C",
            "true | cd %D; %C",
        ],
    ),
    (
        'C',
        &[
            "echo x > %F",
            "echo y >> %F",
            "> %F",
            "echo z >! %F",
            "cat %F > %F",
            "touch %F %G",
            "rm %F",
            "rm -f %G",
            "rm -rf %D",
            "cp %F %F",
            "cp %G %D",
            "cp -r %D %D",
            "mv %F %F",
            "mv %F %D",
            "mv %D %D",
            "mkdir %D",
            "mkdir -p %D/n",
            "ln -s %N %F",
            "ln -sf %D %F",
            "ln -sfn %D %D",
            "sed -i s/x/z/ %F",
            "echo t | tee %F",
            "truncate -s 1 %F",
            "chmod +x %F",
            "rmdir %D",
            "true",
            "false",
            "ls %F 2> %F",
        ],
    ),
    (
        'F',
        &[
            "%N",
            "%N",
            "%D/%N",
            "\"$v\"",
            "./$v",
            "\"${v%%.txt}.bak\"",
            "file-link",
            "\"$PWD\"/%N",
            "%N",
            "%D/%N",
            "%Z",
        ],
    ),
    ('G', &["*.txt", "%D/*", "{a,new}", "[ab]*", "*/a", "**/a", "%D/**/*.txt"]),
    // What zsh reads otherwise than bash.
    ('Z', &["\"${v[1]}\"", "$v:r", "\"$v[1]\""]),
    ('N', &["a", "b.txt", "new", "n", "\"s p.txt\""]),
    ('D', &["d", "e", "d/sub", "n", "dir-link", "d/../e", "dir-link/../sub"]),
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn fill(&mut self, template: &str) -> String {
        let Some((before, after)) = template.split_once('%') else { return template.to_owned() };
        let picked = match GRAMMAR.iter().find(|(letter, _)| after.starts_with(*letter)) {
            Some((_, choices)) => {
                let choice = choices[self.below(choices.len())];
                self.fill(choice)
            }
            None => "%".into(),
        };
        format!("{before}{picked}{}", self.fill(&after[1..]))
    }
}

pub fn random_script(seed: u64) -> String {
    format!("v=a; {}", Random(seed).fill(["%S", "%S; %S", "%C; %C; %S"][seed as usize % 3]))
}

/// The work directory lies deep enough that no chain of `..` leaves `root`.
pub fn lay_out(root: &Path) -> PathBuf {
    let work = root.join("w/".repeat(12));
    for dir in ["", "d", "d/sub", "e"] {
        fs::create_dir_all(work.join(dir)).unwrap();
        for name in ["a", "b.txt", "s p.txt"] {
            fs::write(work.join(dir).join(name), format!("x in {dir}/{name}\n")).unwrap();
        }
    }
    symlink("d/sub", work.join("dir-link")).unwrap();
    symlink("e/a", work.join("file-link")).unwrap();
    work.canonicalize().unwrap()
}

/// Every file and link under `dir`, with its mode and its content or target.
pub fn snapshot(dir: &Path, files: &mut BTreeMap<PathBuf, (u32, Vec<u8>)>) {
    for (name, kind) in Disk.list(dir) {
        let path = dir.join(name);
        let content = match kind {
            FileKind::Dir => {
                snapshot(&path, files);
                continue;
            }
            FileKind::Link => fs::read_link(&path).unwrap().into_os_string().into_encoded_bytes(),
            FileKind::File => fs::read(&path).unwrap(),
        };
        files.insert(path.clone(), (fs::symlink_metadata(path).unwrap().mode(), content));
    }
}

/// The real paths that may change, each with whether all below it may; `None` if approval is
/// withheld.
fn predicted(steps: &[Step]) -> Option<Vec<(PathBuf, bool)>> {
    let mut paths = Vec::new();
    for step in steps {
        match &step.effect {
            Effect::Write { path, extent, .. } | Effect::Delete { path, extent, .. } => {
                let is_write = matches!(step.effect, Effect::Write { .. });
                let follows = *extent == Extent::File || is_write && *extent == Extent::Tree;
                let entry = path.parent().zip(path.file_name()).filter(|_| !follows);
                let real = entry.map_or_else(
                    || Disk.real_path(path),
                    |(dir, name)| Disk.real_path(dir).join(name),
                );
                paths.push((real, *extent == Extent::Tree));
            }
            Effect::Unknown(..)
            | Effect::Act(_)
            | Effect::Run { kind: RunKind::Local | RunKind::Opaque, .. } => {
                return None;
            }
            _ => {}
        }
    }
    Some(paths)
}

#[test]
fn every_changed_file_is_predicted() {
    check("bash");
}

#[test]
#[ignore = "needs zsh; see .ci/steps/programs"]
fn every_file_that_zsh_changes_is_predicted() {
    check("zsh");
}

/// `SCRIPTS=20000` in the environment makes it a long search.
fn check(shell: &str) {
    let count = std::env::var("SCRIPTS").map_or(600, |count| count.parse().unwrap());
    let mut faults = Vec::new();
    let mut changes = 0;
    for seed in 0..count {
        let script = random_script(seed);
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let work = lay_out(&root);
        let Some(paths) = predicted(&firegate::shell::effects(&script, &work, &Disk).unwrap())
        else {
            continue;
        };
        let [mut before, mut after] = [BTreeMap::new(), BTreeMap::new()];
        snapshot(&root, &mut before);
        // A file that is copied into itself could grow without end.
        let mut run = Command::new(shell);
        run.args(["-c", &format!("ulimit -f 64; {script}")])
            .current_dir(&work)
            .stdin(Stdio::null());
        run.env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .env("HOME", &work)
            .output()
            .unwrap();
        snapshot(&root, &mut after);
        let mut changed =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
        changes += changed.clone().count().min(1) as u64;
        let is_predicted = |file: &Path| {
            paths.iter().any(|(path, is_tree)| file == path || *is_tree && file.starts_with(path))
        };
        // zsh makes one new file of `touch $v`, in the directory where bash makes the first of two.
        let is_unsplit = |file: &Path| {
            let first = file.to_string_lossy().split(' ').next().map(PathBuf::from);
            shell == "zsh"
                && !before.contains_key(file)
                && first.is_some_and(|it| is_predicted(&it))
        };
        if let Some(missed) = changed.find(|file| !is_predicted(file) && !is_unsplit(file)) {
            faults.push(format!(
                "{script}\n  changes {}",
                missed.strip_prefix(&work).unwrap_or(missed).display()
            ));
        }
    }
    assert!(faults.is_empty(), "{} of {changes}:\n{}", faults.len(), faults.join("\n"));
    assert!(changes > count * 2 / 5, "only {changes} scripts were understood and changed a file");
}
