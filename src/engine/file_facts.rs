//! What a rule on paths may ask about a file beyond its name.

use bstr::ByteSlice;

use crate::model::Pattern;
use crate::policy::{Rule, RulePath, words};

/// How many bytes at the start of a file are searched for a rule's `holding` texts.
pub(super) const START: usize = 1024;

/// Closures, so that each fact is looked up only if a rule needs it.
pub(super) struct FileFacts<'f> {
    pub is_ignored: &'f dyn Fn() -> bool,
    pub is_in_base: &'f dyn Fn() -> bool,
    /// The file's content, including any that is about to be written; `None` if unknown.
    pub content: &'f dyn Fn() -> Option<Vec<u8>>,
}

impl FileFacts<'_> {
    /// For judging a path by its name alone.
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
