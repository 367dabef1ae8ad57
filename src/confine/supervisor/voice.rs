//! What the supervisor says on the command's stderr, and puts in the audit log.

use std::collections::HashSet;

use super::network::NETWORK;
use crate::check::confined::RunJudge;
use crate::confine::terms::UNCONFINED;
use crate::model::{Finding, text};
use crate::report;

/// How many refusals are printed. A formatter run on a whole repository can cause hundreds.
const MOST_SHOWN: usize = 5;

#[derive(Default)]
pub struct Voice {
    headings: HashSet<String>,
    shown: Vec<Finding>,
    unshown: usize,
    has_lost_a_change: bool,
}

impl Voice {
    pub fn refuse(&mut self, finding: &Finding, judge: &RunJudge<'_>) {
        // A refused connection is often just an update check, so it is not a lost change.
        self.has_lost_a_change |= finding.rule != NETWORK;
        self.tell(finding, judge);
    }

    /// Reports a secret that was read as empty. This is no failure: the command may not need it.
    pub fn hide(&mut self, finding: &Finding, judge: &RunJudge<'_>) {
        let message = "A confined command reads this file as empty.".into();
        self.tell(&Finding { message, ..finding.clone() }, judge);
    }

    fn tell(&mut self, finding: &Finding, judge: &RunJudge<'_>) {
        if !self.headings.insert(finding.heading()) {
            return;
        }
        if self.shown.len() == MOST_SHOWN {
            self.unshown += 1;
            return;
        }
        report::warn(format_args!("firegate: {finding}"));
        judge.log(finding);
        self.shown.push(finding.clone());
    }

    /// Once the command has ended, prints how to get past the refusals.
    pub fn conclude(&mut self, has_failed: bool, judge: &RunJudge<'_>) {
        let Self { shown, unshown, has_lost_a_change, .. } = std::mem::take(self);
        if unshown > 0 {
            report::warn(format_args!("firegate: and {}.", text::counted(unshown, "more refusal")));
        }
        if let Some(advice) = judge.on_widening(&shown) {
            report::warn(format_args!("firegate: {advice}"));
        }
        if has_lost_a_change || (has_failed && !shown.is_empty()) {
            report::warn(format_args!(
                "firegate: this command ran confined, and may be half done. To ask a person for \
                 an unconfined run, put {UNCONFINED} before it."
            ));
        }
    }
}
