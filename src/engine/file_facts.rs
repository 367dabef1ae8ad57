//! What a rule on paths may ask about a file beyond its name.

use bstr::ByteSlice;

use crate::model::Pattern;
use crate::policy::{Rule, RulePath, words};

/// How much of a file `holding` looks at.
pub(super) const START: usize = 1024;

/// Each question is asked only if a rule turns on it.
pub(super) struct FileFacts<'f> {
    pub is_ignored: &'f dyn Fn() -> bool,
    pub is_in_base: &'f dyn Fn() -> bool,
    /// All that is, or is about to be, in it; `None` if that is not known.
    pub content: &'f dyn Fn() -> Option<Vec<u8>>,
}

impl FileFacts<'_> {
    /// For a question about a name alone.
    pub const NONE: FileFacts<'static> =
        FileFacts { is_ignored: &|| false, is_in_base: &|| false, content: &|| None };
}

/// Whether `content` has PEM blocks, and all of them are public.
fn is_public(content: &[u8]) -> bool {
    let labels = content
        .split_str("-----BEGIN ")
        .skip(1)
        .map(|block| block.split_str("-----").next().unwrap_or_default());
    let mut labels = labels.peekable();
    labels.peek().is_some()
        && labels.all(|label| words::PUBLIC_BLOCKS.iter().any(|public| label.ends_with_str(public)))
}

pub(super) fn holds_for(rule: &Rule, at: &RulePath<'_>, file: &FileFacts<'_>) -> bool {
    let is_named = |names: &[Pattern]| names.iter().any(|name| name.matches(at.name(), at.case));
    let has_text = || {
        let content = (file.content)().unwrap_or_default();
        rule.holding.iter().any(|text| content[..content.len().min(START)].contains_str(text))
    };
    let is_picked = match (rule.ignored, rule.holding.is_empty()) {
        (false, true) => true,
        (ignored, is_plain) => (ignored && (file.is_ignored)()) || (!is_plain && has_text()),
    };
    is_picked
        && !(is_named(&rule.public) && (file.content)().is_some_and(|content| is_public(&content)))
        && !(is_named(&rule.shared) && (file.is_in_base)())
}
