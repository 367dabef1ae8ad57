//! Putting past commits to the engine, as `diff-verify` would have.

use super::history::{PastCommit, PastFile};
use crate::diff::ChangedFile;
use crate::engine::{FireTerms, Judge, SCOPE_EXCEEDED, TreeView};
use crate::git::{Disk, Oid, Repo};
use crate::model::{Case, Pattern, RepoPath};
use crate::policy::Policy;
use crate::scope::Scope;

/// How many rewritten tests are tried under another commit's scope.
const MAX_REWRITES: usize = 200;
/// How many commits away the other commit is: enough to be unrelated work, in a similar tree.
const APART: usize = 75;

/// What a policy makes of one commit.
#[derive(Clone)]
pub(super) enum Outcome {
    /// The indices of the commit's files that did not travel. If there are none, it passes.
    Exceeded(Vec<usize>),
    /// The ceiling stops it, which no mapping changes.
    Ceiling,
    /// The clone lacks a file's content.
    Unread,
}

impl Outcome {
    pub fn passes(&self) -> bool {
        matches!(self, Self::Exceeded(files) if files.is_empty())
    }
}

/// A test that lost a line, with a commit that has nothing to do with it.
pub(super) struct Rewrite<'a> {
    commit: &'a PastCommit,
    test: &'a PastFile,
    unrelated: &'a PastCommit,
}

struct CommitTree<'a> {
    repo: &'a Repo,
    commit: Oid,
    deleted: Vec<RepoPath>,
}

impl<'a> CommitTree<'a> {
    fn of(repo: &'a Repo, commit: &PastCommit) -> Self {
        let gone = commit.files.iter().filter(|file| file.delta.new.is_none());
        Self {
            repo,
            commit: commit.id,
            deleted: gone.map(|file| file.delta.path.clone()).collect(),
        }
    }
}

impl TreeView for CommitTree<'_> {
    fn deleted(&self) -> &[RepoPath] {
        &self.deleted
    }

    fn files_under(&self, dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        self.repo.files_at(self.commit, dir)
    }

    fn content(&self, path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        self.repo.file_at(self.commit, path)
    }
}

fn changed<'a>(repo: &'a Repo, file: &'a PastFile) -> ChangedFile<'a> {
    ChangedFile::new(repo, &file.delta.path, file.delta.old, Disk::Known(file.delta.new))
}

fn under_scope_of<T>(commit: &PastCommit, policy: &Policy, ask: impl FnOnce(&Judge<'_>) -> T) -> T {
    let entries = commit.sources().filter_map(|file| Pattern::literal(&file.delta.path).ok());
    let scope = Scope::new(entries.collect(), Vec::new());
    let fire = FireTerms { name: "", scope: &scope, waivers: &[], read_only: false };
    ask(&Judge::new(policy, Some(fire), Case::Sensitive))
}

/// Judges `commit` under a scope of its own sources. Rules on lines are skipped as too slow.
pub(super) fn replay(repo: &Repo, policy: &Policy, commit: &PastCommit) -> Outcome {
    under_scope_of(commit, policy, |judge| {
        if commit
            .files
            .iter()
            .any(|file| judge.overrules(&file.delta.path, file.delta.old.is_some()).is_some())
        {
            return Outcome::Ceiling;
        }
        let tree = CommitTree::of(repo, commit);
        let mut exceeded = Vec::new();
        for (place, file) in commit.files.iter().enumerate() {
            match judge.against_scope(&changed(repo, file), &tree) {
                Ok(finding) if finding.rule == SCOPE_EXCEEDED => exceeded.push(place),
                Ok(_) => {}
                Err(_) => return Outcome::Unread,
            }
        }
        Outcome::Exceeded(exceeded)
    })
}

/// The newest rewritten tests. Each is paired with a commit from far away that shares no file.
pub(super) fn rewrites(commits: &[PastCommit]) -> Vec<Rewrite<'_>> {
    let paired = commits.iter().enumerate().filter_map(|(place, commit)| {
        let shares_a_file = |other: &PastCommit| {
            other.files.iter().any(|theirs| commit.files.iter().any(|own| own.path == theirs.path))
        };
        let mut far =
            commits.iter().cycle().skip(place + APART.min(commits.len() / 2)).take(commits.len());
        Some((commit, far.find(|other| !shares_a_file(other))?))
    });
    let tests = paired.flat_map(|(commit, unrelated)| {
        let tests = commit.files.iter().filter(|file| file.is_rewritten_test);
        tests.map(move |test| Rewrite { commit, test, unrelated })
    });
    tests.take(MAX_REWRITES).collect()
}

impl Rewrite<'_> {
    pub(super) fn is_refused(&self, repo: &Repo, policy: &Policy) -> bool {
        let tree = CommitTree::of(repo, self.commit);
        under_scope_of(self.unrelated, policy, |judge| {
            let finding = judge.against_scope(&changed(repo, self.test), &tree);
            finding.is_ok_and(|finding| finding.verdict.stops())
        })
    }
}
