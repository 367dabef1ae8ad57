//! A line cut at its spaces and punctuation, with the signs that belong to a path left on it.

use super::document::{CODE, linked_path};
use super::spelling::{self, Likeness};
use super::token::Token;
use super::words::{self, WORDS, is_unspaced};
use crate::scope::tree::Lookup;

/// No file system takes a longer path.
const MAX_PATH: usize = 4096;
/// How far to look on either side of unspaced text for the rest of a path.
const NAME_REACH: usize = 256;

pub enum Piece {
    Mark(Token),
    Text { text: String, in_code: bool },
}

pub fn pieces(line: &str, lookup: &Lookup) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (index, part) in line.split(CODE).enumerate() {
        match index % 2 {
            0 => split_text(&spaced(part, lookup), &mut pieces),
            _ if part.len() <= MAX_PATH => split_code(part.trim(), lookup, &mut pieces),
            _ => {}
        }
    }
    pieces
}

/// `text` with spaces between its paths and any Japanese, Chinese or Korean that touches them:
/// `src/a.tsは変更しない` is a path and a ban, while `docs/設計.md` is one path.
fn spaced(text: &str, lookup: &Lookup) -> String {
    let mut spaced = String::with_capacity(text.len());
    let mut word_start = 0;
    let mut rest = text;
    while let Some(start) = rest.find(is_unspaced) {
        let (before, from_run) = rest.split_at(start);
        let (run, after) =
            from_run.split_at(from_run.find(|c| !is_unspaced(c)).unwrap_or(from_run.len()));
        word_start = before.rfind(' ').map_or(word_start, |space| spaced.len() + space + 1);
        spaced.push_str(before);
        let left = &spaced[word_start..];
        let end = after[..after.floor_char_boundary(NAME_REACH)]
            .split([' ', ',', ')'])
            .next()
            .unwrap_or_default();
        let is_name = match left.contains('/') {
            _ if left.len() > NAME_REACH || spelling::has_known_extension(left) => false,
            _ if end.starts_with('.') => end[1..].starts_with(char::is_alphanumeric),
            // "保存/再開" is "save/resume".
            false => {
                end.starts_with('/')
                    && (lookup.exists(&format!("{left}{run}"))
                        || spelling::has_known_extension(end))
            }
            true => {
                end.starts_with('/')
                    || words::plain_words(run) == words::split(run)
                    || lookup.exists(&format!("{left}{run}"))
            }
        };
        if is_name {
            spaced.push_str(run);
        } else {
            spaced.extend([" ", run, " "]);
            word_start = spaced.len();
        }
        rest = after;
    }
    spaced + rest
}

/// A code span is one piece, unless it lists several paths.
fn split_code(code: &str, lookup: &Lookup, pieces: &mut Vec<Piece>) {
    // Cursor writes a link inside back-ticks.
    let link = code.strip_prefix('[').and_then(|link| link.strip_suffix(')')?.split_once("]("));
    let linked = link.and_then(|(text, address)| linked_path(text, address).or(Some(text.into())));
    let code = linked.as_deref().unwrap_or(code);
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
            '"' | '“' | '”' | '‘' | '«' | '»' | '•' | '「' | '」' => Some(None),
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
        // A task's tag, such as `[P]`.
        _ if word.len() > MAX_PATH
            || matches!(word.as_bytes(), [b'[', _, b']'] | [b'[', _, _, b']']) =>
        {
            return;
        }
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
            if WORDS.clause_starts.has(word) {
                pieces.push(Piece::Mark(Token::Comma));
            }
            pieces.push(Piece::Text { text: word.to_owned(), in_code: false });
        }
    }
    pieces.extend(after.into_iter().rev().map(Piece::Mark));
}
