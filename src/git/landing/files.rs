//! Taking files from one known version to another, and leaving every other version alone.

use std::{env, fs};

use anyhow::Context;

use crate::git::{Delta, FileVersion, Mode, Oid, Repo};
use crate::model::RepoPath;

impl Repo {
    /// Gives each path its `new` version on disk, if what lies there is its `old` one or nothing.
    /// It returns the paths where something else is in the way. Submodules and the index stay
    /// as they are.
    pub fn replace_files(&self, deltas: &[Delta]) -> anyhow::Result<Vec<RepoPath>> {
        let is_submodule =
            |entry: Option<FileVersion>| entry.is_some_and(|entry| entry.mode == Mode::Submodule);
        let files =
            deltas.iter().filter(|delta| !is_submodule(delta.old) && !is_submodule(delta.new));
        let (removals, writes): (Vec<_>, Vec<_>) = files.partition(|delta| delta.new.is_none());
        // A file that cannot be read is no version that we know.
        let holds = |path, entry: Option<FileVersion>| {
            entry.is_some() && self.is_on_disk(path, entry).unwrap_or(false)
        };
        let mut kept = Vec::new();
        let mut writable = Vec::new();
        for Delta { path, old, .. } in
            removals.into_iter().filter(|delta| !self.is_behind_file(&delta.path))
        {
            if holds(path, *old) {
                self.remove_file(path)?;
            } else if self.layout.mode_on_disk(path).is_some() {
                kept.push(path.clone());
            }
        }
        for delta @ Delta { path, old, new } in writes {
            let file = self.layout.root.join(path.as_path());
            let is_free = || fs::symlink_metadata(&file).is_err() || fs::remove_dir(&file).is_ok();
            if !self.is_behind_file(path) && (holds(path, *old) || is_free()) {
                writable.push(delta);
            } else if !holds(path, *new) {
                kept.push(path.clone());
            }
        }
        self.check_out_files(writable)?;
        Ok(kept)
    }

    /// Writes each path's `new` version through git's filters, over whatever is there.
    pub fn check_out_files<'a>(
        &self,
        deltas: impl IntoIterator<Item = &'a Delta>,
    ) -> anyhow::Result<()> {
        let entries = self.index_info(deltas);
        if entries.is_empty() {
            return Ok(());
        }
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let settings = ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null"];
        let git = || {
            let git = self.layout.git().env("GIT_INDEX_FILE", scratch.path().join("index"));
            git.args(settings.iter().flat_map(|setting| ["-c", setting]))
        };
        git().args(["update-index", "-z", "--index-info"]).stdin(entries).run()?;
        git().args(["checkout-index", "--force", "--all"]).run()
    }

    /// Commits each path's `new` version and nothing else. Hooks and signing are as for any commit.
    pub fn commit_only(&self, deltas: &[Delta], message: &str) -> anyhow::Result<()> {
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let git = || self.layout.git().env("GIT_INDEX_FILE", scratch.path().join("index"));
        git().args(["read-tree", "HEAD"]).run()?;
        git().args(["update-index", "-z", "--index-info"]).stdin(self.index_info(deltas)).run()?;
        git().args(["commit", "--quiet", "-m", message]).run()
    }

    /// Moves the branch back to `commit`. The later commits' changes stay staged.
    pub fn reset_softly(&self, commit: Oid) -> anyhow::Result<()> {
        self.layout.git().args(["reset", "--soft", &commit.to_string()]).run()
    }

    /// Checks out what the index has for those of these submodules that are set up. Git refuses
    /// where that would overwrite an edit.
    pub fn update_submodules(&self, paths: &[RepoPath]) -> anyhow::Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let words = [
            "--literal-pathspecs",
            "submodule",
            "--quiet",
            "update",
            "--checkout",
            "--recursive",
            "--",
        ];
        self.layout.git().args(words).args(paths.iter().map(RepoPath::as_path)).run()
    }

    /// Gives each path its `new` version in the index.
    pub fn replace_staged(&self, deltas: &[Delta]) -> anyhow::Result<()> {
        if deltas.is_empty() {
            return Ok(());
        }
        self.layout
            .git()
            .args(["update-index", "-z", "--index-info"])
            .stdin(self.index_info(deltas))
            .run()?;
        self.layout.git().args(["update-index", "-q", "--unmerged", "--refresh"]).answer().map(drop)
    }

    fn index_info<'a>(&self, deltas: impl IntoIterator<Item = &'a Delta>) -> Vec<u8> {
        let record = |Delta { path, new, .. }: &Delta| {
            let mode = new.map_or("0", |entry| match entry.mode {
                Mode::File => "100644",
                Mode::Executable => "100755",
                Mode::Link => "120000",
                Mode::Submodule => "160000",
            });
            let id = new.map_or(self.gix.object_hash().null(), |entry| entry.id.0);
            [format!("{mode} {id}\t").as_bytes(), path.as_bytes(), b"\0"].concat()
        };
        deltas.into_iter().flat_map(record).collect()
    }

    /// Whether a file or a link lies where one of the path's directories should.
    pub fn is_behind_file(&self, path: &RepoPath) -> bool {
        let mut dirs = path.as_path().ancestors().skip(1).map(|dir| self.layout.root.join(dir));
        dirs.any(|dir| fs::symlink_metadata(dir).is_ok_and(|found| !found.is_dir()))
    }

    /// Removes the directories that this empties too, as git does, but never the one that the user
    /// is in.
    pub fn remove_file(&self, path: &RepoPath) -> anyhow::Result<()> {
        let file = self.layout.root.join(path.as_path());
        fs::remove_file(&file).with_context(|| format!("cannot remove {path}"))?;
        let current = env::current_dir().unwrap_or_default();
        for dir in file.ancestors().skip(1) {
            if dir == self.layout.root || dir == current || fs::remove_dir(dir).is_err() {
                break;
            }
        }
        Ok(())
    }
}
