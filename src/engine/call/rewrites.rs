//! A formatter that is given a directory changes only the files that need it, so it is never
//! refused beforehand: the check after the call sees what it did.

use super::pending::Touch;
use super::state::{CallJudge, UNKNOWN};
use crate::model::{self, Candidate, Content, FileKind, Finding, Next, Sweep, Verdict, Writer};

/// With more entries than this, judging costs more time than the approval saves.
const MAX_ENTRIES: usize = 20_000;

impl CallJudge<'_> {
    /// Approves a formatter run on a directory if every file that it could change is approved.
    pub(super) fn rewrite(&self, sweep: &Sweep) -> Finding {
        let root = self.place(&sweep.root, true);
        let content = Content::revised();
        let write = Touch::Write(&content, Writer::Shell);
        let mut approval = None;
        let mut is_in_doubt = false;
        let left = MAX_ENTRIES.saturating_sub(self.walked.get());
        let seen = model::walk(self.world, &root.real, left, |real, kind| {
            let below = real.strip_prefix(&root.real).unwrap_or(real);
            let entry = root.child(below.as_os_str());
            if kind == FileKind::Dir {
                let is_left_out = real.ends_with(".git") || entry.is_ignored(true);
                return if is_left_out { Next::Skip } else { Next::Enter };
            }
            if kind == FileKind::File
                && sweep.takes(&Candidate { facts: self.world, real, below }) != Some(false)
            {
                let finding = self.file(&entry, true, write);
                is_in_doubt = finding.verdict != Verdict::Allow;
                approval = Some(finding);
            }
            if is_in_doubt { Next::Stop } else { Next::Skip }
        });
        self.walked.set(self.walked.get() + seen.unwrap_or(left));
        approval.filter(|_| seen.is_some() && !is_in_doubt).unwrap_or_else(|| {
            let message = "Which of its files change is checked after the call.";
            Finding::new(Verdict::Pass, UNKNOWN, root.subject(), message)
        })
    }
}
