//! A directory that is named only to say where the files after it lie. It is no entry itself.

use super::lead::Lead;
use super::phrases::{Stance, is_doubtful, only_cites};
use super::sentence::Statement;
use super::spelling::join;
use super::token::{Token, words_of};
use super::words::WORDS;
use crate::scope::tree::Lookup;

/// "Change these files in `src/`:" or "**Backend** (`api/`)", above a list that starts with the
/// path `below`. A sentence that orders no work, as "The bug is in `src/`:", counts only above the
/// first list of a scope.
pub fn leads_list(
    tokens: &[Token],
    dir: &Statement,
    below: &str,
    is_first_list: impl Fn() -> bool,
    lookup: &Lookup,
) -> bool {
    let Some((lead, rest)) = split(tokens, dir, lookup) else { return false };
    let words = words_of(tokens);
    let is_meant = match dir.stance {
        _ if WORDS.samples.is_in(&words) => false,
        Stance::Grants => names_a_part(&lead, rest) && !rest.contains(&Token::Stop),
        Stance::Mentions => !only_cites(&words) && !is_doubtful(&words) && is_first_list(),
        Stance::Excludes | Stance::Restricts => false,
    };
    // With no colon, "Tidy up in `src/`." may be an entry of its own beside the list.
    let is_announced = lead.is_place() && tokens.last() == Some(&Token::Dash);
    let lies_there =
        || below.starts_with(&join(&dir.path, "")) || lookup.exists(&join(&dir.path, below));
    is_meant && (is_announced || (lead.is_place() || lead.is_label()) && lies_there())
}

/// "Files in `src/` to change: `a.ts`, `b.ts`", of which `found` are the three statements.
pub fn leads_names(tokens: &[Token], found: &[Statement], lookup: &Lookup) -> bool {
    let [dir, names @ ..] = found else { return false };
    let Some((lead, rest)) = split(tokens, dir, lookup) else { return false };
    let Some(colon) = rest.iter().position(|token| *token == Token::Dash) else { return false };
    let is_in_list = |token: &Token| token.is_path() || token.joins() || *token == Token::Stop;
    let lies_there =
        |name: &Statement| !name.path.contains('/') || name.path.starts_with(&join(&dir.path, ""));
    dir.stance == Stance::Grants
        && !WORDS.samples.is_in(&words_of(tokens))
        && lead.is_place()
        && names_a_part(&lead, &rest[..colon])
        && !rest[..colon].iter().any(Token::is_path)
        && rest[colon + 1..].iter().all(is_in_list)
        && !names.is_empty()
        && names.iter().all(|name| name.stance == Stance::Mentions && lies_there(name))
}

/// The words before the line's first path and the tokens after it, if that path is a directory.
fn split<'t>(
    tokens: &'t [Token],
    dir: &Statement,
    lookup: &Lookup,
) -> Option<(Lead<'t>, &'t [Token])> {
    let at = tokens.iter().position(Token::is_path).filter(|at| *at > 0)?;
    lookup.is_directory(&dir.path).then(|| (Lead::new(&tokens[..at]), &tokens[at + 1..]))
}

/// False for "Everything in `src/`" and "The helpers in `src/`, and:", which grant the directory.
fn names_a_part(lead: &Lead, rest: &[Token]) -> bool {
    !WORDS.wholes.is_in(&lead.clause) && !WORDS.joiners.is_in(&words_of(rest))
}
