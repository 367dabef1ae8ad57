//! What one item or sentence says of each path in it.
//!
//! The first paths are its subject. A later one is a mention unless the words before it carry the
//! list on, name the other end of a move, or forbid it.

use super::lead::{Lead, Voice};
use super::phrases::{REACH, Stance, remark_on};
use super::spelling::is_file_like;
use super::tokens::Token;
use super::vocabulary::MOVES;

#[derive(Debug, Clone)]
pub struct Statement {
    pub path: String,
    pub stance: Stance,
    /// The entry under which a short name is looked for first.
    pub within: Option<String>,
}

pub fn statements(tokens: &[Token], voice: Voice) -> Vec<Statement> {
    let subject = if voice == Voice::Exclusion { Stance::Excludes } else { Stance::Grants };
    let mut line = Said {
        voice,
        subject,
        found: Vec::new(),
        head: None,
        depth: 0,
        in_remark: false,
        is_move: false,
    };
    let mut gap_start = 0;
    let mut list_start = 0;
    // The stance of the last path outside parentheses, which a list carries on after them.
    let mut outer = None;
    for (at, token) in tokens.iter().enumerate() {
        let Token::Path(path) = token else {
            line.pass(token);
            continue;
        };
        let gap = &tokens[gap_start.max(at.saturating_sub(REACH))..at];
        let after = &tokens[at + 1..tokens.len().min(at + 1 + REACH)];
        gap_start = at + 1;
        // "`a.ts` to `b.ts`" and "replace `a.ts` with `b.ts`" are moves too.
        let is_swap = line.found.len() == 1
            && matches!((tokens[0].word(), gap), (None, [Token::Word(word)]) if word == "to")
            || matches!(
                (tokens[0].word(), gap), (Some("replace"), [Token::Word(word)]) if word == "with"
            );
        line.is_move |= is_swap;
        let last = line.found.last().map(|statement| statement.stance);
        let previous =
            if gap.contains(&Token::Close) && line.depth == 0 { outer.or(last) } else { last };
        let open_gap = without_parentheses(gap);
        let lead = Lead::new(&open_gap, line.found.is_empty());
        let carried = previous
            .filter(|_| is_swap || lead.carries_list(line.in_remark, outer.is_none(), after));
        if carried.is_none() || gap.iter().any(Token::ends_clause) {
            list_start = line.found.len();
        }
        if let Some(name) = line.found.last_mut().filter(|name| {
            name.stance != Stance::Mentions && lead.places(&name.path, path) && !line.is_move
        }) {
            // "`rates.ts` in `src/tax/`" is one file; in "add `dist/` to `.gitignore`" it is the
            // second.
            name.path = if is_file_like(path) { path.clone() } else { join(path, &name.path) };
            continue;
        }
        let stance = carried.unwrap_or_else(|| line.stance(&lead, after));
        let within = line.head.clone().filter(|_| stance != subject || gap.contains(&Token::Dash));
        line.found.push(Statement { path: path.clone(), stance, within });
        if let Some(stance) = remark_on(after).filter(|_| stance != Stance::Excludes) {
            let is_attached = after.first().is_some_and(|token| *token != Token::Open);
            let from = if is_attached { list_start } else { line.found.len() - 1 };
            let stance = if voice == Voice::Exclusion { Stance::Restricts } else { stance };
            line.found[from..].iter_mut().for_each(|statement| statement.stance = stance);
            list_start = line.found.len();
        }
        if stance != Stance::Mentions && (line.head.is_none() || stance == subject) {
            line.head = Some(path.clone());
        }
        if line.depth == 0 {
            outer = Some(stance);
        }
    }
    line.found
}

/// What a line has said so far.
struct Said {
    voice: Voice,
    /// The stance on the paths that the line is about.
    subject: Stance,
    found: Vec<Statement>,
    /// The last of those paths.
    head: Option<String>,
    /// Of parentheses.
    depth: usize,
    in_remark: bool,
    is_move: bool,
}

impl Said {
    fn pass(&mut self, token: &Token) {
        match token {
            Token::Open => self.depth += 1,
            Token::Close => self.depth = self.depth.saturating_sub(1),
            Token::Dash => self.in_remark |= self.head.is_some() && self.depth == 0,
            Token::Word(word) => self.is_move |= MOVES.has(word),
            _ => {}
        }
    }

    fn stance(&mut self, lead: &Lead, after: &[Token]) -> Stance {
        let is_excluding = self.voice == Voice::Exclusion;
        if let Some(banned) =
            self.found.last_mut().filter(|last| last.stance == Stance::Excludes && lead.excepts())
        {
            // "Do not touch `src/` except `src/a.ts`".
            banned.stance = Stance::Restricts;
            return if is_excluding { Stance::Mentions } else { Stance::Grants };
        }
        let is_content = self.head.as_deref().is_some_and(is_file_like) && lead.filters();
        if let Some(stance) = lead.ban(self.voice) {
            return if is_content { Stance::Mentions } else { stance };
        }
        let is_aside = self.in_remark || self.depth > 0;
        match &self.head {
            None if is_excluding => lead.first(self.voice, after),
            _ if lead.is_reference() => Stance::Mentions,
            None => lead.first(self.voice, after),
            _ if self.is_move && lead.ends_move() => self.subject,
            _ if lead.adds_work(is_aside || self.voice == Voice::Remark) => self.subject,
            _ if is_excluding && !is_aside => Stance::Restricts,
            _ => Stance::Mentions,
        }
    }
}

pub fn join(dir: &str, name: &str) -> String {
    format!("{}/{name}", dir.trim_end_matches('*').trim_end_matches('/'))
}

/// `gap` less the remarks that close in it.
fn without_parentheses(gap: &[Token]) -> Vec<Token> {
    let mut kept = Vec::new();
    for token in gap {
        if *token == Token::Close {
            kept.truncate(kept.iter().rposition(|token| *token == Token::Open).unwrap_or(0));
        } else {
            kept.push(token.clone());
        }
    }
    kept
}
