//! The words between one path and the next, and what they make of the next.

use super::phrases::{Stance, forbidden, is_aside, is_ban, only_fillers, writes};
use super::spelling::is_file_like;
use super::tokens::{Token, words_of};
use super::vocabulary::*;

/// Where a line stands, which decides how plainly it must declare a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// An item of a scope, or prose where the scope has nothing else.
    ScopeEntry,
    /// Prose beside a list of entries.
    Prose,
    /// A line under an entry.
    Remark,
    /// A line of a section that excludes.
    Exclusion,
}

/// The words that lead up to a path.
pub struct Lead<'a> {
    /// Since the last path.
    gap: &'a [Token],
    /// Since the sentence began.
    sentence: Vec<&'a str>,
    /// Since the last punctuation that has words after it.
    clause: Vec<&'a str>,
    is_first: bool,
}

impl<'a> Lead<'a> {
    pub fn new(gap: &'a [Token], is_first: bool) -> Self {
        let sentence = gap.rsplit(|token| *token == Token::Stop).next().unwrap_or_default();
        let clauses =
            sentence.rsplit(|token| token.ends_clause() || *token == Token::Comma).map(words_of);
        let clause = clauses.into_iter().find(|words| !words.is_empty()).unwrap_or_default();
        Self { gap, sentence: words_of(sentence), clause, is_first }
    }

    /// The stance of words that forbid the path, or that spare it from a ban.
    pub fn ban(&self, voice: Voice) -> Option<Stance> {
        let words = &self.clause[..];
        let excepts = EXCEPTIONS.after_last(words).filter(|rest| rest.len() <= 5);
        let is_spared =
            BEYOND.after_last(words).is_some_and(only_fillers) && !words.contains(&"scope");
        if voice == Voice::Exclusion {
            return (is_spared || (excepts.is_some() && !(self.is_first && is_ban(words))))
                .then_some(Stance::Mentions);
        }
        if (is_spared || excepts.is_some())
            && (forbidden(&self.sentence).is_some() || words.contains(&"nothing"))
        {
            let spares_from_everything = self.is_first && voice != Voice::Remark;
            return Some(if spares_from_everything { Stance::Grants } else { Stance::Mentions });
        }
        if excepts.is_some_and(only_fillers) || is_ban(words) {
            return Some(Stance::Excludes);
        }
        if let Some(rest) = excepts
            .or_else(|| forbidden(words))
            .or_else(|| forbidden(&self.sentence).filter(|rest| only_fillers(rest)))
        {
            return Some(match rest {
                _ if only_fillers(rest) => Stance::Excludes,
                _ if ASPECTS.is_in(rest) || REMAINDERS.is_in(rest) => Stance::Mentions,
                _ => Stance::Restricts,
            });
        }
        if is_spared {
            return Some(Stance::Mentions);
        }
        let rest = BANS_BEFORE.after_last(words).filter(|rest| only_fillers(rest))?;
        let is_negated_use = words.len() > rest.len() + 1 && USES.is_in(words);
        Some(if is_negated_use { Stance::Mentions } else { Stance::Excludes })
    }

    pub fn is_reference(&self) -> bool {
        let is_labelled = self.gap.last() == Some(&Token::Dash);
        let words = if is_labelled { &self.clause } else { &self.sentence };
        let is_used = |rest: &[&str]| {
            let is_place = matches!(rest.last(), Some(&"in" | &"to"))
                || (is_labelled && !matches!(rest, [] | [_]));
            let is_passive = words[words.len() - rest.len() - 1].ends_with("ed");
            !is_place
                || is_passive
                || MODELS.is_in(rest)
                || !(self.is_first || self.adds_work(false))
        };
        let is_edited = |rest: &[&str]| rest.last().is_some_and(|word| EDITS.has(word));
        CITATIONS.after_last(words).is_some_and(|rest| !is_edited(rest))
            || USES.after_last(words).is_some_and(|rest| is_used(rest) && !is_edited(rest))
            || (is_labelled && is_aside(&self.clause))
            || self.is_denied()
    }

    /// Whether the path is one more of the list that the last one belongs to.
    pub fn carries_list(&self, in_remark: bool, in_parentheses: bool, after: &[Token]) -> bool {
        let joins = |token: &Token| {
            token.joins() || (*token == Token::Stop && !in_remark && stands_alone(after))
        };
        let ends_item = self.gap.last().is_some_and(|token| token.joins() || *token == Token::Stop);
        let is_plain = || self.ban(Voice::ScopeEntry).is_none() && !self.is_reference();
        match self.gap {
            gap if gap.iter().all(joins) => true,
            // "the form (`a.ts`) and its test (`b.ts`)"
            [first, .., Token::Open] if first.joins() => in_parentheses && is_plain(),
            // "`a.ts`: retry; `b.ts`: log"
            [Token::Dash, ..] => ends_item && after.first() == Some(&Token::Dash),
            // "`a.ts` for the fix and `b.ts` for the test"
            [Token::Word(word), ..] => {
                ends_item && !in_remark && matches!(word.as_str(), "for" | "to") && is_plain()
            }
            _ => false,
        }
    }

    /// Whether the words say that `name` lies in the directory `path`, or is written into the file
    /// `path`.
    pub fn places(&self, name: &str, path: &str) -> bool {
        let is_bare = |path: &str| !path.contains('/');
        self.is_container() && (is_file_like(path) || (is_bare(name) && !is_bare(path)))
    }

    pub fn excepts(&self) -> bool {
        EXCEPTIONS.after_last(&self.clause).is_some_and(only_fillers)
            && !self.filters()
            && !self.clause.contains(&"not")
    }

    pub fn filters(&self) -> bool {
        FILTERS.after_last(&self.clause).is_some_and(only_fillers)
    }

    /// "Do not break `x`" neither grants nor forbids the file, while "do not log tokens in `x`" is
    /// work in it.
    fn is_denied(&self) -> bool {
        NEGATIONS
            .after_last(&self.clause)
            .is_some_and(|rest| rest.len() < 3 || rest.last() != Some(&"in"))
    }

    /// The stance on the path that a line is about.
    pub fn first(&self, voice: Voice, after: &[Token]) -> Stance {
        let is_bare = self.sentence.iter().all(|word| FILLERS.has(word) || JOINERS.has(word));
        let is_work = self.sentence.iter().any(|word| writes(word));
        let said_after = words_of(after.split(Token::ends_clause).next().unwrap_or_default());
        let grants = match voice {
            Voice::Exclusion if REMAINDERS.is_in(&self.sentence) => false,
            // "Rewriting `x`" rules out less than "changing `x`" does.
            Voice::Exclusion
                if self
                    .sentence
                    .iter()
                    .all(|w| FILLERS.has(w) || EDITS.has(w) && !w.starts_with("re")) =>
            {
                return Stance::Excludes;
            }
            Voice::Exclusion => return Stance::Restricts,
            Voice::ScopeEntry if self.is_first => true,
            Voice::ScopeEntry => is_work || self.is_container(),
            Voice::Prose => {
                is_work
                    || (is_bare
                        && (stands_alone(after) || said_after.iter().take(4).any(|w| writes(w))))
            }
            Voice::Remark => (self.gap.is_empty() && stands_alone(after)) || self.adds_work(true),
        };
        if grants { Stance::Grants } else { Stance::Mentions }
    }

    pub fn ends_move(&self) -> bool {
        (1..=2).any(|length| {
            self.clause.len() >= length && MOVE_ENDS.is(&self.clause[self.clause.len() - length..])
        }) && (self.clause.len() <= 2
            || (MOVES.is_in(&self.clause) && self.clause.last() != Some(&"from")))
    }

    /// Whether the words go on to more work: "and a test in", "also update".
    pub fn adds_work(&self, in_remark: bool) -> bool {
        let object: Vec<_> =
            self.clause.iter().filter(|word| !FILLERS.has(word) && !JOINERS.has(word)).collect();
        let is_edit = matches!(object[..], [verb] if EDITS.has(verb));
        let is_labelled = matches!(
            self.gap,
            [Token::Comma | Token::Stop, Token::Word(word), Token::Dash] if PARTS.has(word)
        );
        if in_remark || is_labelled {
            return is_labelled || (is_edit && self.clause.contains(&"also"));
        }
        let opens_with_work = object.first().is_some_and(|verb| writes(verb));
        let names_a_place =
            object.len() <= 2 || self.clause.last().is_some_and(|word| CONTAINERS.has(word));
        let is_relative = self
            .clause
            .iter()
            .any(|word| matches!(*word, "which" | "that" | "where" | "so" | "whose"));
        let goes_on = match self.clause.first() {
            _ if self.gap.contains(&Token::Stop) => opens_with_work,
            Some(first) => {
                JOINERS.has(first) || matches!(*first, "including" | "incl") || opens_with_work
            }
            None => false,
        };
        // "`a.ts`, tests in `b.ts`".
        let is_part = self.clause.first().is_some_and(|word| PARTS.has(word))
            && self.clause.len() <= 2
            && matches!(self.gap.first(), Some(Token::Comma | Token::Stop));
        (goes_on || is_part) && names_a_place && !is_relative
    }

    fn is_container(&self) -> bool {
        matches!(self.gap, [Token::Word(word)] if CONTAINERS.has(word))
    }
}

fn stands_alone(after: &[Token]) -> bool {
    after.first().is_none_or(|token| token.ends_clause() || token.joins())
}
