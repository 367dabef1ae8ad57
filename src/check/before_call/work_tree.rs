//! One work tree's answers to the engine and the shell.

use std::cell::OnceCell;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::faults::Faults;
use crate::check::{Basis, verify};
use crate::engine::{Judge, WorkTreeFacts, WriteBlock};
use crate::fire::{Workspace, baseline};
use crate::git::{Ignores, Layout, Repo};
use crate::model::{RepoFacts, RepoPath};

/// How far a file's times may lag the clock, where the file system keeps whole seconds and where it
/// keeps more.
const COARSE_CLOCK: Duration = Duration::from_secs(2);
const FINE_CLOCK: Duration = Duration::from_millis(20);

pub(super) struct OpenWorkTree {
    pub(super) workspace: Workspace,
    faults: Faults,
    ignores: OnceCell<Ignores>,
    write_block: OnceCell<Option<WriteBlock>>,
    persons_changes: OnceCell<Vec<RepoPath>>,
    deleted: OnceCell<Vec<RepoPath>>,
    spent: OnceCell<(usize, usize)>,
}

impl OpenWorkTree {
    /// With broken state or config the tree still opens, so that calls that only read can be
    /// judged.
    pub(super) fn open(layout: Layout, faults: Faults) -> Self {
        let (workspace, unreadable) = Workspace::open_leniently(layout);
        faults.note(unreadable.into_result());
        let (ignores, write_block, persons_changes, deleted, spent) = Default::default();
        Self { workspace, faults, ignores, write_block, persons_changes, deleted, spent }
    }

    fn answer<T: Default>(&self, outcome: anyhow::Result<T>) -> T {
        self.faults.note(outcome).unwrap_or_default()
    }

    fn ask_git<T: Default>(&self, question: impl FnOnce(&Repo) -> anyhow::Result<T>) -> T {
        self.answer(self.workspace.repo().and_then(question))
    }

    fn find_write_block(&self) -> anyhow::Result<Option<WriteBlock>> {
        let claim = self.workspace.active_run()?;
        let issue = self.workspace.issue().or(claim.as_ref().map(|claim| &claim.issue));
        if let Some(why) = self.workspace.halt(issue)? {
            return Ok(Some(WriteBlock::Halted(why)));
        }
        Ok(claim.filter(|claim| claim.closed).map(|claim| {
            let issue = claim.issue;
            WriteBlock::AwaitingApproval(format!(
                "No change is made until a person approves the dispatch of {issue}. Keep drafts \
                 in a temp dir, and wait with `firegate poll-dispatch {issue}`."
            ))
        }))
    }
}

impl RepoFacts for OpenWorkTree {
    fn root(&self) -> &Path {
        &self.workspace.layout.root
    }

    fn branch(&self) -> Option<String> {
        self.answer(self.workspace.layout.branch())
    }

    fn config(&self, key: &str) -> Vec<String> {
        self.ask_git(|repo| repo.config(key))
    }

    fn refs(&self, prefix: &str) -> Vec<String> {
        self.ask_git(|repo| repo.refs(prefix))
    }

    fn full_ref(&self, rev: &str) -> Option<String> {
        self.ask_git(|repo| repo.full_ref(rev))
    }

    fn is_commit(&self, rev: &str) -> bool {
        self.ask_git(|repo| repo.resolve(rev)).is_some()
    }

    fn is_published(&self, rev: &str) -> bool {
        self.ask_git(|repo| repo.is_published(rev))
    }

    fn rebase_rewrites_published(&self, upstream: &str, head: &str) -> bool {
        self.ask_git(|repo| repo.rebase_rewrites_published(upstream, head))
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.relative(path).is_some_and(|relative| self.ignores(&relative, path.is_dir()))
    }
}

impl WorkTreeFacts for OpenWorkTree {
    fn judge(&self) -> Judge<'_> {
        self.workspace.judge()
    }

    fn common_dir(&self) -> &Path {
        &self.workspace.layout.common_dir
    }

    fn state_dir(&self) -> PathBuf {
        self.workspace.store.dir().to_owned()
    }

    fn write_block(&self) -> Option<WriteBlock> {
        self.write_block.get_or_init(|| self.answer(self.find_write_block())).clone()
    }

    fn is_unattended(&self) -> bool {
        self.workspace.fire.as_ref().is_some_and(|fire| fire.unattended)
    }

    fn has_ended(&self) -> bool {
        self.workspace
            .fire
            .as_ref()
            .is_some_and(|fire| fire.ended.is_some() || self.answer(self.workspace.is_merged()))
    }

    fn base_branch(&self) -> Option<String> {
        let name = &self.workspace.fire.as_ref()?.base.name;
        let full = self.full_ref(name)?;
        let on_remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        full.strip_prefix("refs/heads/").or_else(on_remote).map(str::to_owned)
    }

    fn remote_default(&self, remote: Option<&str>) -> Option<String> {
        self.ask_git(|repo| repo.remote_default(remote))
    }

    fn ignores(&self, path: &RepoPath, is_dir: bool) -> bool {
        let ignores = self.ignores.get_or_init(|| Ignores::new(&self.workspace.layout));
        // What is not on disk is taken as untracked, which keeps the repository closed for a new
        // log file.
        let is_there = || fs::symlink_metadata(self.root().join(path.as_path())).is_ok();
        !path.is_root()
            && self.answer(ignores.is_ignored(path, is_dir))
            && !(is_there() && self.is_tracked(path))
    }

    fn is_tracked(&self, path: &RepoPath) -> bool {
        self.ask_git(|repo| repo.is_tracked(path))
    }

    fn persons_changes(&self) -> &[RepoPath] {
        self.persons_changes.get_or_init(|| self.answer(baseline::persons_changes(&self.workspace)))
    }

    fn existed_before_fire(&self, path: &RepoPath) -> bool {
        self.answer(baseline::existed_before_fire(&self.workspace, path))
    }

    fn touched_since_arming(&self, path: &RepoPath) -> bool {
        let (Some(fire), Ok(file)) =
            (&self.workspace.fire, fs::symlink_metadata(self.root().join(path.as_path())))
        else {
            return true;
        };
        // The change time, since a program may set the modification time to anything.
        let changed = Duration::from_secs(file.ctime().unsigned_abs())
            + Duration::from_nanos(file.ctime_nsec().unsigned_abs());
        let slack = if file.ctime_nsec() == 0 { COARSE_CLOCK } else { FINE_CLOCK };
        UNIX_EPOCH + changed + slack >= fire.armed_at.0
    }

    fn content_before_fire(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.answer(baseline::content_before_fire(&self.workspace, path))
    }

    fn restores_start(&self, path: &RepoPath, from: Option<&str>) -> bool {
        self.answer(baseline::restores_start(&self.workspace, path, from))
    }

    fn deleted_by_fire(&self) -> &[RepoPath] {
        self.deleted.get_or_init(|| self.answer(verify::deleted(&Basis::of(&self.workspace))))
    }

    fn spent(&self) -> (usize, usize) {
        *self.spent.get_or_init(|| self.answer(verify::spent(&Basis::of(&self.workspace))))
    }
}
