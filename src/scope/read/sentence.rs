//! What one item or sentence says of each path in it.
//!
//! The first paths are the line's *subject*. A later one is a mention, unless the words before it
//! carry the list on, name the other end of a move, order more work or forbid it.

use super::lead::{Cue, Lead};
use super::phrases::{Age, REACH, Stance, from_opening, mark_on, only_fillers, remark_on, writes};
use super::spelling::{is_file_like, join};
use super::token::{Token, words_of};
use super::words::WORDS;

/// The context of a line, which decides how explicit it must be to grant its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// An item of a list of files. Being there is enough: "The retries in `x`".
    Entry,
    /// A plan's check box. It grants a path where work happens: "A test for it in `x`".
    Task,
    /// A line of a plan's changes. The path must stand apart: "`x`: retries", "Retries (`x`)".
    Change,
    /// Prose beside a list of files. It needs a word of writing: "This also touches `x`".
    Prose,
    /// A line under an entry. It must be a path alone, or say "also update `x`".
    Remark,
    /// Any other line. It grants only in a plan, by an order or a mark: "`x` (new)".
    Talk,
    /// A line of a section that excludes.
    Exclusion,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub path: String,
    pub stance: Stance,
    pub age: Option<Age>,
    /// The entry that it stands under, where a short name is looked for first.
    pub within: Option<String>,
    /// The path before it in its list, beside which a short name may lie.
    pub beside: Option<String>,
}

impl Statement {
    pub fn granting(path: String, age: Option<Age>) -> Self {
        Self { path, stance: Stance::Grants, age, within: None, beside: None }
    }
}

/// In a plan, an order to write a path grants it in any voice.
pub fn statements(tokens: &[Token], voice: Voice, is_plan: bool) -> Vec<Statement> {
    let mut line = Line {
        voice,
        is_plan,
        found: Vec::new(),
        subject: None,
        list_start: 0,
        outer: None,
        parentheses: 0,
        in_remark: false,
        is_move: false,
        in_order: false,
    };
    let mut gap_start = 0;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Path(path) => {
                let gap = &tokens[gap_start.max(at.saturating_sub(REACH))..at];
                // "`a.ts` to `b.ts`" is a move too.
                line.is_move |= at == 2 && tokens[0].is_path() && words_of(gap) == ["to"];
                line.add(gap, path, &tokens[at + 1..tokens.len().min(at + 1 + REACH)]);
                gap_start = at + 1;
            }
            Token::Open => line.parentheses += 1,
            Token::Close => line.parentheses = line.parentheses.saturating_sub(1),
            Token::Dash => line.in_remark |= line.subject.is_some() && line.parentheses == 0,
            Token::Word(word) => line.is_move |= WORDS.moves.has(word),
            Token::Stop => line.in_order = false,
            Token::Comma | Token::Arrow => {}
        }
    }
    line.found
}

/// What a line has said so far.
struct Line {
    voice: Voice,
    is_plan: bool,
    found: Vec<Statement>,
    /// The last path so far that belongs to the line's subject.
    subject: Option<String>,
    /// Where in `found` the current list starts. A remark after a list is about all of it.
    list_start: usize,
    /// The stance on the last path outside parentheses.
    outer: Option<Stance>,
    parentheses: usize,
    /// It is past the dash or colon that follows its subject.
    in_remark: bool,
    is_move: bool,
    /// This sentence has already given an order to write a path.
    in_order: bool,
}

impl Line {
    fn add(&mut self, gap: &[Token], path: &str, after: &[Token]) {
        let open_gap = without_parentheses(gap);
        let lead = Lead::new(&open_gap);
        if self.place_last(&open_gap, path) {
            return;
        }
        let last = self.found.last().map(|statement| statement.stance);
        let resumes = gap.contains(&Token::Close) && self.parentheses == 0;
        let before = if resumes { self.outer.or(last) } else { last };
        let carried = before.filter(|_| self.carries_list(&open_gap, lead.cue(), after));
        if carried.is_none() || gap.iter().any(Token::ends_clause) {
            self.list_start = self.found.len();
        }
        let stance = carried.unwrap_or_else(|| self.stance(&lead, after));
        self.in_order |= lead.cue() == Cue::Order;
        let is_subject = stance == self.own_stance();
        let previous = self.found.last().filter(|_| carried.is_some() || self.is_move);
        let marked = mark_on(after).filter(|words| words.len() <= 2);
        self.found.push(Statement {
            path: path.to_owned(),
            stance,
            age: (marked.and_then(|words| Age::of(&words)))
                .or_else(|| lead.age())
                .or_else(|| previous.filter(|_| !self.is_move)?.age),
            within: match previous.filter(|_| carried.is_some() && !gap.contains(&Token::Dash)) {
                Some(previous) => previous.within.clone(),
                None => self.subject.clone().filter(|_| !is_subject || gap.contains(&Token::Dash)),
            },
            beside: previous.and_then(|previous| match previous.path.contains('/') {
                true => Some(previous.path.clone()),
                false => previous.beside.clone(),
            }),
        });
        if stance != Stance::Excludes {
            self.heed_remark(after);
        }
        if is_subject || (stance != Stance::Mentions && self.subject.is_none()) {
            self.subject = Some(path.to_owned());
        }
        if self.parentheses == 0 {
            self.outer = Some(stance);
        }
    }

    /// The stance on the line's subject.
    fn own_stance(&self) -> Stance {
        if self.voice == Voice::Exclusion { Stance::Excludes } else { Stance::Grants }
    }

    /// Joins two paths that are one. "`rates.ts` in `src/tax/`" is `src/tax/rates.ts`, and "add
    /// `dist/` to `.gitignore`" writes only the second.
    fn place_last(&mut self, gap: &[Token], place: &str) -> bool {
        let Some(last) = self.found.last_mut() else { return false };
        let is_place = matches!(gap, [Token::Word(word)] if WORDS.places.has(word));
        let fits = is_file_like(place) || (!last.path.contains('/') && place.contains('/'));
        let is_joined = is_place && fits && !self.is_move && last.stance != Stance::Mentions;
        if is_joined {
            last.path =
                if is_file_like(place) { place.to_owned() } else { join(place, &last.path) };
            last.age = None;
        }
        is_joined
    }

    /// Whether the path after `gap` is one more of the list that the last one belongs to.
    fn carries_list(&self, gap: &[Token], cue: Cue, after: &[Token]) -> bool {
        let is_next_item = !self.in_remark && stands_alone(after);
        let joins = |token: &Token| token.joins() || (*token == Token::Stop && is_next_item);
        let ends_item = gap.last().is_some_and(|token| token.joins() || *token == Token::Stop);
        let is_plain = matches!(cue, Cue::Order | Cue::More | Cue::Bare | Cue::Other);
        match gap {
            // "`a.ts`, `b.ts` and `c.ts`"
            _ if gap.iter().all(joins) => true,
            // "the form (`a.ts`) and its test (`b.ts`)"
            [first, .., Token::Open] if first.joins() => self.outer.is_none() && is_plain,
            // "`a.ts`: retry; `b.ts`: log"
            [Token::Dash, ..] => ends_item && after.first() == Some(&Token::Dash),
            // "`a.ts` for the fix and `b.ts` for the test"
            [Token::Word(word), ..] if word == "for" || word == "to" => {
                ends_item && !self.in_remark && is_plain
            }
            _ => false,
        }
    }

    fn stance(&mut self, lead: &Lead, after: &[Token]) -> Stance {
        let cue = lead.cue();
        let is_excluding = self.voice == Voice::Exclusion;
        let last = self.found.last_mut();
        if let Some(banned) =
            last.filter(|last| cue == Cue::Except && last.stance == Stance::Excludes)
        {
            // "Do not touch `src/` except `src/a.ts`".
            banned.stance = Stance::Restricts;
            return if is_excluding { Stance::Mentions } else { Stance::Grants };
        }
        let is_first = self.found.is_empty();
        // "`.gitignore`: ignore `dist/`" speaks of what the file will hold.
        let is_content =
            self.subject.as_deref().is_some_and(is_file_like) && WORDS.filters.is_in(&lead.clause);
        match cue {
            _ if is_excluding => self.stance_in_exclusion(lead, cue, after),
            _ if is_content => Stance::Mentions,
            Cue::Only if is_first && self.voice != Voice::Remark => Stance::Grants,
            Cue::Except | Cue::Ban => Stance::Excludes,
            Cue::PartBan => Stance::Restricts,
            Cue::Only | Cue::Spares | Cue::Cite => Stance::Mentions,
            _ if self.is_plan && self.is_ordered(lead, cue, after) => Stance::Grants,
            _ if self.subject.is_none() && self.declares(lead, cue, after) => Stance::Grants,
            _ if self.subject.is_some() && self.goes_on(lead, cue) => Stance::Grants,
            _ => Stance::Mentions,
        }
    }

    /// Whether a plan says to write the path.
    fn is_ordered(&self, lead: &Lead, cue: Cue, after: &[Token]) -> bool {
        // "Add `x` to the list" and "`index.ts`: remove `x`" write something other than `x`.
        let is_listed =
            matches!(from_opening(&lead.clause), ["add" | "remove"]) && !lead.is_place();
        let lists_it =
            matches!(after.first().and_then(Token::word), Some("to" | "from" | "import"));
        // "Add the `a.ts` import to `b.ts`", but not "update `a.ts` to use the helper in `b.ts`".
        let is_place_of_order = self.in_order
            && lead.is_place()
            && lead.sentence.len() <= 4
            && (lead.sentence.len() == 1 || !WORDS.links.starts(&lead.sentence));
        match cue {
            Cue::Order => !(is_listed && !lead.is_label() && (self.in_remark || lists_it)),
            _ if self.in_remark || self.parentheses > 0 => false,
            Cue::Bare | Cue::Other if is_place_of_order => true,
            Cue::Bare => mark_on(after).is_some(),
            _ => false,
        }
    }

    /// Whether the path is the subject, as plainly as the [`Voice`] needs it.
    fn declares(&self, lead: &Lead, cue: Cue, after: &[Token]) -> bool {
        let is_writing = |word: &&str| writes(word) || WORDS.declares.has(word);
        let speaks_of_work = lead.sentence.iter().any(is_writing);
        let is_alone = cue == Cue::Bare && stands_alone(after);
        let said_after = words_of(after.split(Token::ends_clause).next().unwrap_or(&[]));
        let is_written = cue == Cue::Bare && said_after.iter().any(is_writing);
        let only_looks = WORDS.looks.starts(from_opening(&lead.sentence));
        match self.voice {
            Voice::Entry => self.found.is_empty() || speaks_of_work || lead.sentence == ["in"],
            Voice::Task => {
                !only_looks && (is_alone || is_written || lead.is_place() || lead.is_label())
            }
            Voice::Change => {
                // Japanese and German put the verb last.
                let last = said_after.iter().rfind(|word| !only_fillers(&[word]));
                let is_verb_last =
                    cue == Cue::Bare && last.is_some_and(|word| WORDS.file_verbs.has(word));
                let is_place = lead.clause == ["in"] || (speaks_of_work && lead.is_place());
                self.found.is_empty()
                    && !only_looks
                    && (is_alone || is_place || is_verb_last || lead.is_label())
            }
            Voice::Prose => {
                speaks_of_work
                    || is_alone
                    || (is_written && said_after.iter().take(4).any(is_writing))
            }
            Voice::Remark => (is_alone && lead.sentence.is_empty()) || self.goes_on(lead, cue),
            Voice::Talk | Voice::Exclusion => false,
        }
    }

    /// Whether a later path is granted along with the subject. In a remark, "add `x`" may describe
    /// the subject's new content, so there it takes "also update `x`" or a label such as "docs:
    /// `x`".
    fn goes_on(&self, lead: &Lead, cue: Cue) -> bool {
        let is_aside = self.in_remark || self.parentheses > 0 || self.voice == Voice::Remark;
        match cue {
            _ if self.is_move && lead.ends_move() => true,
            Cue::Order if is_aside => {
                lead.clause.contains(&"also") && WORDS.edits.is_in(&lead.clause)
            }
            Cue::More if is_aside => lead.is_label() && lead.clause.len() == 1,
            Cue::Order | Cue::More => !WORDS.relatives.is_in(&lead.clause),
            _ => false,
        }
    }

    /// The stance under "Out of scope": a path alone is excluded, and "rewriting `x`" restricted.
    fn stance_in_exclusion(&self, lead: &Lead, cue: Cue, after: &[Token]) -> Stance {
        let is_any_edit = |word: &&str| WORDS.edits.has(word) && !word.starts_with("re");
        let is_whole = lead.sentence.iter().all(|word| only_fillers(&[word]) || is_any_edit(word));
        let is_aside = self.in_remark || self.parentheses > 0;
        match cue {
            Cue::Only | Cue::Except | Cue::Spares if !(self.found.is_empty() && is_whole) => {
                Stance::Mentions
            }
            _ if self.subject.is_none() && WORDS.remainders.is_in(&lead.sentence) => {
                Stance::Mentions
            }
            // "`a.ts` type definitions", in a plan that changes the rest of that file.
            _ if self.subject.is_none() && self.is_plan && !stands_alone(after) => {
                Stance::Restricts
            }
            _ if self.subject.is_none() && (is_whole || cue == Cue::Ban) => Stance::Excludes,
            _ if self.subject.is_none() => Stance::Restricts,
            _ if cue == Cue::Cite || is_aside => Stance::Mentions,
            Cue::More => Stance::Excludes,
            _ => Stance::Restricts,
        }
    }

    /// Lets a remark take back the grant of the last path, or of its whole list.
    fn heed_remark(&mut self, after: &[Token]) {
        let Some(stance) = remark_on(after) else { return };
        let stance = if self.voice == Voice::Exclusion { Stance::Restricts } else { stance };
        let is_own = after.first() == Some(&Token::Open);
        let from = if is_own { self.found.len() - 1 } else { self.list_start };
        self.found[from..].iter_mut().for_each(|statement| statement.stance = stance);
        self.list_start = self.found.len();
    }
}

fn stands_alone(after: &[Token]) -> bool {
    after.first().is_none_or(|token| token.ends_clause() || token.joins())
}

/// `gap` without its complete parenthesised remarks.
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
