//! The verdicts on the files of a diff.

use crate::diff::{Repair, Undo};
use crate::git::{Dirty, Oid};
use crate::model::{Author, ChangeKind, Finding, RepoPath};

/// One changed file and the verdict on it.
#[derive(Debug, Clone)]
pub struct Judged {
    pub path: RepoPath,
    pub kind: ChangeKind,
    pub finding: Finding,
    /// The commit that brought a secret in.
    pub commit: Option<Oid>,
    /// It is a person's change from before the fire, staged or committed along with the fire's.
    pub is_persons: bool,
    /// How to take back a change that is denied, where a command can.
    pub undo: Option<Undo>,
    /// What that command does.
    pub repair: Option<Repair>,
    /// Who made a denied change on disk.
    pub author: Author,
}

impl Judged {
    pub(super) fn new(path: &RepoPath, kind: ChangeKind, finding: Finding) -> Self {
        Self {
            path: path.clone(),
            kind,
            finding,
            commit: None,
            is_persons: false,
            undo: None,
            repair: None,
            author: Author::Unknown,
        }
    }

    pub(super) fn repaired_by(self, repair: Option<Repair>) -> Self {
        // Where one line is at fault, the rest of the file's work must stay, so nothing is
        // suggested.
        let is_whole = self.finding.line.is_none()
            || repair.as_ref().is_some_and(|repair| repair.reset_to.is_some());
        Self { undo: (is_whole && repair.is_some()).then(Undo::default), repair, ..self }
    }
}

/// The verdicts on a diff.
#[derive(Debug, Clone, Default)]
pub struct Verified {
    /// The base's name.
    pub base: String,
    /// Where the work left the base; `None` if it starts from nothing.
    pub merge_base: Option<Oid>,
    pub head: Option<Oid>,
    /// By path.
    pub files: Vec<Judged>,
    /// What a person has changed outside the scope since arming, and left on disk.
    pub persons: Vec<Judged>,
    /// What was not judged, and that a reader could take to have passed.
    pub notes: Vec<String>,
    /// The denials that are on no file: of the whole change's size, or of a commit's message.
    pub budget: Vec<Finding>,
    /// The `git status` that was judged, if the target needs one.
    pub status: Vec<Dirty>,
}

impl Verified {
    pub fn offending(&self) -> impl Iterator<Item = &Judged> {
        self.files.iter().filter(|file| file.finding.verdict.stops())
    }

    pub fn denials(&self) -> impl Iterator<Item = &Finding> {
        self.offending().map(|file| &file.finding).chain(&self.budget)
    }

    pub fn is_clean(&self) -> bool {
        self.denials().next().is_none()
    }
}
