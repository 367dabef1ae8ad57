//! What the engine asks about the machine when it judges a call, beyond what the shell asks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Judge;
use crate::model::{Facts, RepoFacts, RepoPath};
use crate::policy::Policy;

/// The machine, with firegate's view of its work trees. All paths have their links resolved.
pub trait World: Facts {
    /// The work tree whose fire governs the agent's session.
    fn session(&self) -> Option<Rc<dyn WorkTreeFacts>>;

    /// The innermost work tree at or above `path`.
    fn work_tree(&self, path: &Path) -> Option<Rc<dyn WorkTreeFacts>>;

    /// The policy for what lies in no work tree.
    fn policy(&self) -> &Policy;

    /// Where the session works.
    fn cwd(&self) -> &Path;

    /// `path` relative to the home directory, if it lies there.
    fn in_home(&self, path: &Path) -> Option<RepoPath>;

    /// Whether `path` lies in a folder that the host keeps for its plans and memory.
    fn is_hosts_own(&self, path: &Path) -> bool;
}

/// Why a work tree refuses all writes, with a message that says how to proceed.
#[derive(Clone)]
pub enum WriteBlock {
    Halted(String),
    AwaitingApproval(String),
}

/// A person's uncommitted change to one path.
pub struct PersonsChange {
    pub path: RepoPath,
    pub is_tracked: bool,
    /// It was made after arming, so arming's checkpoint does not have it.
    pub is_recent: bool,
}

/// One work tree with its policy and its fire.
pub trait WorkTreeFacts: RepoFacts {
    fn judge(&self) -> Judge<'_>;

    /// Where the real path `path` lies in this work tree, if it does.
    fn relative(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::under(self.root(), path)
    }

    /// The git directory that all work trees of the repository share.
    fn common_dir(&self) -> &Path;

    fn state_dir(&self) -> PathBuf;

    fn write_block(&self) -> Option<WriteBlock>;

    fn is_unattended(&self) -> bool;

    fn has_ended(&self) -> bool;

    /// The default branch of `remote`, or of the main remote.
    fn remote_default(&self, remote: Option<&str>) -> Option<String>;

    /// Whether git ignores `path`, as a directory or as a file, and does not track it.
    fn ignores(&self, path: &RepoPath, is_dir: bool) -> bool;

    fn is_tracked(&self, path: &RepoPath) -> bool;

    /// Whether the branch that work lands on has the file.
    fn is_in_base(&self, path: &RepoPath) -> bool;

    /// Whether `git worktree add` made it.
    fn is_linked(&self) -> bool;

    /// The roots of the repository's work trees.
    fn work_trees(&self) -> &[PathBuf];

    /// The uncommitted changes at or under `dir` that are a person's: those from before arming, and
    /// those made while no tool call ran.
    fn persons_changes(&self, dir: &RepoPath) -> Vec<PersonsChange>;

    /// Whether a person has an uncommitted change to the file. Cheaper than `persons_changes`.
    fn is_persons(&self, path: &RepoPath) -> bool;

    /// Whether the file's current change on disk would be allowed as the fire's own.
    fn is_allowed(&self, path: &RepoPath) -> bool;

    /// The file as the person left it, and as it is committed.
    fn persons_version(&self, path: &RepoPath) -> (Vec<u8>, Vec<u8>);

    /// Whether an agent brought the file into being, and no person has changed it since.
    fn is_agents_own(&self, path: &RepoPath) -> bool;

    /// Like `is_agents_own`, but only if recorded calls show it. Being newer than the fire is not
    /// enough.
    fn is_surely_agents_own(&self, path: &RepoPath) -> bool;

    /// Whether the file is too large to save, and git does not have it as it is.
    fn is_too_large_to_save(&self, path: &RepoPath) -> bool;

    fn existed_before_fire(&self, path: &RepoPath) -> bool;

    /// Whether the file may have been written since arming. It is cheap, and errs towards yes.
    fn touched_since_arming(&self, path: &RepoPath) -> bool;

    /// The file's content from before the fire, if it had any.
    fn content_before_fire(&self, path: &RepoPath) -> Option<Vec<u8>>;

    /// The files at or under `path` that a restore from `from` (default `HEAD`) would leave
    /// different from before the fire. `None` means all of them.
    fn not_restored(&self, path: &RepoPath, from: Option<&str>) -> Option<BTreeSet<RepoPath>>;

    /// The files that the fire has deleted so far.
    fn deleted_by_fire(&self) -> &[RepoPath];

    /// The files and the lines that the fire has changed so far.
    fn spent(&self) -> (usize, usize);
}
