//! Which lines of an issue belong to a source of its scope, and which to its exclusions.

use super::Origin;
use super::document::{Block, CODE, Shape};
use super::phrases::writes;
use super::titles::{BOLD_LEVEL, FOLD_LEVEL, LABEL_LEVEL, Title, Titles, Topic};
use super::tokens::{Token, plain_words, tokens};
use super::vocabulary::{CITATIONS, EDITS, FILLERS, JOINERS, NEGATIONS, PARTS, USES};
use crate::scope::tree::Lookup;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declares(Origin),
    Excludes,
    /// The rest of the issue, where only a plain order not to touch a path counts.
    Talks,
}

/// A line that bears on the scope.
#[derive(Debug)]
pub struct Line<'a> {
    pub role: Role,
    /// Lines of one section share a number.
    pub section: usize,
    pub block: &'a Block,
    /// Empty for a table's row.
    pub tokens: Vec<Token>,
    /// It carries on from a title, so it is an entry whatever its block is.
    pub is_titled: bool,
}

#[derive(Debug, Clone, Copy)]
struct Frame {
    level: usize,
    role: Role,
    section: usize,
    /// Its title is a configured one.
    is_named: bool,
    /// For a label: whether it has had its entries, so that only more of the same can follow.
    filled: Filled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Filled {
    No,
    ByText,
    ByList,
}

struct Walker<'a, 'w> {
    titles: &'w Titles,
    lookup: &'w Lookup<'w>,
    frames: Vec<Frame>,
    /// The frames that were open where each open fold began.
    folds: Vec<Vec<Frame>>,
    sections: usize,
    lines: Vec<Line<'a>>,
}

pub fn lines<'a, 'w>(
    blocks: &'a [Block],
    titles: &'w Titles,
    lookup: &'w Lookup<'w>,
) -> Vec<Line<'a>> {
    let mut walker = Walker {
        titles,
        lookup,
        frames: Vec::new(),
        folds: Vec::new(),
        sections: 0,
        lines: Vec::new(),
    };
    // A quote's headings govern the quote alone.
    let mut outside_quote = None;
    for (index, block) in blocks.iter().enumerate() {
        if block.quoted {
            outside_quote.get_or_insert_with(|| walker.frames.clone());
        } else if let Some(frames) = outside_quote.take() {
            let awaits_list = walker
                .frames
                .last()
                .is_some_and(|f| f.level == LABEL_LEVEL && f.filled == Filled::No);
            if !awaits_list {
                walker.frames = frames;
            }
        }
        walker.close_labels(block);
        if !Title::of(block).is_some_and(|title| walker.open(&title, block, blocks.get(index + 1)))
        {
            walker.add(block);
        }
    }
    walker.lines
}

impl<'a> Walker<'a, '_> {
    fn role(&self) -> Role {
        self.frames.last().map_or(Role::Talks, |frame| frame.role)
    }

    /// Even a note counts for its bans there.
    fn is_in_scope(&self) -> bool {
        self.frames.iter().any(|frame| matches!(frame.role, Role::Declares(_)))
    }

    fn close_from(&mut self, level: usize) {
        while self.frames.pop_if(|frame| frame.level >= level).is_some() {}
    }

    /// A label governs its own line, or else the list, table or lines of paths right after it.
    fn close_labels(&mut self, block: &Block) {
        while let Some(label) = self.frames.last_mut().filter(|frame| frame.level >= LABEL_LEVEL) {
            let depth = label.level - LABEL_LEVEL;
            let is_led_by_path =
                || tokens(&block.text, false, self.lookup).first().is_some_and(Token::is_path);
            let is_list =
                block.depth > depth || matches!(block.shape, Shape::Row { .. } | Shape::Code(_));
            let goes_on = match (&block.shape, label.filled) {
                (Shape::Heading(_), _) => false,
                (_, Filled::ByText) if is_list => depth > 0,
                _ if is_list => true,
                (Shape::Item | Shape::Rule, _) | (_, Filled::ByList) => false,
                _ if block.depth < depth => false,
                (_, Filled::No) if !matches!(label.role, Role::Declares(Origin::Callout)) => {
                    block.bold == 0
                }
                (Shape::Continuation, _) | (_, Filled::No) => is_led_by_path(),
                _ => false,
            };
            if goes_on {
                label.filled = if is_list { Filled::ByList } else { Filled::ByText };
                return;
            }
            self.frames.pop();
        }
        if block.shape == Shape::Rule {
            self.close_from(BOLD_LEVEL);
        }
    }

    /// Opens the part that `title` starts. Returns whether that was all there is to its line.
    fn open(&mut self, title: &Title, block: &'a Block, next: Option<&Block>) -> bool {
        let topic = self.titles.topic(title);
        let words = title.words();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let leads_list = title.rest.is_empty() && next.is_some_and(|next| next.depth > block.depth);
        let is_order = || {
            plain_words(title.rest).first().is_some_and(|word| NEGATIONS.has(word) || word == "do")
        };
        // `examples/: add one` starts with a path, and "Note: do not touch `x`" is an order.
        let is_entry = matches!(topic, Topic::Aside | Topic::Ban | Topic::Other)
            && self.role() != Role::Talks
            && ((title.text.contains(['/', '.', CODE]) && self.holds_path(title.text))
                || is_order());
        let is_plain_line = title.level >= LABEL_LEVEL && !title.has_colon && !leads_list;
        let is_named = matches!(topic, Topic::Scope | Topic::Files | Topic::OutOfScope);
        if is_plain_line && !(is_named && block.depth == 0) && block.bold == 0 {
            return false;
        }
        match title.level {
            FOLD_LEVEL if title.text.trim().is_empty() => {
                self.frames = self.folds.pop().unwrap_or_else(|| self.frames.clone());
                return true;
            }
            FOLD_LEVEL if self.folds.len() < LABEL_LEVEL => self.folds.push(self.frames.clone()),
            BOLD_LEVEL if is_entry => return false,
            BOLD_LEVEL if !is_named => self.divide(topic, &words),
            LABEL_LEVEL if is_named => self.close_from(LABEL_LEVEL),
            level if level <= BOLD_LEVEL => self.close_from(level),
            _ => {}
        }
        let around = self.role();
        let is_callout = words == ["files"] && title.has_colon && title.level >= BOLD_LEVEL;
        let only_cites = title.rest.is_empty()
            && title.level >= BOLD_LEVEL
            && (USES.is_in(&words) || CITATIONS.is_in(&words));
        let role = match topic {
            _ if is_entry && title.level < BOLD_LEVEL && around != Role::Talks => around,
            _ if is_entry && title.level >= BOLD_LEVEL => return false,
            Topic::OutOfScope => Role::Excludes,
            Topic::Scope => Role::Declares(Origin::Section),
            _ if around == Role::Excludes
                && self.frames.last().is_some_and(|frame| frame.level < title.level) =>
            {
                if topic == Topic::Aside && title.level < LABEL_LEVEL {
                    Role::Talks
                } else {
                    around
                }
            }
            _ if is_callout && topic != Topic::Aside && topic != Topic::Ban => {
                Role::Declares(Origin::Callout)
            }
            Topic::Files => Role::Declares(Origin::Section),
            Topic::Ban if around != Role::Talks => Role::Excludes,
            Topic::Aside => Role::Talks,
            Topic::Other if only_cites && !words.iter().any(|word| writes(word)) => Role::Talks,

            _ if title.level >= LABEL_LEVEL => return false,
            _ => around,
        };
        let is_read = role != Role::Talks || self.is_in_scope();
        let rest = if is_read { tokens(title.rest, false, self.lookup) } else { Vec::new() };
        let has_rest =
            rest.iter().any(Token::is_path) || (role == Role::Talks && !title.rest.is_empty());
        let is_label =
            title.level == BOLD_LEVEL && (role == Role::Declares(Origin::Callout) || has_rest);
        let level = if is_label { LABEL_LEVEL } else { title.level };
        let continues = role == around && !is_named;
        let section = self
            .frames
            .last()
            .filter(|_| continues)
            .map_or(self.sections + 1, |frame| frame.section);
        self.sections += 1;
        self.frames.push(Frame {
            level,
            role,
            section,
            is_named,
            filled: if has_rest { Filled::ByText } else { Filled::No },
        });
        if continues && role != Role::Talks {
            self.push(block, tokens(&block.text, false, self.lookup), true);
        } else if is_read {
            self.push(block, rest, true);
        }
        true
    }

    /// A bold line ends the bold section before it, unless it names a part of that section. Inside
    /// a scope, only a line that speaks of work ends the exclusions.
    fn divide(&mut self, topic: Topic, words: &[&str]) {
        let Some(at) = self.frames.iter().position(|frame| frame.level == BOLD_LEVEL) else {
            return self.close_from(BOLD_LEVEL);
        };
        let is_part = topic == Topic::Ban || words.first().is_some_and(|word| PARTS.has(word));
        let is_in_scope =
            self.frames[..at].last().is_some_and(|frame| matches!(frame.role, Role::Declares(_)));
        let stays = match self.frames[at].role {
            Role::Excludes => {
                (is_part || is_in_scope) && !words.iter().any(|word| writes(word) || *word == "in")
            }
            _ => is_part,
        };
        self.frames.truncate(at + usize::from(stays && self.frames[at].is_named));
    }

    fn holds_path(&self, text: &str) -> bool {
        tokens(text, false, self.lookup).iter().any(Token::is_path)
    }

    fn add(&mut self, block: &'a Block) {
        let role = self.role();
        match &block.shape {
            Shape::Code(info) if info == "files" || role == Role::Excludes => {
                let role =
                    if role == Role::Excludes { role } else { Role::Declares(Origin::Block) };
                for line in block
                    .text
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.starts_with(['#', '<']) && !line.starts_with("//"))
                {
                    let (role, line) =
                        line.strip_prefix('!').map_or((role, line), |line| (Role::Excludes, line));
                    let tokens = tokens(&listed(line), info == "files", self.lookup);
                    if info == "files" || tokens.first().is_some_and(Token::is_path) {
                        self.lines.push(Line { role, section: 0, block, tokens, is_titled: true });
                    }
                }
            }
            Shape::Code(_) | Shape::Rule => {}
            _ if role == Role::Talks && !block.text.contains(['/', '.', CODE]) => {}
            _ if role == Role::Talks && !self.is_in_scope() => {
                for sentence in
                    block.text.split(". ").filter(|sentence| !block.quoted && is_order(sentence))
                {
                    self.push(block, tokens(sentence, false, self.lookup), true);
                }
            }
            _ => self.push(block, tokens(&block.text, false, self.lookup), false),
        }
    }

    fn push(&mut self, block: &'a Block, tokens: Vec<Token>, is_titled: bool) {
        let role = self.role();
        let section = self.frames.last().map_or(0, |frame| frame.section);
        match self.lines.last_mut() {
            Some(last)
                if !is_titled
                    && (last.role, last.section) == (role, section)
                    && wraps(last, block, &tokens) =>
            {
                last.tokens.extend(tokens);
            }
            _ => self.lines.push(Line { role, section, block, tokens, is_titled }),
        }
    }
}

/// Whether a further line of a paragraph carries on the sentence above, and is no entry of its own.
fn wraps(above: &Line, block: &Block, tokens: &[Token]) -> bool {
    let dangles = |word: &str| {
        [&FILLERS, &JOINERS, &CITATIONS, &USES, &EDITS].iter().any(|words| words.has(word))
    };
    let is_open = match above.tokens.last() {
        Some(Token::Word(word)) => {
            dangles(word) || !above.tokens.first().is_some_and(Token::is_path)
        }
        Some(Token::Comma | Token::Arrow) => true,
        _ => false,
    };
    let starts_lower = block.text.starts_with(|c: char| c.is_lowercase() || c == '(');
    let is_entry = tokens.first().is_some_and(Token::is_path);
    block.shape == Shape::Continuation && if is_entry { is_open } else { starts_lower }
}

/// A line of a `files` block without its bullet, and with its back-ticks as a code span's.
fn listed(line: &str) -> String {
    let (first, rest) = line.split_once(' ').unwrap_or(("", line));
    let is_number =
        first.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    let is_marker = is_number || matches!(first, "-" | "*" | "+" | "M" | "A" | "D" | "R");
    let line = if is_marker { rest } else { line }.trim_start();
    let line = ["[ ] ", "[x] "].iter().find_map(|check| line.strip_prefix(check)).unwrap_or(line);
    line.replace('`', &CODE.to_string())
}

/// "Do not touch ...", as opposed to "we did not touch ...".
fn is_order(sentence: &str) -> bool {
    let start: String = sentence.chars().take(24).collect();
    let words = plain_words(&start);
    let mut words =
        words.iter().skip_while(|word| matches!(word.as_str(), "please" | "but" | "do"));
    words.next().is_some_and(|word| matches!(word.as_str(), "not" | "never"))
}
