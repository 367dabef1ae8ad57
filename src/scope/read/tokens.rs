//! Which pieces of a line are paths.

use super::phrases::writes;
use super::pieces::{Piece, pieces};
use super::spelling::{self, Likeness};
use super::token::{Token, words_of};
use super::words::{self, NAMES, WORDS};
use crate::scope::tree::Lookup;

/// The most words in a path that stands outside back-ticks.
const MAX_WORDS_IN_PATH: usize = 5;

/// Reads a line. `is_listed` says that it starts with a path, whatever that looks like.
pub fn tokens(line: &str, is_listed: bool, lookup: &Lookup) -> Vec<Token> {
    let pieces = pieces(line, lookup);
    let mut tokens = Vec::new();
    let mut doubtful = Vec::new();
    let mut at = 0;
    while let Some(piece) = pieces.get(at) {
        at += 1;
        let (text, in_code) = match piece {
            Piece::Mark(mark) => {
                tokens.push(mark.clone());
                continue;
            }
            Piece::Text { text, in_code } => (text, *in_code),
        };
        if let Some((path, more)) = path_with_spaces(&pieces[at - 1..], lookup) {
            tokens.push(Token::Path(path));
            at += more;
            continue;
        }
        // `!src/legacy.ts`, as in `.gitignore`.
        let negated = text.strip_prefix('!').filter(|path| path.contains(['/', '.']));
        tokens.extend(negated.map(|_| Token::Word("not".into())));
        let path = spelling::clean(negated.unwrap_or(text), lookup);
        match spelling::likeness(&path, in_code, lookup) {
            Likeness::Sure => tokens.push(Token::Path(path)),
            likeness => {
                let start = tokens.len();
                let words = if in_code { Vec::new() } else { words::split(text) };
                if words.is_empty() && (in_code || likeness > Likeness::None) {
                    tokens.push(Token::code());
                }
                tokens.extend(words.into_iter().map(Token::Word));
                let is_new = matches!(
                    &pieces[at..], [Piece::Mark(_), Piece::Text { text, .. }, ..] if text == "new"
                );
                let may_be_listed = is_listed
                    || (is_new
                        && path.contains('.')
                        && !NAMES.look_alikes.has(&path.to_lowercase()));
                if likeness > Likeness::Listed || (may_be_listed && likeness == Likeness::Listed) {
                    doubtful.push(Doubtful { start, end: tokens.len(), path, likeness, in_code });
                }
            }
        }
    }
    in_english(&settle(tokens, &doubtful, is_listed))
}

fn in_english(tokens: &[Token]) -> Vec<Token> {
    let runs = tokens.chunk_by(|a, b| a.word().is_some() && b.word().is_some());
    let translate = |run: &[Token]| match run[0] {
        Token::Word(_) => words::translated(&words_of(run)).into_iter().map(Token::Word).collect(),
        _ => run.to_vec(),
    };
    runs.flat_map(translate).collect()
}

/// Tokens that are a path or ordinary words, depending on what stands around them.
struct Doubtful {
    start: usize,
    end: usize,
    path: String,
    likeness: Likeness,
    in_code: bool,
}

/// Takes a doubtful word for a path where it is an item of its own ("docs, scripts"), or where the
/// words around it show that it is one ("the docs folder", "do not touch docs").
fn settle(tokens: Vec<Token>, doubtful: &[Doubtful], is_listed: bool) -> Vec<Token> {
    let last_sure = tokens.iter().rposition(Token::is_path);
    let mut settled = Vec::with_capacity(tokens.len());
    let mut copied = 0;
    for (index, word) in doubtful.iter().enumerate() {
        settled.extend_from_slice(&tokens[copied..word.start]);
        copied = word.start;
        let before = &settled[..];
        let after = &tokens[word.end..];
        let next = after.first();
        let joined = after.iter().take_while(|token| token.joins()).count();
        let list_goes_on = joined > 0
            && (after.get(joined).is_none_or(Token::is_path)
                || doubtful.get(index + 1).is_some_and(|next| next.start == word.end + joined));
        let is_label = next == Some(&Token::Dash) && last_sure > Some(word.start) && !word.in_code;
        let ends = (next.is_none_or(Token::ends_clause) && !is_label) || list_goes_on;
        let lead = before.iter().rev().take(8).take_while(|token| token.joins()).count();
        let starts =
            lead == before.len() || (lead > 0 && before[before.len() - lead - 1].is_path());
        let is_path = match word.likeness {
            _ if starts && ends => {
                !(word.path.starts_with('/') && last_sure.is_some() && next.is_some())
            }
            Likeness::Named => {
                let next_word = next.and_then(Token::word).unwrap_or_default();
                WORDS.folder_nouns.has(next_word)
                    || (word.in_code && word.path.contains('/'))
                    || (word.in_code
                        && starts
                        && (WORDS.fillers.has(next_word) || WORDS.exceptions.has(next_word)))
                    || (starts && WORDS.exceptions.has(next_word))
                    || ((ends || next_word == "alone") && follows_verb(before, word.in_code))
            }
            _ => {
                word.in_code
                    && ((is_listed && before.is_empty())
                        || (ends
                            && before
                                .last()
                                .and_then(Token::word)
                                .is_some_and(|word| WORDS.exceptions.has(word))))
            }
        };
        if is_path {
            settled.push(Token::Path(word.path.clone()));
            copied = word.end;
        }
    }
    settled.extend_from_slice(&tokens[copied..]);
    settled
}

/// "Do not touch docs" names a folder, while "update docs" is only a way of speaking.
fn follows_verb(before: &[Token], in_code: bool) -> bool {
    let words = words_of(&before[before.len().saturating_sub(4)..]);
    let Some(last) = before.last().and_then(Token::word) else {
        return in_code && before.last() == Some(&Token::Dash);
    };
    let is_ban = WORDS.exceptions.is_in(&words)
        || (WORDS.negations.is_in(&words) && WORDS.edits.is_in(&words));
    let is_verb = writes(last) || WORDS.places.has(last) || WORDS.bans_before.has(last);
    is_ban || (in_code && is_verb)
}

/// A path outside back-ticks that goes on over the next words, and how many of them it takes.
fn path_with_spaces(pieces: &[Piece], lookup: &Lookup) -> Option<(String, usize)> {
    let mut words = pieces.iter().take(MAX_WORDS_IN_PATH).map_while(|piece| match piece {
        Piece::Text { text, in_code: false } => Some(text.as_str()),
        _ => None,
    });
    let mut joined = words.next()?.to_owned();
    let mut may_be_new = joined.contains('/') && !joined.ends_with(['/', '*']);
    for (index, word) in words.enumerate() {
        joined.extend([" ", word]);
        let lower = word.to_lowercase();
        may_be_new &= !word.contains('/')
            && ![&WORDS.joiners, &WORDS.fillers, &WORDS.exceptions, &WORDS.bans_before]
                .iter()
                .any(|w| w.has(&lower));
        if word.contains(['.', '/']) {
            let path = spelling::clean(&joined, lookup);
            let is_new = || {
                path.rsplit_once('/').is_some_and(|(dir, _)| lookup.is_directory(dir))
                    && spelling::likeness(&path, false, lookup) == Likeness::Sure
            };
            if lookup.exists(&path) || (may_be_new && is_new()) {
                return Some((path, index + 1));
            }
        }
    }
    None
}
