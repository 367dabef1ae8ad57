//! One work tree's answers to the engine and the shell.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::faults::Faults;
use crate::check::{Basis, verify};
use crate::diff::{Base, Target};
use crate::engine::{Judge, PersonsChange, WorkTreeFacts, WriteBlock};
use crate::fire::{Workspace, baseline};
use crate::git::{Dirty, Ignores, Layout, Repo};
use crate::model::{Actor, Author, RepoFacts, RepoPath};
use crate::saves::MAX_UNTRACKED_SIZE;
use crate::session;

pub struct OpenWorkTree {
    pub workspace: Workspace,
    faults: Faults,
    ignores: OnceCell<Ignores>,
    write_block: OnceCell<Option<WriteBlock>>,
    /// The dirty paths that a person changed after arming.
    recent: OnceCell<Vec<Dirty>>,
    work_trees: OnceCell<Vec<PathBuf>>,
    deleted: OnceCell<Vec<RepoPath>>,
    spent: OnceCell<(usize, usize)>,
}

impl OpenWorkTree {
    /// With broken state or config the tree still opens, so that calls that only read can be
    /// judged.
    pub fn open(layout: Layout, actor: &Actor, lender: Option<&Workspace>, faults: Faults) -> Self {
        let (mut workspace, unreadable) =
            Workspace::open_leniently_for(layout, Some(actor.clone()));
        faults.note(unreadable.into_result());
        if let Some(lender) = lender {
            faults.note(workspace.borrow_fire(lender));
        }
        let (ignores, write_block, recent, work_trees, deleted, spent) = Default::default();
        Self { workspace, faults, ignores, write_block, recent, work_trees, deleted, spent }
    }

    /// The change to `path`, if a person made it after arming and it is not committed.
    fn recent_change(&self, path: &RepoPath) -> Option<Dirty> {
        let is_theirs =
            self.touched_since_arming(path) && self.workspace.author(path) == Author::Person;
        is_theirs.then(|| self.ask_git(|repo| repo.dirty_file(repo.head()?, path)))?
    }

    fn recent_changes(&self, dir: &RepoPath) -> Vec<Dirty> {
        if !self.workspace.on_disk(dir).is_dir() {
            return self
                .recent_change(dir)
                .filter(|_| !self.ignores(dir, false))
                .into_iter()
                .collect();
        }
        let find = || self.answer(baseline::recent_persons_changes(&self.workspace));
        self.recent
            .get_or_init(find)
            .iter()
            .filter(|file| file.path.is_within(dir))
            .cloned()
            .collect()
    }

    /// Who made the file and when, unless a person made it or has changed it since.
    fn maker(&self, path: &RepoPath) -> Option<(Author, SystemTime)> {
        let file = self.workspace.on_disk(path);
        let birth = fs::symlink_metadata(&file)
            .and_then(|found| found.created().or(found.modified()))
            .ok()?;
        let maker = self.workspace.calls.author_at(birth, &file, None);
        (maker != Author::Person && self.workspace.author(path) != Author::Person)
            .then_some((maker, birth))
    }

    fn at_arming(&self) -> &BTreeSet<RepoPath> {
        static NONE: BTreeSet<RepoPath> = BTreeSet::new();
        self.faults.note(baseline::persons_changes(&self.workspace)).unwrap_or(&NONE)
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

    fn base_branch(&self) -> Option<String> {
        let name = &self.workspace.fire.as_ref()?.base.name;
        let full = self.full_ref(name)?;
        let on_remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        full.strip_prefix("refs/heads/").or_else(on_remote).map(str::to_owned)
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

    fn hold_alone(&self, going: &[String]) -> bool {
        self.ask_git(|repo| repo.hold_alone(going))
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

    fn remote_default(&self, remote: Option<&str>) -> Option<String> {
        self.ask_git(|repo| repo.remote_default(remote))
    }

    fn ignores(&self, path: &RepoPath, is_dir: bool) -> bool {
        let ignores = self.ignores.get_or_init(|| Ignores::new(&self.workspace.layout));
        // What is not on disk is taken as untracked, so that writing a new log file need not open
        // the repository.
        let is_there = || fs::symlink_metadata(self.root().join(path.as_path())).is_ok();
        !path.is_root()
            && self.answer(ignores.is_ignored(path, is_dir))
            && !(is_there() && self.is_tracked(path))
    }

    fn is_tracked(&self, path: &RepoPath) -> bool {
        self.ask_git(|repo| repo.is_tracked(path))
    }

    fn is_in_base(&self, path: &RepoPath) -> bool {
        let base = Basis::of(&self.workspace).base().ok().and_then(Base::commit);
        self.ask_git(|repo| {
            base.or(repo.head()?).map_or(Ok(false), |base| repo.exists_at(base, path))
        })
    }

    fn is_linked(&self) -> bool {
        self.workspace.layout.is_linked()
    }

    fn work_trees(&self) -> &[PathBuf] {
        let roots = || {
            self.answer(self.workspace.layout.worktrees())
                .into_iter()
                .map(|tree| tree.root)
                .collect()
        };
        self.work_trees.get_or_init(roots)
    }

    fn persons_changes(&self, dir: &RepoPath) -> Vec<PersonsChange> {
        let recent = self.recent_changes(dir).into_iter().map(|file| {
            (
                file.path.clone(),
                PersonsChange { is_tracked: file.is_tracked(), is_recent: true, path: file.path },
            )
        });
        let earlier = self.at_arming().iter().filter(|path| path.is_within(dir)).map(|path| {
            (
                path.clone(),
                PersonsChange {
                    path: path.clone(),
                    is_tracked: self.is_tracked(path),
                    is_recent: false,
                },
            )
        });
        earlier.chain(recent).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    fn is_persons(&self, path: &RepoPath) -> bool {
        let was_dirty =
            self.answer(self.workspace.dirty_at_arming().map(|dirty| dirty.get(path).is_some()));
        (was_dirty && self.at_arming().contains(path)) || self.recent_change(path).is_some()
    }

    fn is_allowed(&self, path: &RepoPath) -> bool {
        let verified = verify(&Basis::of(&self.workspace), Target::Files(vec![path.clone()]));
        self.answer(
            verified.map(|verified| {
                verified.persons.is_empty() && verified.offending().next().is_none()
            }),
        )
    }

    fn persons_version(&self, path: &RepoPath) -> (Vec<u8>, Vec<u8>) {
        let saved =
            || self.content_before_fire(path).filter(|_| self.recent_change(path).is_none());
        let theirs = saved().or_else(|| fs::read(self.workspace.on_disk(path)).ok());
        let committed =
            self.ask_git(|repo| repo.head()?.map_or(Ok(None), |head| repo.file_at(head, path)));
        (theirs.unwrap_or_default(), committed.unwrap_or_default())
    }

    fn is_agents_own(&self, path: &RepoPath) -> bool {
        let is_new =
            |birth| self.workspace.fire.as_ref().is_some_and(|fire| birth >= fire.armed_at.0);
        self.maker(path).is_some_and(|(maker, birth)| maker.is_agent() || is_new(birth))
    }

    fn is_surely_agents_own(&self, path: &RepoPath) -> bool {
        self.maker(path).is_some_and(|(maker, _)| maker.is_agent())
    }

    fn is_too_large_to_save(&self, path: &RepoPath) -> bool {
        let size =
            fs::symlink_metadata(self.workspace.on_disk(path)).map_or(0, |found| found.len());
        size > MAX_UNTRACKED_SIZE
            && self.ask_git(|repo| repo.dirty_file(repo.head()?, path)).is_some()
    }

    fn existed_before_fire(&self, path: &RepoPath) -> bool {
        self.answer(baseline::existed_before_fire(&self.workspace, path))
    }

    fn touched_since_arming(&self, path: &RepoPath) -> bool {
        let found = fs::symlink_metadata(self.workspace.on_disk(path)).ok();
        let armed = self.workspace.fire.as_ref().zip(found);
        !armed.is_some_and(|(fire, found)| session::is_unchanged_since(&found, fire.armed_at.0))
    }

    fn content_before_fire(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.answer(baseline::content_before_fire(&self.workspace, path))
    }

    fn not_restored(&self, path: &RepoPath, from: Option<&str>) -> Option<BTreeSet<RepoPath>> {
        self.answer(baseline::not_restored(&self.workspace, path, from))
    }

    fn deleted_by_fire(&self) -> &[RepoPath] {
        self.deleted.get_or_init(|| self.answer(verify::deleted(&Basis::of(&self.workspace))))
    }

    fn spent(&self) -> (usize, usize) {
        *self.spent.get_or_init(|| self.answer(verify::spent(&Basis::of(&self.workspace))))
    }
}
