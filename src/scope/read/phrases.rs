//! The phrases that forbid a path or only cite it.

use super::tokens::{Token, words_of};
use super::vocabulary::*;

/// The most tokens on either side of a path that bear on it.
pub const REACH: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Grants,
    Excludes,
    /// Forbids some work in the path: an exclusion, unless the scope lists that very path.
    Restricts,
    Mentions,
}

pub fn writes(word: &str) -> bool {
    EDITS.has(word) || WRITES.has(word) || MOVES.has(word)
}

pub fn only_fillers(words: &[&str]) -> bool {
    words.iter().all(|word| FILLERS.has(word))
}

/// What follows "do not touch", "no changes" and their like.
pub fn forbidden<'a, 'w>(words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    (0..words.len()).filter(|at| NEGATIONS.has(words[*at])).find_map(|at| {
        let rest = &words[at + 1..];
        let is_removal =
            |word: &str| matches!(word, "delete" | "remove" | "add" | "write") || MOVES.has(word);
        let is_verb = |word: &str| EDITS.has(word) || is_removal(word);
        let verb =
            rest.iter().position(|word| !FILLERS.has(word)).filter(|at| is_verb(rest[*at]))?;
        // "Do not delete `x`" leaves it open to edits, so the verb stays in what follows.
        let verbs = rest[verb..].iter().take_while(|word| is_verb(word) || **word == "or").count();
        let edits = rest[verb..verb + verbs].iter().any(|word| EDITS.has(word));
        Some(&rest[if edits { verb + verbs } else { verb }..])
    })
}

/// Whether `words` forbid changes and say nothing else, so that they can only be about the path
/// beside them.
pub fn is_ban(words: &[&str]) -> bool {
    let Some(start) = (0..words.len().min(REACH))
        .find(|at| BANS.leading(&words[*at..]).is_some() || !FILLERS.has(words[*at]))
    else {
        return false;
    };
    let words = &words[start..];
    match BANS.leading(words) {
        Some(length) => only_fillers(&words[length..]) || is_ban(&words[length..]),
        None if matches!(words, ["not", "this" | "these" | "here" | "needed", ..]) => {
            only_fillers(&words[1..])
        }
        None => NEGATIONS.has(words[0]) && forbidden(words).is_some_and(only_fillers),
    }
}

/// Whether a title or a label announces talk about files, not work on them.
pub fn is_aside(words: &[&str]) -> bool {
    let kept: Vec<_> = words.iter().copied().filter(|word| !FILLERS.has(word)).collect();
    let is_marked =
        [kept.first(), kept.last()].into_iter().flatten().any(|word| ASIDE_MARKS.has(word));
    ASIDES.is(words)
        || ASIDES.is(&kept)
        || (is_marked && !words.iter().any(|word| EDITS.has(word) || *word == "release"))
}

/// What the words after a path say of it, if they take back its grant.
pub fn remark_on(after: &[Token]) -> Option<Stance> {
    let own = after.split(Token::is_path).next().unwrap_or_default();
    let mut clauses: Vec<_> =
        own.split(|token| token.ends_clause() || *token == Token::Comma).map(words_of).collect();
    if own.len() < after.len() {
        // The last words lead up to the next path, unless they follow this one at once and end in
        // "and".
        clauses.retain(|words| !words.is_empty());
        let is_closed = own
            .last()
            .is_some_and(|token| token.joins() || matches!(token, Token::Close | Token::Stop));
        let leads_on = own.last().is_some_and(|token| *token != Token::Open) && !is_closed;
        clauses.truncate(clauses.len().saturating_sub(usize::from(leads_on)));
    }
    let is_attached = own.first().is_some_and(|token| token.word().is_some());
    clauses.iter().enumerate().find_map(|(index, words)| {
        let ends = |word: &&str| {
            matches!(*word, "in" | "by" | "for" | "during" | "without" | "as" | "and" | "when")
        };
        let cut = words.iter().skip(2).position(ends).filter(|_| index == 0 && is_attached);
        // "Make it read-only" is work on the file.
        let is_work =
            words.first() == Some(&"make") || words.contains(&"now") && !words.contains(&"for");
        // "except these files" takes something out of the path, not the path out of the scope.
        let takes_object = |word: &&str| {
            (EXCEPTIONS.has(word) && !FILTERS.has(word)) || (FILTERS.has(word) && words.len() > 1)
        };
        let is_open = words.iter().any(takes_object);
        if !is_work
            && !is_open
            && (is_ban(words) || cut.is_some_and(|cut| is_ban(&words[..cut + 2])))
        {
            return Some(Stance::Excludes);
        }
        let mut starts = (0..words.len()).take_while(|at| *at == 0 || is_hedge(words[at - 1]));
        let is_cited = starts.any(|at| REFERENCE_REMARKS.leading(&words[at..]).is_some())
            || matches!(words[..], ["reference" | "context" | "read" | "example" | "background"]);
        is_cited.then_some(Stance::Mentions)
    })
}

fn is_hedge(word: &str) -> bool {
    FILLERS.has(word)
        || matches!(
            word,
            "only"
                | "just"
                | "listed"
                | "see"
                | "read"
                | "use"
                | "included"
                | "shown"
                | "mentioned"
                | "useful"
                | "helpful"
        )
}
