//! What the engine asks about the machine when it judges a call, beyond what the shell asks.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Judge;
use crate::model::{Facts, RepoFacts, RepoPath};
use crate::policy::Policy;

/// The machine, with firegate's view of its work trees. Paths are real.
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

/// Why a work tree takes no writes, in words that name the way on.
#[derive(Clone)]
pub enum WriteBlock {
    Halted(String),
    AwaitingApproval(String),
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

    /// The branch that the fire's work will land on.
    fn base_branch(&self) -> Option<String>;

    /// The default branch of `remote`, or of the main remote.
    fn remote_default(&self, remote: Option<&str>) -> Option<String>;

    /// Whether git ignores `path`, as a directory or as a file, and does not track it.
    fn ignores(&self, path: &RepoPath, is_dir: bool) -> bool;

    fn is_tracked(&self, path: &RepoPath) -> bool;

    /// The paths that were dirty at arming and still are.
    fn persons_changes(&self) -> &[RepoPath];

    fn existed_before_fire(&self, path: &RepoPath) -> bool;

    /// Whether the file may have been written since arming. It is cheap, and errs towards yes.
    fn touched_since_arming(&self, path: &RepoPath) -> bool;

    /// The file's content from before the fire, if it had any.
    fn content_before_fire(&self, path: &RepoPath) -> Option<Vec<u8>>;

    /// Whether restoring `path` from the commit `from`, or from `HEAD`, gives what it was before
    /// the fire.
    fn restores_start(&self, path: &RepoPath, from: Option<&str>) -> bool;

    /// The files that the fire has deleted so far.
    fn deleted_by_fire(&self) -> &[RepoPath];

    /// The files and the lines that the fire has changed so far.
    fn spent(&self) -> (usize, usize);
}
