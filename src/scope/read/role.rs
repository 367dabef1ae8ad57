//! The role that a title gives to the lines under it.

use super::phrases::{is_doubtful, only_cites, only_fillers, writes};
use super::reading::Origin;
use super::titles::{BOLD_LEVEL, LABEL_LEVEL, Title, Topic};
use super::words::WORDS;
use crate::scope::tree::Lookup;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A list of files to write.
    Lists(Origin),
    Excludes,
    /// A part of a list under a title that is not understood. It grants nothing; arming says so.
    Unread,
    /// Background and references, where only a plain order not to touch a path counts.
    Aside,
    /// The changes and steps of a plan.
    Work,
    /// Everything else. In an issue it is treated like `Aside`.
    Talks,
}

/// A title with its context.
pub struct Opening<'a> {
    pub title: &'a Title<'a>,
    pub topic: Topic,
    pub words: &'a [&'a str],
    /// The role of the part that it stands in.
    pub around: Role,
    pub leads_list: bool,
    pub is_first: bool,
    /// It is under a title that is exactly "Scope" or "In scope".
    pub is_in_scope: bool,
}

impl Opening<'_> {
    /// The first rule that fits decides.
    pub fn role(&self, is_plan: bool, lookup: &Lookup) -> Role {
        let &Self { title, words, around, .. } = self;
        let is_heading = title.level < BOLD_LEVEL;
        let is_label = title.has_colon && !is_heading;
        let is_over_lines = self.leads_list || title.level < LABEL_LEVEL;
        let is_in_list = matches!(around, Role::Lists(_) | Role::Unread);
        match self.topic {
            Topic::OutOfScope => Role::Excludes,
            Topic::Scope => Role::Lists(Origin::Section),
            Topic::Aside | Topic::Talk if around == Role::Excludes && title.level < LABEL_LEVEL => {
                Role::Aside
            }
            _ if around == Role::Excludes => around,
            Topic::Files if is_label && words == ["files"] => Role::Lists(Origin::Callout),
            Topic::Files => Role::Lists(Origin::Section),
            Topic::KeyFiles if is_heading || around != Role::Aside => Role::Lists(Origin::Section),
            _ if around == Role::Aside => around,
            Topic::Ban if is_in_list || (is_plan && is_over_lines) => Role::Excludes,
            // The first heading is the document's title, and says nothing of what follows.
            _ if title.level == 1 && self.is_first && words.len() > 1 => Role::Talks,
            Topic::Talk if !is_in_list => Role::Talks,
            Topic::Aside | Topic::Ban | Topic::Talk => Role::Aside,
            _ if self.only_cites() => Role::Aside,
            Topic::Work if !is_in_list => Role::Work,
            _ if !is_in_list || !is_over_lines || !title.rest.is_empty() => around,
            // Any other title is a subheading inside a list of files.
            _ if is_doubtful(words) => Role::Unread,
            _ if self.names_a_part(lookup) => around,
            // A plan groups its files under any name.
            _ if is_plan && !self.is_in_scope => Role::Work,
            _ => Role::Unread,
        }
    }

    /// "These call it:", "Files to read"
    fn only_cites(&self) -> bool {
        self.title.rest.is_empty()
            && (self.title.level >= BOLD_LEVEL || self.words.contains(&"files"))
            && only_cites(self.words)
    }

    /// "Backend", "Add the route", or a name that the repository's paths hold, such as "Billing".
    fn names_a_part(&self, lookup: &Lookup) -> bool {
        let is_known = |word: &&str| {
            only_fillers(&[word])
                || WORDS.parts.has(word)
                || WORDS.steps.has(word)
                || WORDS.additions.has(word)
                || word.chars().all(char::is_numeric)
                || lookup.has_name(word)
        };
        self.words.iter().any(|word| writes(word) || WORDS.file_verbs.has(word))
            || self.words.iter().all(is_known)
    }
}
