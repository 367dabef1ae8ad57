//! A small machine in memory, so that no input reaches the disk.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use firegate::model::{Effect, Facts, FileKind, RepoFacts, Sweep};

pub const ROOT: &str = "/home/dev/library";

/// Relative to [`ROOT`].
pub const FILES: &[(&str, &str)] = &[
    (".env", "MODE=test\n"),
    ("Makefile", "test:\n\techo tested\n"),
    ("README.md", "# Library\n"),
    ("docs/loans.md", "# Loans\n"),
    ("package.json", r#"{"scripts": {"test": "echo tested"}}"#),
    ("src/auth/index.ts", "export * from './login'\n"),
    ("src/auth/login.ts", "export const tries = 3\n"),
    ("src/fines/rate.ts", "export const cents = 20\n"),
    ("src/loans/due.ts", "export const days = 14\n"),
    ("src/loans/index.ts", "export * from './due'\n"),
    ("src/loans/é.ts", ""),
    ("tools/seed.sh", "#!/bin/sh\necho seeded > \"$1\"; . tools/seed.sh\n"),
];

/// [`FILES`] in a repository, and one more file at `/input`.
#[derive(Default)]
pub struct Machine<'a> {
    pub input: &'a [u8],
}

impl Machine<'_> {
    fn files(&self) -> impl Iterator<Item = (PathBuf, &[u8])> {
        let tracked = FILES.iter().map(|(path, content)| (Path::new(ROOT).join(path), content.as_bytes()));
        tracked.chain([("/input".into(), self.input)])
    }
}

impl Facts for Machine<'_> {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let path = self.real_path(path);
        let (file, _) = self.files().find(|(file, _)| file.starts_with(&path))?;
        Some(if file == path { FileKind::File } else { FileKind::Dir })
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let mut real = PathBuf::from("/");
        for part in path.components() {
            match part {
                Component::Normal(name) => real.push(name),
                Component::ParentDir => _ = real.pop(),
                _ => {}
            }
        }
        real
    }

    fn list(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        let dir = self.real_path(dir);
        let entry = |(file, _): (PathBuf, _)| {
            let mut names = file.strip_prefix(&dir).ok()?.iter();
            Some((names.next()?.to_owned(), if names.next().is_some() { FileKind::Dir } else { FileKind::File }))
        };
        let mut entries: Vec<_> = self.files().filter_map(entry).collect();
        entries.dedup();
        entries
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        let path = self.real_path(path);
        self.files().find(|(file, _)| *file == path).map(|(_, content)| content.to_vec())
    }

    fn var(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home/dev".into())
    }

    fn is_scratch(&self, path: &Path) -> bool {
        path.starts_with("/tmp")
    }

    fn repo(&self, dir: &Path) -> Option<Rc<dyn RepoFacts>> {
        dir.starts_with(ROOT).then(|| Rc::new(Repository) as _)
    }
}

struct Repository;

impl RepoFacts for Repository {
    fn root(&self) -> &Path {
        Path::new(ROOT)
    }

    fn branch(&self) -> Option<String> {
        Some("work".into())
    }

    fn base_branch(&self) -> Option<String> {
        Some("main".into())
    }

    fn config(&self, key: &str) -> Vec<String> {
        let value = match key {
            "alias.co" => Some("checkout"),
            "alias.loop" => Some("!git loop"),
            "branch.work.remote" => Some("origin"),
            "branch.work.merge" => Some("refs/heads/work"),
            _ => None,
        };
        value.into_iter().map(String::from).collect()
    }

    fn refs(&self, prefix: &str) -> Vec<String> {
        let all = ["refs/heads/main", "refs/heads/work", "refs/remotes/origin/main", "refs/tags/v1"];
        all.into_iter().filter(|name| name.starts_with(prefix)).map(String::from).collect()
    }

    fn full_ref(&self, rev: &str) -> Option<String> {
        self.refs("").into_iter().find(|name| name.ends_with(&format!("/{rev}")))
    }

    fn is_commit(&self, rev: &str) -> bool {
        rev.starts_with("HEAD") || self.full_ref(rev).is_some()
    }

    fn is_published(&self, rev: &str) -> bool {
        rev.ends_with("main")
    }

    fn rebase_rewrites_published(&self, _upstream: &str, head: &str) -> bool {
        self.is_published(head)
    }

    fn hold_alone(&self, going: &[String]) -> bool {
        going.iter().any(|name| name.ends_with("work"))
    }

    fn is_ignored(&self, path: &Path) -> bool {
        path.ends_with(".env")
    }
}

/// The engine would read a relative path against the hook's own directory, and so judge another file.
pub fn assert_absolute(effect: &Effect) {
    if let Effect::Suspected(steps, _) = effect {
        steps.iter().for_each(|step| assert_absolute(&step.effect));
    }
    if let Effect::Read(path)
    | Effect::List(path)
    | Effect::Search(Sweep { root: path, .. })
    | Effect::Rewrite(Sweep { root: path, .. })
    | Effect::MakeDir(path)
    | Effect::Write { path, .. }
    | Effect::Delete { path, .. }
    | Effect::Restore { path, .. } = effect
    {
        assert!(path.is_absolute(), "{effect:?}");
    }
}
