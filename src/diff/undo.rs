//! The command that takes a denied change back. firegate only ever suggests it.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{Change, ChangeSet};
use crate::git::{Disk, Mode, Oid, Repo};
use crate::model::{RepoPath, text};

const COMMIT: &str = "commit -m 'Undo changes outside the scope'";

/// The steps of an undo. Paths whose steps are equal can share one command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Undo(Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Step {
    Git(String),
    GitOnPaths(String),
    OnPaths(&'static str),
}

impl Undo {
    /// One line of bash. `root` is the work tree, to be given unless the command will be run there.
    pub fn command(&self, paths: &[&RepoPath], root: Option<&Path>) -> String {
        let quote = |path: &Path| text::shell_word(path.as_os_str().as_bytes());
        let git = root.map_or("git".into(), |root| format!("git -C {}", quote(root)));
        let under = |dir: &Path| {
            paths.iter().map(|path| quote(&dir.join(path.as_path()))).collect::<Vec<_>>().join(" ")
        };
        // Git would read `app/[id].ts` as a glob, and `:name` as magic.
        let is_special =
            |path: &&RepoPath| path.as_bytes().iter().any(|byte| b"*?[\\:".contains(byte));
        let literal = if paths.iter().any(is_special) { " --literal-pathspecs" } else { "" };
        let steps = self.0.iter().map(|step| match step {
            Step::Git(words) => format!("{git} {words}"),
            Step::GitOnPaths(words) => {
                format!("{git}{literal} {words} -- {}", under(Path::new("")))
            }
            Step::OnPaths(words) => format!("{words} -- {}", under(root.unwrap_or(Path::new("")))),
        });
        steps.collect::<Vec<_>>().join(" && ")
    }

    /// Takes a file out of the next commit and leaves it on disk.
    pub fn unstage(head: Option<Oid>) -> Self {
        Self(vec![Step::GitOnPaths(
            if head.is_some() { "restore --staged" } else { "rm -f --cached" }.into(),
        )])
    }

    /// Takes a file out of the commits after `parent`, whose other changes stay staged.
    pub fn uncommit(parent: Oid, is_in_index: bool) -> Self {
        let reset = Step::Git(format!("reset --soft {}", parent.short()));
        Self(
            [reset]
                .into_iter()
                .chain(Self::unstage(Some(parent)).0.into_iter().filter(|_| is_in_index))
                .collect(),
        )
    }

    pub fn on_branch(mut self, branch: &str) -> Self {
        self.0.insert(0, Step::Git(format!("switch {}", text::shell_word(branch))));
        self
    }

    /// Puts a path back as it was before the fire, in commits, in the index and on disk.
    pub fn plan(
        repo: &Repo,
        set: &ChangeSet,
        snapshot: Option<Oid>,
        change: &Change,
    ) -> anyhow::Result<Option<Self>> {
        let versions = &change.versions;
        let is_merging = !set.merging.is_empty();
        let needs_commit = versions.head != versions.base && !is_merging;
        // `None` where there is no commit to restore from.
        let restore = match source(repo, set, change)? {
            _ if versions.head == versions.base && !is_merging => {
                set.head.map(|_| "restore".to_owned())
            }
            Some(source) => Some(format!("restore --source={}", source.short())),
            None if versions.base.is_some() => return Ok(None),
            None => None,
        };
        let on_paths = |restoring: &str, removing: &str| {
            Step::GitOnPaths(
                restore.as_ref().map_or(removing.into(), |restore| format!("{restore}{restoring}")),
            )
        };
        let mut steps = Vec::new();
        if let Some(earlier) = change.earlier {
            let is_intact = earlier.is_intact(repo, change.path)?;
            let is_own_staging = !is_intact && versions.index == earlier.index;
            if versions.index != versions.base && (needs_commit || !is_own_staging) {
                steps.push(on_paths(" --staged", "rm -f --cached"));
            }
            // With paths, git would commit the person's version from the disk.
            steps.extend(needs_commit.then(|| Step::Git(COMMIT.into())));
            // Git restores a deletion too, of a path that is in the index by then.
            let is_in_index =
                if steps.is_empty() { versions.index } else { versions.base }.is_some();
            match snapshot.filter(|_| earlier.is_saved(repo) || !earlier.existed()) {
                _ if is_intact => {}
                _ if !earlier.existed() && !is_in_index => steps.push(Step::OnPaths("rm -f")),
                Some(snapshot) => {
                    steps.push(Step::GitOnPaths(format!("restore --source={}", snapshot.short())))
                }
                None => return Ok(None),
            }
            return Ok((!steps.is_empty()).then_some(Self(steps)));
        }
        let is_submodule = versions.base.is_some_and(|base| base.mode == Mode::Submodule);
        match (versions.index.or(versions.base), versions.disk) {
            (None, Disk::Unhashed(Mode::Submodule)) => steps.push(Step::OnPaths("rm -r")),
            (None, Disk::Unhashed(_)) => steps.push(Step::OnPaths("rm")),
            (None, Disk::Known(_)) => {}
            _ if versions.index != versions.base || is_merging => {
                steps.push(on_paths(" --staged --worktree", "rm -f"))
            }
            (_, disk) if disk != Disk::Known(versions.base) && !is_submodule => {
                steps.push(on_paths("", "rm -f"))
            }
            _ => {}
        }
        steps.extend(is_submodule.then(|| Step::GitOnPaths("submodule update".into())));
        steps.extend(needs_commit.then(|| Step::GitOnPaths(COMMIT.into())));
        Ok(Some(Self(steps)))
    }
}

/// A commit that has the version to go back to.
fn source(repo: &Repo, set: &ChangeSet, change: &Change) -> anyhow::Result<Option<Oid>> {
    match set.fork.commits[..] {
        _ if change.versions.is_from_start => Ok(set.start),
        [only] => Ok(Some(only)),
        _ => {
            for commit in &set.fork.commits {
                if repo.entry_at(*commit, change.path)? == change.versions.base {
                    return Ok(Some(*commit));
                }
            }
            Ok(None)
        }
    }
}
