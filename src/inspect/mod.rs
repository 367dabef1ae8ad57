//! Looking into the policy and its past decisions. Nothing here changes a repository.

pub mod examples;
pub mod explain;
pub mod history;
pub mod layers;
pub mod rules;

use std::fmt;

use anstyle::Style;

use crate::model::Verdict;
use crate::report::{BAD, FAINT, GOOD, WARN};

/// A verdict in its colour, padded to the longest.
struct Coloured(Verdict);

impl fmt::Display for Coloured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style: Style = match self.0 {
            Verdict::Allow => GOOD,
            Verdict::Pass => FAINT,
            Verdict::Ask => WARN,
            Verdict::Deny => BAD,
        };
        write!(f, "{style}{:5}{style:#}", self.0)
    }
}
