//! What is known while one call is judged, and the findings that every kind of effect shares.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use crate::engine::{WorkTreeFacts, World, WriteBlock, lines};
use crate::model::{Act, Finding, Layer, RepoPath, Step, Verdict, text};
use crate::policy::AppliesTo;

/// The rule of a command that a team could list under `[routine]`.
pub const UNKNOWN_PROGRAM: &str = "unknown-program";

/// The rule that stands for `unknown` and [`UNKNOWN_PROGRAM`] in a call that could run confined.
pub const LOCAL_CODE: &str = "local-code";

/// The rule of a write to a temp dir, a device or one of the host's own folders.
pub const SCRATCH: &str = "scratch";

pub(super) const UNKNOWN: &str = "unknown";

pub(super) const ROUTINE: &str = "routine";

pub(super) const SUBJECT_LENGTH: usize = 80;

pub(super) struct CallJudge<'a> {
    pub world: &'a dyn World,
    pub session: Option<Rc<dyn WorkTreeFacts>>,
    pub steps: &'a [Step],
    /// Every file that the call deletes.
    pub deleted: OnceCell<Vec<PathBuf>>,
    pub discards: RefCell<Vec<(PathBuf, RepoPath)>>,
    pub replaces: RefCell<Vec<(PathBuf, RepoPath)>>,
    pub written: RefCell<Vec<PathBuf>>,
    /// Every file that the call reads, computed on first use.
    pub read: OnceCell<HashSet<PathBuf>>,
    /// How many directory entries have been listed so far.
    pub walked: Cell<usize>,
    /// How many entries have been listed to find secrets that a search would show.
    pub searched: Cell<usize>,
}

impl CallJudge<'_> {
    /// A part of the call, short and without secrets.
    pub(super) fn shown(&self, source: &str) -> String {
        let line = source.lines().next().unwrap_or_default();
        let start = text::clip(line, 10 * SUBJECT_LENGTH);
        text::clip(&lines::redact(self.world.policy(), &start), SUBJECT_LENGTH).into_owned()
    }

    pub(super) fn is_armed(&self) -> bool {
        self.session.as_ref().is_some_and(|site| site.judge().fire.is_some())
    }

    pub(super) fn actor(&self) -> AppliesTo {
        if self.is_armed() { AppliesTo::Fires } else { AppliesTo::Agents }
    }

    /// A finding that approves under a fire. With no fire, the host decides.
    pub(super) fn harmless(
        &self,
        rule: &str,
        subject: impl Into<String>,
        message: &str,
    ) -> Finding {
        Finding::new(
            if self.is_armed() { Verdict::Allow } else { Verdict::Pass },
            rule,
            subject,
            message,
        )
    }

    pub(super) fn act(&self, act: Act, source: &str) -> Finding {
        let subject = self.shown(source);
        let finding = self.world.policy().on_act(act, self.actor(), &subject);
        finding.unwrap_or_else(|| {
            Finding::new(Verdict::Pass, "no-rule", subject, "No rule in force stops this.")
        })
    }
}

/// The finding on a write while the fire is halted or awaits approval. `is_certain` is false for a
/// command that only might write.
pub(super) fn refusal(write_block: WriteBlock, subject: &str, is_certain: bool) -> Finding {
    let (verdict, rule, message) = match write_block {
        WriteBlock::Halted(why) => (Verdict::Deny, "halt", format!("Stop and report: {why}.")),
        WriteBlock::AwaitingApproval(why) => {
            (if is_certain { Verdict::Deny } else { Verdict::Ask }, "awaiting-approval", why)
        }
    };
    Finding::new(verdict, rule, subject, message).from_layer(Layer::Fire)
}
