//! What one item or sentence says of each path in it.
//!
//! The first paths are its subject. A later one is a mention unless the words before it carry the list
//! on, name the other end of a move, or forbid it.

use super::tokens::{Token, words_of};
use super::vocabulary::*;

/// The most tokens on either side of a path that bear on it.
const REACH: usize = 40;

/// Where a line stands, which decides how plainly it must declare a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// An item of a scope, or prose where the scope has nothing else.
    Entry,
    /// Prose beside a list of entries.
    Prose,
    /// A line under an entry.
    Remark,
    /// A line of a section that excludes.
    Exclusion,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Grants,
    Excludes,
    /// Forbids some work in the path: an exclusion, unless the scope lists that very path.
    Restricts,
    Mentions,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub path: String,
    pub stance: Stance,
    /// The entry under which a short name is looked for first.
    pub within: Option<String>,
}

pub fn statements(tokens: &[Token], voice: Voice) -> Vec<Statement> {
    let subject = if voice == Voice::Exclusion { Stance::Excludes } else { Stance::Grants };
    let mut found: Vec<Statement> = Vec::new();
    let (mut gap_start, mut list_start, mut depth) = (0, 0, 0usize);
    let (mut in_remark, mut is_move, mut head) = (false, false, None::<String>);
    // The stance of the last path outside parentheses, which a list carries on after them.
    let mut outer = None;
    for (at, token) in tokens.iter().enumerate() {
        let Token::Path(path) = token else {
            depth = (depth + usize::from(*token == Token::Open)).saturating_sub(usize::from(*token == Token::Close));
            is_move |= token.word().is_some_and(|word| MOVES.has(word));
            in_remark |= *token == Token::Dash && head.is_some() && depth == 0;
            continue;
        };
        let gap = &tokens[gap_start.max(at.saturating_sub(REACH))..at];
        let after = &tokens[at + 1..tokens.len().min(at + 1 + REACH)];
        gap_start = at + 1;
        let previous = if gap.contains(&Token::Close) && depth == 0 { outer } else { found.last().map(|s| s.stance) };
        let open_gap = without_parentheses(gap);
        let is_listed = |token: &Token| token.joins() || (*token == Token::Stop && !in_remark && stands_alone(after));
        let carried = previous.filter(|_| open_gap.iter().all(is_listed));
        if carried.is_none() || gap.iter().any(Token::ends_clause) {
            list_start = found.len();
        }
        let lead = Lead::new(&open_gap, found.is_empty());
        let stance = match carried.or_else(|| lead.ban(voice)) {
            Some(stance) => stance,
            None if lead.is_reference() && (head.is_some() || voice != Voice::Exclusion) => Stance::Mentions,
            None if head.is_none() => lead.first(voice, after),
            None if is_move && lead.ends_move() => subject,
            None if lead.adds_work(in_remark || depth > 0 || voice == Voice::Remark) => subject,
            None if found.last().is_some_and(|last| !last.path.contains('/')) && lead.is_container() => {
                // "`rates.ts` in `src/tax/`" is one file; "`res.json` in `src/api.ts`" is the second.
                let last = found.len() - 1;
                found[last].path = if is_file_like(path) { path.clone() } else { join(path, &found[last].path) };
                continue;
            }
            None => Stance::Mentions,
        };
        let within = head.clone().filter(|_| stance != subject || gap.contains(&Token::Dash));
        found.push(Statement { path: path.clone(), stance, within });
        if let Some(stance) = remark_on(after).filter(|_| stance != Stance::Excludes) {
            let is_attached = after.first().is_some_and(|token| *token != Token::Open);
            let from = if is_attached { list_start } else { found.len() - 1 };
            let stance = if voice == Voice::Exclusion { Stance::Restricts } else { stance };
            found[from..].iter_mut().for_each(|statement| statement.stance = stance);
            list_start = found.len();
        }
        if stance != Stance::Mentions && (head.is_none() || stance == subject) {
            head = Some(path.clone());
        }
        if depth == 0 {
            outer = Some(stance);
        }
    }
    found
}

fn is_file_like(path: &str) -> bool {
    super::spelling::has_known_extension(path)
}

pub fn join(dir: &str, name: &str) -> String {
    format!("{}/{name}", dir.trim_end_matches('*').trim_end_matches('/'))
}

fn stands_alone(after: &[Token]) -> bool {
    after.first().is_none_or(|token| token.ends_clause() || token.joins())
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

/// The words that lead up to a path.
struct Lead<'a> {
    /// Since the last path.
    gap: &'a [Token],
    /// Since the sentence began.
    sentence: Vec<&'a str>,
    /// Since the last punctuation that has words after it.
    clause: Vec<&'a str>,
    is_first: bool,
}

impl<'a> Lead<'a> {
    fn new(gap: &'a [Token], is_first: bool) -> Self {
        let sentence = gap.rsplit(|token| *token == Token::Stop).next().unwrap_or_default();
        let clauses = sentence.rsplit(|token| token.ends_clause() || *token == Token::Comma).map(words_of);
        let clause = clauses.into_iter().find(|words| !words.is_empty()).unwrap_or_default();
        Self { gap, sentence: words_of(sentence), clause, is_first }
    }

    /// The stance of words that forbid the path, or that spare it from a ban.
    fn ban(&self, voice: Voice) -> Option<Stance> {
        let words = &self.clause[..];
        let excepts = EXCEPTIONS.after_last(words).filter(|rest| rest.len() <= 5);
        let is_spared = BEYOND.after_last(words).is_some_and(only_fillers) && !words.contains(&"scope");
        if voice == Voice::Exclusion {
            return (is_spared || (excepts.is_some() && !(self.is_first && is_ban(words)))).then_some(Stance::Mentions);
        }
        if (is_spared || excepts.is_some()) && (forbidden(&self.sentence).is_some() || words.contains(&"nothing")) {
            let spares_from_everything = self.is_first && voice != Voice::Remark;
            return Some(if spares_from_everything { Stance::Grants } else { Stance::Mentions });
        }
        if excepts.is_some_and(only_fillers) || is_ban(words) {
            return Some(Stance::Excludes);
        }
        if let Some(rest) = excepts.or_else(|| forbidden(words)) {
            return Some(match rest {
                _ if only_fillers(rest) => Stance::Excludes,
                _ if ASPECTS.is_in(rest) => Stance::Mentions,
                _ => Stance::Restricts,
            });
        }
        if is_spared {
            return Some(Stance::Mentions);
        }
        let rest = BANS_BEFORE.after_last(words).filter(|rest| only_fillers(rest))?;
        // "`.gitignore`: ignore `dist/`" speaks of the first file's content.
        let verb = words[words.len() - rest.len() - 1];
        let is_content = !self.is_first && matches!(verb, "ignore" | "skip");
        let is_negated_read = words.len() > rest.len() + 1 && REFERENCES.is_in(words);
        Some(if is_content || is_negated_read { Stance::Mentions } else { Stance::Excludes })
    }

    fn is_reference(&self) -> bool {
        let is_target = |rest: &[&str]| rest.len() > 1 && rest.last().is_some_and(|word| matches!(*word, "in" | "to"));
        let is_cited = |rest: &[&str]| {
            let opens_with_work = self.sentence.first().is_some_and(|word| writes(word) || *word == "use");
            !(self.is_first && opens_with_work && is_target(rest) && !self.sentence.contains(&"like"))
        };
        let is_labelled = self.gap.last() == Some(&Token::Dash);
        REFERENCES.after_last(if is_labelled { &self.clause } else { &self.sentence }).is_some_and(is_cited)
            || (is_labelled && is_aside(&self.clause))
            || self.sentence.first().is_some_and(|word| READS.has(word))
            || self.is_denied()
    }

    /// "Do not break `x`" neither grants nor forbids the file, while "do not log tokens in `x`" is work in it.
    fn is_denied(&self) -> bool {
        NEGATIONS.after_last(&self.clause).is_some_and(|rest| rest.len() < 3 || rest.last() != Some(&"in"))
    }

    /// The stance on the path that a line is about.
    fn first(&self, voice: Voice, after: &[Token]) -> Stance {
        let is_bare = self.sentence.iter().all(|word| FILLERS.has(word) || JOINERS.has(word));
        let is_work = self.sentence.iter().any(|word| writes(word));
        let said_after = words_of(after.split(Token::ends_clause).next().unwrap_or_default());
        let grants = match voice {
            Voice::Exclusion if self.sentence.iter().all(|word| FILLERS.has(word) || EDITS.has(word)) => {
                return Stance::Excludes;
            }
            Voice::Exclusion => return Stance::Restricts,
            Voice::Entry if self.is_first => true,
            Voice::Entry => is_work || self.is_container(),
            Voice::Prose => {
                is_work || (is_bare && (stands_alone(after) || said_after.iter().take(4).any(|w| writes(w))))
            }
            Voice::Remark => (self.gap.is_empty() && stands_alone(after)) || self.adds_work(true),
        };
        if grants { Stance::Grants } else { Stance::Mentions }
    }

    fn ends_move(&self) -> bool {
        (1..=2).any(|length| self.clause.len() >= length && MOVE_ENDS.is(&self.clause[self.clause.len() - length..]))
            && (self.clause.len() <= 2 || MOVES.is_in(&self.clause))
    }

    /// Whether the words go on to more work: "and a test in", "also update".
    fn adds_work(&self, in_remark: bool) -> bool {
        let object: Vec<_> = self.clause.iter().filter(|word| !FILLERS.has(word) && !JOINERS.has(word)).collect();
        let is_edit = matches!(object[..], [verb] if EDITS.has(verb));
        if in_remark {
            return is_edit && self.clause.contains(&"also");
        }
        let opens_with_work = object.first().is_some_and(|verb| writes(verb));
        let names_a_place = object.len() <= 2 || self.clause.last().is_some_and(|word| CONTAINERS.has(word));
        let is_relative = self.clause.iter().any(|word| matches!(*word, "which" | "that" | "where" | "so" | "whose"));
        let goes_on = match self.clause.first() {
            _ if self.gap.contains(&Token::Stop) => opens_with_work,
            Some(first) => JOINERS.has(first) || matches!(*first, "including" | "incl") || opens_with_work,
            None => false,
        };
        goes_on && names_a_place && !is_relative
    }

    fn is_container(&self) -> bool {
        matches!(self.gap, [Token::Word(word)] if CONTAINERS.has(word))
    }
}

fn writes(word: &str) -> bool {
    EDITS.has(word) || WRITES.has(word) || MOVES.has(word)
}

fn only_fillers(words: &[&str]) -> bool {
    words.iter().all(|word| FILLERS.has(word))
}

/// What follows "do not touch", "no changes" and their like.
fn forbidden<'a, 'w>(words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    (0..words.len()).filter(|at| NEGATIONS.has(words[*at])).find_map(|at| {
        let rest = &words[at + 1..];
        let is_removal = |word: &str| matches!(word, "delete" | "remove" | "add" | "write") || MOVES.has(word);
        let is_verb = |word: &str| EDITS.has(word) || is_removal(word);
        let verb = rest.iter().position(|word| !FILLERS.has(word)).filter(|at| is_verb(rest[*at]))?;
        // "Do not delete `x`" leaves it open to edits, so the verb stays in what follows.
        let verbs = rest[verb..].iter().take_while(|word| is_verb(word) || **word == "or").count();
        let edits = rest[verb..verb + verbs].iter().any(|word| EDITS.has(word));
        Some(&rest[if edits { verb + verbs } else { verb }..])
    })
}

/// Whether `words` forbid changes and say nothing else, so that they can only be about the path beside them.
pub fn is_ban(words: &[&str]) -> bool {
    let Some(start) =
        (0..words.len().min(REACH)).find(|at| BANS.leading(&words[*at..]).is_some() || !FILLERS.has(words[*at]))
    else {
        return false;
    };
    let words = &words[start..];
    match BANS.leading(words) {
        // "make it read-only" is work on the file.
        Some(length) => only_fillers(&words[length..]) || is_ban(&words[length..]),
        None => NEGATIONS.has(words[0]) && forbidden(words).is_some_and(only_fillers),
    }
}

/// Whether a title or a label announces talk about files, not work on them.
pub fn is_aside(words: &[&str]) -> bool {
    let kept: Vec<_> = words.iter().copied().filter(|word| !FILLERS.has(word)).collect();
    let is_marked = [kept.first(), kept.last()].into_iter().flatten().any(|word| ASIDE_MARKS.has(word));
    ASIDES.is(words) || ASIDES.is(&kept) || (is_marked && !words.iter().any(|word| EDITS.has(word)))
}

/// What the words after a path say of it, if they take back its grant.
pub fn remark_on(after: &[Token]) -> Option<Stance> {
    let own = after.split(Token::is_path).next().unwrap_or_default();
    let mut clauses: Vec<_> = own.split(|token| token.ends_clause() || *token == Token::Comma).map(words_of).collect();
    if own.len() < after.len() {
        // The last words lead up to the next path, unless they follow this one at once and end in "and".
        clauses.retain(|words| !words.is_empty());
        let is_closed = own.last().is_some_and(|token| token.joins() || matches!(token, Token::Close | Token::Stop));
        let leads_on = own.last().is_some_and(|token| *token != Token::Open) && !is_closed;
        clauses.truncate(clauses.len().saturating_sub(usize::from(leads_on)));
    }
    let is_attached = own.first().is_some_and(|token| token.word().is_some());
    clauses.iter().enumerate().find_map(|(index, words)| {
        let ends = |word: &&str| matches!(*word, "in" | "by" | "for" | "during" | "without" | "as" | "and" | "when");
        let cut = words.iter().skip(2).position(ends).filter(|_| index == 0 && is_attached);
        let is_work = words.first() == Some(&"make") || words.contains(&"now") && !words.contains(&"for");
        let is_open = words.last().is_some_and(|word| EXCEPTIONS.has(word));
        if !is_work && !is_open && (is_ban(words) || cut.is_some_and(|cut| is_ban(&words[..cut + 2]))) {
            return Some(Stance::Excludes);
        }
        let mut starts = (0..words.len()).take_while(|at| *at == 0 || is_hedge(words[at - 1]));
        let is_cited = starts.any(|at| REFERENCE_REMARKS.leading(&words[at..]).is_some())
            || matches!(words[..], ["reference" | "context" | "read" | "example" | "background"]);
        is_cited.then_some(Stance::Mentions)
    })
}

fn is_hedge(word: &str) -> bool {
    FILLERS.has(word) || matches!(word, "only" | "just" | "listed" | "see" | "read" | "use" | "included" | "shown")
}
