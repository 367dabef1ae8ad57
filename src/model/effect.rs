//! What a call does, independent of the tool or program that does it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Sweep;

/// An effect with the part of the call that causes it.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// The simple command or tool name, for messages.
    pub source: String,
    pub effect: Effect,
    /// Where the command runs, if that is known.
    pub dir: Option<PathBuf>,
}

/// Paths are absolute but not yet real: the engine resolves `..` and symbolic links.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Discloses a file's content. Of a directory it discloses no file.
    Read(PathBuf),
    /// Discloses some or all of the content of each file that the sweep takes.
    Search(Sweep),
    /// May change each file that the sweep takes, as a formatter does, or leave it as it is.
    Rewrite(Sweep),
    /// Looks at names or metadata, or uses a file without showing what it holds.
    List(PathBuf),
    /// Creates or changes a file, or with [`Extent::Tree`] every file that a directory holds.
    Write {
        path: PathBuf,
        extent: Extent,
        content: Content,
        by: Writer,
    },
    /// Removes a path. `moved` says that the content lives on elsewhere.
    Delete {
        path: PathBuf,
        extent: Extent,
        moved: bool,
    },
    MakeDir(PathBuf),
    /// Has git overwrite a file or a directory's files from the commit `from`, or from the index.
    Restore {
        path: PathBuf,
        from: Option<String>,
    },
    /// Stages the changes at or under each path, less those under `except`. `untracked` says that
    /// new files go along.
    Stage {
        paths: Vec<PathBuf>,
        except: Vec<PathBuf>,
        untracked: bool,
    },
    /// Has git put the uncommitted changes at or under each path aside.
    Stash {
        paths: Vec<PathBuf>,
        untracked: bool,
    },
    Push(Push),
    /// Deletes or renames a local branch of the repository around `dir`.
    DeleteBranch {
        dir: PathBuf,
        branch: String,
    },
    /// Something that a rule can name outright.
    Act(Act),
    /// An act that loses work in the work tree around `dir`.
    Discard {
        act: Act,
        dir: PathBuf,
    },
    /// A firegate subcommand whose verdict depends on the fire.
    Control(Control),
    /// Starts a program. Every command yields one, for itself and for each wrapper around it,
    /// beside its other effects. A word that is not known stands as it was typed.
    Run {
        argv: Vec<String>,
        kind: RunKind,
    },
    /// Something that cannot be resolved, and why. Never approved.
    Unknown(Doubt, String),
    /// The command would fail if it were confined to the scope: it needs the network or a daemon,
    /// or has git rewrite the work tree. It has no verdict of its own.
    Unconfinable,
    /// What was read into code that is not fully known: a one-liner, a package script's body, a
    /// command for another machine. It can stop the call, and changes nothing else.
    Suspected(Vec<Step>, Heed),
}

/// Which objections to suspected steps stop the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heed {
    /// A build may remove its output and make it again, so the scope is checked afterwards.
    Ceiling,
    Everything,
}

/// What may lie behind something that is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// Only what a local program does to files, which the kernel can hold to the scope.
    Local,
    /// Anything: the network, a daemon, another user, or code from elsewhere.
    Beyond,
}

/// How far a write or delete reaches from its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The directory entry itself: a symbolic link at the end is not followed (`rm`, `mv`, `ln`).
    Entry,
    /// The file that the path leads to, through any link (`>`, `tee`, an edit tool).
    File,
    /// The entry and, if it is a directory, all that it holds.
    Tree,
}

/// What is known of a write's new content.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Unknown,
    /// The whole new file.
    Whole(String),
    /// Text that goes into the file somewhere, with the rest unknown.
    Fragment(String),
    /// Replacements in the present file, applied in order. An empty `old` appends.
    Edits(Vec<Replacement>),
}

impl Content {
    /// What is there stays, with changes that are not known.
    pub fn revised() -> Self {
        Self::Fragment(String::new())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// Who writes: some files may be written by programs, but not by hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// A host's edit tool or a patch.
    Tool,
    Shell,
}

/// An update or deletion of one branch on a remote.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Push {
    /// A directory in the pushing repository.
    pub dir: PathBuf,
    /// The remote's name, or its URL.
    pub remote: String,
    /// The branch on the remote, without `refs/heads/`.
    pub branch: String,
    pub delete: bool,
    /// The branch that is checked out by then goes to its own name.
    pub own: bool,
}

/// What is known of a program beyond the effects that are listed for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunKind {
    /// It changes nothing else: `ls`, `git status`, `cp`, a wrapper.
    Inert,
    /// Everyday work that is pre-approved, but may change files or history: a build, `git commit`.
    Routine,
    /// Local code whose effects are not known: a script, a one-liner, a formatter. It is approved
    /// by a team's own list of routine commands, or to run confined.
    Local,
    /// Nothing is known. Only a team's own list of routine commands approves it.
    Opaque,
}

/// A deed that rules refer to by name, as `act = "force-push"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    ForcePush,
    LeasePush,
    /// Updating or deleting a protected branch on a remote. The engine derives it from a push.
    ProtectedPush,
    /// Deleting a protected local branch. The engine derives it.
    ProtectedBranchDelete,
    /// Merging a pull request, or `firegate finish --merge` into a protected branch.
    Merge,
    /// `--no-verify`, `core.hooksPath`, a hook manager's off switch.
    HookBypass,
    ResetHard,
    Clean,
    /// A `checkout`, `switch` or `restore` that discards the whole work tree's changes.
    DiscardTree,
    StashDrop,
    WorktreeForceRemove,
    AmendPublished,
    RebasePublished,
    /// A recursive delete of the repository's root. The engine derives it.
    DeleteRoot,
    /// A recursive delete outside the repository and the temp dirs. The engine derives it.
    DeleteOutside,
    /// A recursive delete of a target that cannot be resolved.
    DeleteUnresolved,
    /// A download fed to a shell or an interpreter as its program.
    RemoteCode,
    /// Printing a variable that holds a token or a password.
    ShowSecret,
    /// Printing every variable.
    ShowEnvironment,
    /// A statement that drops a table or a database, or takes every row of one.
    WipeDatabase,
    /// A server's tool that deletes a project, a cluster, a bucket or the like.
    DestroyResource,
    /// A request that deletes or exposes a repository, its protection or a release.
    ForgeAdmin,
    /// Writing to a disk's device. The engine derives it.
    WipeDisk,
    /// Changing the mode or owner of many files outside the repository and the temp dirs.
    SweepOutside,
    /// Killing every process of a runtime or of a user.
    BroadKill,
    /// A function or a loop that starts background jobs without end.
    EndlessJobs,
    /// Deleting or moving the only branch or tag that holds some commits.
    DropCommits,
    /// Filtering all of history, expiring reflogs, or pruning what they no longer hold.
    RewriteHistory,
    /// Approving, resuming, or changing a gate's label.
    SelfApproval,
    /// Pointing a hook at other state or config.
    RedirectState,
    /// Something that is a person's to decide: widening a scope, editing an issue, `init`, `trust`.
    PersonsDecision,
    /// Shell that does not parse, or whose parse cannot be trusted to show every command.
    Unparsed,
}

/// firegate's own subcommands, where the verdict turns on the fire or the policy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Control {
    /// `scope-arm` from the tracker's text: free unless a fire is armed already.
    Arm,
    /// `scope-disarm`: free once the fire has ended.
    Disarm,
    /// `--profile NAME`: free unless looser than the configured one.
    Profile(String),
    /// `finish --merge`: free unless the base is protected.
    MergeIntoBase,
    /// `--add-label` or `--remove-label`: free unless the label is a gate.
    Label { name: String, added: bool },
}
