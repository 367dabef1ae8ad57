//! A line as words, paths and the punctuation between them.

use super::document::CODE;
use super::spelling::{self, Likeness};
use super::vocabulary::{
    BANS_BEFORE, CLAUSE_STARTS, CONTAINERS, EDITS, EXCEPTIONS, FILLERS, FOLDER_NOUNS, JOINERS,
    LOOK_ALIKES, MOVES, NEGATIONS, WRITES,
};
use crate::scope::tree::Lookup;

/// The most words in a path that stands outside back-ticks.
const MAX_WORDS_IN_PATH: usize = 5;
/// No file system takes a longer path.
const MAX_PATH: usize = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    Word(String),
    Path(String),
    Comma,
    Arrow,
    /// A dash or a colon, after which a remark starts.
    Dash,
    /// The end of a sentence.
    Stop,
    Open,
    Close,
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is_path(&self) -> bool {
        matches!(self, Self::Path(_))
    }

    pub fn ends_clause(&self) -> bool {
        matches!(self, Self::Dash | Self::Stop | Self::Open | Self::Close)
    }

    /// Whether it can stand between two paths of one list.
    pub fn joins(&self) -> bool {
        matches!(self, Self::Comma | Self::Arrow)
            || self.word().is_some_and(|word| JOINERS.has(word))
    }
}

pub fn words_of(tokens: &[Token]) -> Vec<&str> {
    tokens.iter().filter_map(Token::word).collect()
}

/// Text as the vocabulary spells it.
pub fn plain_words(text: &str) -> Vec<String> {
    let text = text
        .to_lowercase()
        .replace('’', "'")
        .replace("won't", "will not")
        .replace("can't", "can not");
    let text = text.replace("n't", " not").replace("'s", "");
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let spelled_out = words.flat_map(|word| match word {
        "dont" => vec!["do", "not"],
        "cannot" => vec!["can", "not"],
        word => vec![word],
    });
    spelled_out.map(str::to_owned).collect()
}

enum Piece {
    Mark(Token),
    Text { text: String, in_code: bool },
}

/// Reads a line. `is_listed` says that it starts with a path, whatever that looks like.
pub fn tokens(line: &str, is_listed: bool, lookup: &Lookup) -> Vec<Token> {
    let mut pieces = Vec::new();
    for (index, part) in line.split(CODE).enumerate() {
        if index % 2 == 1 {
            split_code(part.trim(), lookup, &mut pieces)
        } else {
            split_text(part, &mut pieces)
        }
    }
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
            Piece::Text { text, .. } if text.len() > MAX_PATH => continue,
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
                // Code is never part of the sentence around it.
                let words = if in_code { Vec::new() } else { plain_words(text) };
                if words.is_empty() && (in_code || likeness > Likeness::None) {
                    tokens.push(Token::Word("`".into()));
                }
                tokens.extend(words.into_iter().map(Token::Word));
                let is_new = matches!(
                    &pieces[at..], [Piece::Mark(_), Piece::Text { text, .. }, ..] if text == "new"
                );
                let may_be_listed = is_listed
                    || (is_new && path.contains('.') && !LOOK_ALIKES.has(&path.to_lowercase()));
                if likeness > Likeness::Listed || (may_be_listed && likeness == Likeness::Listed) {
                    doubtful.push(Doubtful { start, end: tokens.len(), path, likeness, in_code });
                }
            }
        }
    }
    settle(tokens, &doubtful, is_listed)
}

/// Tokens that are a path or ordinary words, depending on what stands around them.
struct Doubtful {
    start: usize,
    end: usize,
    path: String,
    likeness: Likeness,
    in_code: bool,
}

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
                FOLDER_NOUNS.has(next_word)
                    || (word.in_code && word.path.contains('/'))
                    || (word.in_code
                        && starts
                        && (FILLERS.has(next_word) || EXCEPTIONS.has(next_word)))
                    || (starts && EXCEPTIONS.has(next_word))
                    || ((ends || next_word == "alone") && follows_verb(before, word.in_code))
            }
            _ => {
                word.in_code
                    && ((is_listed && before.is_empty())
                        || (ends
                            && before
                                .last()
                                .and_then(Token::word)
                                .is_some_and(|word| EXCEPTIONS.has(word))))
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
    let is_ban = EXCEPTIONS.is_in(&words) || (NEGATIONS.is_in(&words) && EDITS.is_in(&words));
    let is_verb =
        [&EDITS, &WRITES, &MOVES, &CONTAINERS, &BANS_BEFORE].iter().any(|verbs| verbs.has(last));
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
            && ![&JOINERS, &FILLERS, &EXCEPTIONS, &BANS_BEFORE].iter().any(|w| w.has(&lower));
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

/// A code span is one piece, unless it lists several paths.
fn split_code(code: &str, lookup: &Lookup, pieces: &mut Vec<Piece>) {
    if code.contains([' ', ',']) && !lookup.exists(code) {
        let mut parts = Vec::new();
        split_text(code, &mut parts);
        let is_path = |text: &str| {
            spelling::likeness(&spelling::clean(text, lookup), true, lookup) >= Likeness::Named
        };
        let is_list = parts
            .iter()
            .any(|part| matches!(part, Piece::Mark(Token::Comma | Token::Arrow | Token::Open)));
        let is_led_by_path =
            matches!(&parts[..], [Piece::Text { text, .. }, Piece::Mark(_), ..] if is_path(text));
        if is_list && is_led_by_path && code.contains(['/', '.']) && !code.contains("/(") {
            return pieces.append(&mut parts);
        }
    }
    pieces.push(Piece::Text { text: code.to_owned(), in_code: true });
}

fn split_text(text: &str, pieces: &mut Vec<Piece>) {
    let text = text.replace("-->", "→").replace("->", "→").replace("=>", "→");
    let mut word = String::new();
    let mut braces = 0usize;
    let last_brace = text.rfind('}');
    for (at, c) in text.char_indices() {
        let mark = match c {
            _ if braces > 0 && last_brace >= Some(at) => None,
            ',' | '，' | '、' | '·' | '|' => Some(Some(Token::Comma)),
            '→' | '⇒' | '➜' | '⟶' | '➡' => Some(Some(Token::Arrow)),
            '—' | '–' | '：' => Some(Some(Token::Dash)),
            ';' | '；' | '。' => Some(Some(Token::Stop)),
            '（' => Some(Some(Token::Open)),
            '）' => Some(Some(Token::Close)),
            '❌' | '🚫' | '⛔' | '✗' | '✘' | '🔒' => {
                Some(Some(Token::Word("excluded".into())))
            }
            '"' | '“' | '”' | '‘' | '«' | '»' | '•' => Some(None),
            // Emoji and other pictures.
            '\u{2190}'..='\u{2bff}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}' => Some(None),
            _ => c.is_whitespace().then_some(None),
        };
        let Some(mark) = mark else {
            braces = (braces + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
            word.push(c);
            continue;
        };
        split_word(&std::mem::take(&mut word), pieces);
        pieces.extend(mark.map(Piece::Mark));
    }
    split_word(&word, pieces);
}

/// Takes the sentence's punctuation off a word, and leaves that of `app/(shop)`.
fn split_word(mut word: &str, pieces: &mut Vec<Piece>) {
    let mark = match word {
        "" => return,
        "-" | "--" | "#" | "//" | "<-" => Some(Token::Dash),
        "&" | "+" | "/" if !pieces.is_empty() => Some(Token::Comma),
        _ if word.len() > MAX_PATH => return,
        _ => None,
    };
    if let Some(mark) = mark {
        return pieces.push(Piece::Mark(mark));
    }
    if pieces.is_empty() && word.contains('/') {
        // A bullet that lacks its space.
        word = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).unwrap_or(word);
    }
    let mut after = Vec::new();
    let is_wrapped =
        |word: &str, open, close| word.starts_with(open) && !word.contains(&format!("{close}/"));
    let mut unmatched = word.matches(')').count().saturating_sub(word.matches('(').count());
    while let Some(first) = word.chars().next().filter(|c| *c == '\'' || is_wrapped(word, '(', ')'))
    {
        pieces.extend((first == '(').then_some(Piece::Mark(Token::Open)));
        word = &word[1..];
        unmatched = word.matches(')').count().saturating_sub(word.matches('(').count());
    }
    let is_abbreviation =
        |word: &str| matches!(word, "e.g." | "i.e." | "cf." | "incl." | "excl." | "vs.");
    while let Some(last) = word.chars().next_back() {
        match last {
            '.' if word.ends_with("/...")
                || word.ends_with("/..")
                || word == ".."
                || is_abbreviation(word) =>
            {
                break;
            }
            '.' if word == "." && pieces.is_empty() && after.is_empty() => break,
            '.' | '!' | '?' => after.push(Token::Stop),
            ':' => after.push(Token::Dash),
            ')' if unmatched > 0 => {
                unmatched -= 1;
                after.push(Token::Close);
            }
            '\'' => {}
            _ => break,
        }
        word = &word[..word.len() - 1];
    }
    let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
    let unwrapped = word.strip_prefix(['[', '<']).and_then(|word| word.strip_suffix([']', '>']));
    let word = unwrapped
        .filter(|inside| inside.contains(['/', '.']) && !inside.contains(['[', '<']))
        .unwrap_or(word);
    let is_line_number =
        word.starts_with([':', '#']) && !word.contains(|c: char| c.is_alphabetic() && c != 'L');
    match word.split_once('(') {
        Some((path, remark))
            if spelling::has_known_extension(path) && remark != ")" && path.contains('/') =>
        {
            pieces.extend([
                Piece::Text { text: path.to_owned(), in_code: false },
                Piece::Mark(Token::Open),
            ]);
            split_word(&remark.replace('(', ""), pieces);
        }
        _ if word.is_empty() || is_line_number => {}
        _ => {
            if CLAUSE_STARTS.has(word) {
                pieces.push(Piece::Mark(Token::Comma));
            }
            pieces.push(Piece::Text { text: word.to_owned(), in_code: false });
        }
    }
    pieces.extend(after.into_iter().rev().map(Piece::Mark));
}
