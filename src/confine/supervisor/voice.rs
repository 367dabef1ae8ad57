//! What the supervisor says on the command's stderr, and puts in the audit log.

use std::collections::HashSet;

use super::network::NETWORK;
use crate::check::confined::RunJudge;
use crate::confine::terms::UNCONFINED;
use crate::model::{Finding, text};
use crate::report;

/// A formatter that is let loose on a repository is refused hundreds of times.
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
        // Many tools look for an update as they start, and go on if they cannot.
        self.has_lost_a_change |= finding.rule != NETWORK;
        self.tell(finding, judge);
    }

    /// The command goes on, and may well have had no need of the secret.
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

    /// Names the ways on, once the command has ended.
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
