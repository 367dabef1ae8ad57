//! What the words before a path make of it.
//!
//! A path's *lead* runs back to the path before it, or to the start of the line. Each lead is one
//! [`Cue`], and `sentence` then weighs the cue by where the line stands. This line has three:
//!
//! ```text
//! Update `a.ts` to use the helper from `b.ts`, but do not touch `c.ts`
//! ^^^^^^        ^^^^^^^^^^^^^^^^^^^^^^       ^^^^^^^^^^^^^^^^^^
//! Order         Cite                         Ban
//! ```

use super::phrases::{
    Age, forbidden, from_opening, is_aside, is_ban, only_fillers, orders, writes,
};
use super::token::{Token, words_of};
use super::words::WORDS;

/// The most words between a verb and its object: "create a new migration file `x`".
const OBJECT_REACH: usize = 5;

/// The kinds of lead, in the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    /// "Do not touch anything outside `x`"
    Only,
    /// "except `x`"
    Except,
    /// "Do not touch `x`", "read-only: `x`", "not `x`"
    Ban,
    /// "Do not change the retries in `x`"
    PartBan,
    /// "Anything outside `x`", "do not touch the other files in `x`": the ban is not on `x`.
    Spares,
    /// "See `x`", "use the helper from `x`", "do not break `x`"
    Cite,
    /// "Update `x`", "add a retry to `x`", "Modified: `x`"
    Order,
    /// "and a test in `x`", ", docs: `x`": more of what went before.
    More,
    /// "`x`", "all of `x`"
    Bare,
    /// "The bug shows in `x`"
    Other,
}

pub struct Lead<'a> {
    tokens: &'a [Token],
    /// Its words since the last full stop.
    pub sentence: Vec<&'a str>,
    /// Its words since the last punctuation that has words after it.
    pub clause: Vec<&'a str>,
}

impl<'a> Lead<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let clause = clauses(last_sentence(tokens)).last().unwrap_or_default();
        Self { tokens, sentence: words_of(last_sentence(tokens)), clause }
    }

    pub fn cue(&self) -> Cue {
        match self.forbidding() {
            Some(cue) => cue,
            None if self.cites() => Cue::Cite,
            None if self.orders() => Cue::Order,
            None if self.adds_more() => Cue::More,
            None if from_opening(&self.sentence).is_empty() => Cue::Bare,
            None => Cue::Other,
        }
    }

    /// Whether it ends in a colon, a dash or a parenthesis: "The form: `x`", "the form (`x`)".
    pub fn is_label(&self) -> bool {
        matches!(self.tokens.last(), Some(Token::Dash | Token::Open))
    }

    /// Whether it ends in "in", "to the new file" or the like.
    pub fn is_place(&self) -> bool {
        let is_article = |word: &str| matches!(word, "a" | "the" | "new" | "existing" | "file");
        self.clause.iter().rfind(|word| !is_article(word)).is_some_and(|w| WORDS.places.has(w))
    }

    /// "Create `x`" tells whether `x` exists. "Create a table in `x`" does not.
    pub fn age(&self) -> Option<Age> {
        Age::of(&self.clause).filter(|age| *age == Age::Existing || !self.is_place())
    }

    fn forbidding(&self) -> Option<Cue> {
        let Self { sentence, clause, .. } = self;
        let excepted =
            WORDS.exceptions.after_last(clause).filter(|rest| rest.len() <= OBJECT_REACH);
        let is_beyond =
            WORDS.beyond.after_last(clause).is_some_and(only_fillers) && !clause.contains(&"scope");
        let bans_all = forbidden(sentence).is_some() || clause.contains(&"nothing");
        if (is_beyond || excepted.is_some()) && bans_all {
            return Some(Cue::Only);
        }
        if excepted.is_some_and(only_fillers) && !WORDS.filters.is_in(clause) {
            return Some(if clause.contains(&"not") { Cue::Ban } else { Cue::Except });
        }
        // What stands between the ban and the path says how much of the path is banned.
        let between = excepted
            .or_else(|| forbidden(clause))
            .or_else(|| forbidden(sentence).filter(|rest| only_fillers(rest)));
        let is_other_thing = |rest| WORDS.aspects.is_in(rest) || WORDS.remainders.is_in(rest);
        let is_right_before = WORDS.bans_before.after_last(clause).is_some_and(only_fillers);
        match between {
            _ if is_ban(clause) => Some(Cue::Ban),
            Some(rest) if only_fillers(rest) => Some(Cue::Ban),
            Some(rest) if is_other_thing(rest) => Some(Cue::Spares),
            Some(_) => Some(Cue::PartBan),
            None if is_beyond => Some(Cue::Spares),
            // "Use `a` and not `x`" chooses what to use.
            None => (is_right_before && !WORDS.uses.is_in(clause)).then_some(Cue::Ban),
        }
    }

    fn cites(&self) -> bool {
        let is_labelled = self.tokens.last() == Some(&Token::Dash);
        let words = if is_labelled { &self.clause } else { &self.sentence };
        // A verb of editing right before the path outweighs what went before: "see it, then edit".
        if WORDS.edits.ends(words) {
            return false;
        }
        // In "add a limit, as described above, to the parser in `x`", `x` is not what is cited.
        let is_left_behind = |rest: &[&str]| {
            rest.len() > 2 && self.is_place() && !WORDS.models.is_in(rest) && self.orders()
        };
        // "Retry failed calls in `x`" is work in `x`. "Use the helper in `x`" and "used in `x`" are
        // not.
        let is_work_there = |rest: &[&str]| {
            let is_passive = words[words.len() - rest.len() - 1].ends_with("ed");
            let is_place = self.is_place() || (is_labelled && rest.len() > 1);
            is_place && !is_passive && !WORDS.models.is_in(rest)
        };
        // "Do not break `x`" is no work, while "do not log tokens in `x`" is.
        let is_denied = |rest: &[&str]| rest.len() < 3 || !self.is_place();
        WORDS.citations.after_last(words).is_some_and(|rest| !is_left_behind(rest))
            || WORDS.uses.after_last(words).is_some_and(|rest| !is_work_there(rest))
            || WORDS.negations.after_last(&self.clause).is_some_and(is_denied)
            || (is_labelled && (is_aside(words) || WORDS.looks.is(words)))
    }

    /// Whether a clause opens with a verb of writing, and the path is its object or its place.
    fn orders(&self) -> bool {
        let clauses: Vec<_> = clauses(last_sentence(self.tokens)).collect();
        let is_ordered = clauses.iter().any(|words| {
            orders(from_opening(words))
                || words.windows(2).any(|w| w[0] == "and" && orders(&w[1..]))
        });
        let opening = from_opening(self.clause.rsplit(|word| *word == "and").next().unwrap_or(&[]));
        let is_object = WORDS.file_verbs.starts(opening)
            && opening.len() <= 1 + OBJECT_REACH
            && !WORDS.links.is_in(opening);
        let is_taken_from = (WORDS.removes.starts(opening) || WORDS.moves.starts(opening))
            && self.clause.last() == Some(&"from");
        let is_labelled = self.is_label() && opening.first().is_some_and(|word| writes(word));
        is_object
            || is_taken_from
            || is_labelled
            || (is_ordered && (self.is_place() || self.is_label()))
    }

    fn adds_more(&self) -> bool {
        let Some(first) = self.clause.first() else { return false };
        let follows_mark = matches!(self.tokens.first(), Some(Token::Comma | Token::Stop));
        let is_part = follows_mark && WORDS.parts.has(first) && self.clause.len() <= 2;
        let is_joined = (WORDS.joiners.has(first) || matches!(*first, "including" | "incl"))
            && !self.tokens.contains(&Token::Stop)
            && (self.is_place() || from_opening(&self.clause).len() <= 2);
        (is_part || is_joined) && !WORDS.relatives.is_in(&self.clause)
    }

    /// Whether it leads to the other end of a move: "to", "into", "(moved from".
    pub fn ends_move(&self) -> bool {
        let moves_there = WORDS.moves.is_in(&self.clause) && self.clause.last() != Some(&"from");
        WORDS.move_ends.ends(&self.clause) && (self.clause.len() <= 2 || moves_there)
    }
}

fn last_sentence(tokens: &[Token]) -> &[Token] {
    tokens.rsplit(|token| *token == Token::Stop).next().unwrap_or_default()
}

fn clauses(sentence: &[Token]) -> impl Iterator<Item = Vec<&str>> {
    let parts = sentence.split(|token| token.ends_clause() || *token == Token::Comma);
    parts.map(words_of).filter(|words| !words.is_empty())
}
