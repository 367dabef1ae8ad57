//! The phrases that write a path, forbid it or only cite it, wherever they stand.

use super::token::{Token, words_of};
use super::words::{FOREIGN_NOT, WORDS};

/// How many tokens on either side of a path are looked at.
pub const REACH: usize = 60;

/// What a text does with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Grants,
    Excludes,
    /// Forbids some work in the path: an exclusion, unless the scope lists that very path.
    Restricts,
    Mentions,
}

/// Whether a text takes a file to be there already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Age {
    New,
    Existing,
}

impl Age {
    /// "Create" gives one and "modify" the other. "Create or modify" gives neither.
    pub fn of(words: &[&str]) -> Option<Self> {
        let is_there = WORDS.edits.is_in(words) || WORDS.removes.is_in(words);
        let is_new = WORDS.creates.is_in(words);
        (is_new != is_there).then_some(if is_new { Self::New } else { Self::Existing })
    }
}

/// Whether `word` is any form of a verb that writes a file.
pub fn writes(word: &str) -> bool {
    [&WORDS.edits, &WORDS.creates, &WORDS.removes, &WORDS.moves].iter().any(|list| list.has(word))
}

/// Whether `words` start with an order to write: "update", "wire".
pub fn orders(words: &[&str]) -> bool {
    WORDS.file_verbs.starts(words) || WORDS.place_verbs.starts(words)
}

pub fn only_fillers(words: &[&str]) -> bool {
    words.iter().all(|word| WORDS.fillers.has(word))
}

/// `words` without the preamble: "T012 [P] then we create it" becomes "create it".
pub fn from_opening<'a, 'w>(words: &'a [&'w str]) -> &'a [&'w str] {
    let is_preamble = |word: &&&str| {
        let is_tag = word.len() == 1 || word.contains(|c: char| c.is_ascii_digit());
        let is_small = [&WORDS.fillers, &WORDS.joiners, &WORDS.steps].iter().any(|w| w.has(word));
        (is_tag || is_small) && !orders(&[word])
    };
    &words[words.iter().take_while(is_preamble).count()..]
}

/// The words after "do not touch", "no changes" and the like. "Do not delete `x`" still allows
/// edits, so there the verb is kept in the result.
pub fn forbidden<'a, 'w>(words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    (0..words.len()).filter(|at| WORDS.negations.has(words[*at])).find_map(|at| {
        let fillers = words[at + 1..].iter().take_while(|word| WORDS.fillers.has(word)).count();
        let rest = &words[at + 1 + fillers..];
        let verbs = rest.iter().take_while(|word| writes(word) || **word == "or").count();
        let edits = WORDS.edits.is_in(&rest[..verbs]);
        (verbs > 0).then_some(if edits { &rest[verbs..] } else { rest })
    })
}

/// Whether `words` forbid changes and say nothing else, so that they can only be about the path
/// beside them: "must stay untouched", but not "behaviour unchanged".
pub fn is_ban(words: &[&str]) -> bool {
    let says_something =
        |at: &usize| WORDS.bans.starts(&words[*at..]) || !only_fillers(&[words[*at]]);
    let Some(start) = (0..words.len().min(REACH)).find(says_something) else { return false };
    let words = &words[start..];
    match (WORDS.bans.leading(words), words) {
        (Some(length), _) => only_fillers(&words[length..]) || is_ban(&words[length..]),
        (_, ["not", "this" | "these" | "here" | "needed", ..] | [FOREIGN_NOT]) => {
            only_fillers(&words[1..])
        }
        _ => WORDS.negations.has(words[0]) && forbidden(words).is_some_and(only_fillers),
    }
}

/// Whether a title or a label announces talk about files, not work on them.
pub fn is_aside(words: &[&str]) -> bool {
    let kept: Vec<_> = words.iter().copied().filter(|word| !WORDS.fillers.has(word)).collect();
    let is_marked = WORDS.aside_marks.starts(&kept) || WORDS.aside_marks.ends(&kept);
    // "Update the context" and "Related files to update" are work. "Future work" is not.
    let is_work = WORDS.file_verbs.starts(from_opening(words))
        || words.windows(2).any(|pair| matches!(pair[0], "to" | "be") && WORDS.edits.has(pair[1]));
    WORDS.asides.is(words) || WORDS.asides.is(&kept) || (is_marked && !is_work)
}

/// The clauses after a path that are about it, and not about the next path.
fn remarks(after: &[Token]) -> Vec<Vec<&str>> {
    let own = after.split(Token::is_path).next().unwrap_or_default();
    let clauses = own.split(|token| token.ends_clause() || *token == Token::Comma);
    let mut clauses: Vec<_> = clauses.map(words_of).filter(|words| !words.is_empty()).collect();
    let is_closed =
        |token: &Token| token.joins() || matches!(token, Token::Open | Token::Close | Token::Stop);
    // In "`a.ts`: do not touch `b.ts`" the last words lead up to the next path.
    if own.len() < after.len() && !own.last().is_none_or(is_closed) {
        clauses.pop();
    }
    clauses
}

/// What the words after a path say of it, if they take back its grant.
///
/// | After the path | Result |
/// |---|---|
/// | (read-only); must not be changed in any way | excluded |
/// | (for reference); shows how it is done | mentioned |
/// | will be handled in a follow-up | mentioned |
/// | : do not change the API; make it read-only | neither: that is work on the file |
/// | : Logik nicht ändern | mentioned: a ban, but on what? |
pub fn remark_on(after: &[Token]) -> Option<Stance> {
    let is_attached = after.first().is_some_and(|token| token.word().is_some());
    remarks(after).iter().enumerate().find_map(|(index, words)| {
        // A ban right after the path may have a tail: "`x` stays as it is during the move".
        let is_tail = |word: &&str| WORDS.links.has(word) || matches!(*word, "during" | "without");
        let mut tails =
            (2..words.len()).filter(|at| index == 0 && is_attached && is_tail(&words[*at]));
        let bans = is_ban(words) || tails.any(|at| is_ban(&words[..at]));
        let is_work = words[0] == "make" || (words.contains(&"now") && !words.contains(&"for"));
        // "`src/`, except these files" excludes a part of `src/`, not `src/` itself.
        let takes_object = |word: &&str| match WORDS.filters.has(word) {
            true => words.len() > 1,
            false => WORDS.exceptions.has(word),
        };
        if bans && !is_work && !words.iter().any(takes_object) {
            return Some(Stance::Excludes);
        }
        let hedges =
            words.iter().take_while(|w| WORDS.fillers.has(w) || WORDS.hedges.has(w)).count();
        let is_cited = (0..=hedges).any(|at| {
            WORDS.reference_remarks.starts(&words[at..]) || WORDS.reference_words.is(&words[at..])
        });
        let may_ban = words.contains(&FOREIGN_NOT)
            && (words.len() <= 3 || forbidden(words).is_some())
            && !WORDS.aspects.is_in(words);
        // In "`x`: add a stub, to be filled in a follow-up" the file is still written now.
        let is_put_off = index == 0 && !orders(words) && WORDS.deferrals.is_in(words);
        (is_cited || may_ban || is_put_off).then_some(Stance::Mentions)
    })
}

/// The words with which the remarks after a path say that it is written: "(new)", ": add a field",
/// "will be updated".
pub fn mark_on(after: &[Token]) -> Option<Vec<&str>> {
    remarks(after).into_iter().take(3).find(|words| {
        let opening = from_opening(words);
        let is_passive =
            words.len() <= 2 || words[..words.len() - opening.len()].ends_with(&["be"]);
        orders(opening) || (WORDS.marks.starts(opening) && is_passive)
    })
}

/// Whether the words speak of using or reading, and not of writing: "These call it".
pub fn only_cites(words: &[&str]) -> bool {
    [&WORDS.uses, &WORDS.citations, &WORDS.looks].iter().any(|list| list.is_in(words))
        && !WORDS.file_verbs.starts(from_opening(words))
        && !WORDS.edits.is_in(words)
}

/// "Changes for later", "Not this week"
pub fn is_doubtful(words: &[&str]) -> bool {
    [&WORDS.negations, &WORDS.bans, &WORDS.postponements].iter().any(|list| list.is_in(words))
}
