//! A verdict in its colour.

use std::fmt;

use anstyle::Style;

use crate::model::Verdict;
use crate::report::{BAD, FAINT, GOOD, WARN};

/// A verdict in its colour, padded to the longest.
pub(super) struct Coloured(pub Verdict);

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
