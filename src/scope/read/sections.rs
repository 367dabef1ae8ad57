//! Which part of an issue or a plan each line stands in.
//!
//! Every title opens a [`Part`] inside the parts above it. A heading's part lasts until a heading
//! as high, a bold line's until the next bold line, and a label's to the end of its paragraph or
//! list.

use super::document::{Block, CODE, Shape};
use super::drawing::Unmarked;
use super::phrases::{Age, writes};
use super::reading::Origin;
use super::role::{Opening, Role};
use super::spelling::is_plainly_a_path;
use super::titles::{BOLD_LEVEL, FOLD_LEVEL, LABEL_LEVEL, Title, Titles, Topic};
use super::token::Token;
use super::tokens::tokens;
use super::words::{WORDS, borrowed, plain_words};
use crate::scope::tree::Lookup;

#[derive(Debug, Clone, Copy)]
pub struct Part<'a> {
    pub role: Role,
    /// Parts that carry on one list share a number.
    pub section: usize,
    pub title: &'a str,
    /// What the title says of its files: "New files".
    pub age: Option<Age>,
    /// It is one of several lists that belong together, such as "New files" beside "Files:".
    pub is_sibling: bool,
    pub unmarked: Unmarked,
    level: usize,
    topic: Topic,
    /// For a label: what kind of content has followed it. Only more of that kind can follow.
    filled: Filled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Filled {
    No,
    ByText,
    ByList,
}

const WHOLE_TEXT: Part = Part {
    role: Role::Talks,
    section: 0,
    title: "",
    age: None,
    is_sibling: false,
    unmarked: Unmarked::None,
    level: 0,
    topic: Topic::Other,
    filled: Filled::No,
};

/// A line that bears on the scope.
#[derive(Debug)]
pub struct Line<'a> {
    pub part: Part<'a>,
    pub block: &'a Block,
    /// Empty for a table's row and a drawn tree.
    pub tokens: Vec<Token>,
    /// It is on a title's line or in a code block or table, so it counts as an entry, not as
    /// prose.
    pub is_titled: bool,
}

struct Walker<'a, 'w> {
    titles: &'w Titles,
    lookup: &'w Lookup<'w>,
    /// The open parts, outermost first.
    parts: Vec<Part<'a>>,
    /// The parts that were open where each open fold began.
    folds: Vec<Vec<Part<'a>>>,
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
        parts: Vec::new(),
        folds: Vec::new(),
        sections: 0,
        lines: Vec::new(),
    };
    // A quote's headings govern the quote alone.
    let mut outside_quote = None;
    for (index, block) in blocks.iter().enumerate() {
        if block.quoted {
            outside_quote.get_or_insert_with(|| walker.parts.clone());
        } else if let Some(parts) = outside_quote.take() {
            let part = walker.part();
            if part.level != LABEL_LEVEL || part.filled != Filled::No {
                walker.parts = parts;
            }
        }
        walker.close_labels(block);
        let leads_list = blocks.get(index + 1).is_some_and(|next| next.depth > block.depth);
        if !Title::of(block).is_some_and(|title| walker.open(&title, block, leads_list)) {
            walker.add(block);
        }
    }
    walker.lines
}

impl<'a> Walker<'a, '_> {
    fn part(&self) -> Part<'a> {
        self.parts.last().copied().unwrap_or(WHOLE_TEXT)
    }

    /// Whether every line here is read, rather than only "do not ..." sentences. Inside a list of
    /// files even notes are read, since they may forbid a path.
    fn reads_all(&self) -> bool {
        let is_idle = |role| role == Role::Aside || (role == Role::Talks && !self.titles.is_plan);
        !is_idle(self.part().role)
            || self.parts.iter().any(|part| matches!(part.role, Role::Lists(_)))
    }

    fn close_from(&mut self, level: usize) {
        while self.parts.pop_if(|part| part.level >= level).is_some() {}
    }

    fn tokens(&self, text: &str) -> Vec<Token> {
        let is_step = self.titles.is_plan
            && matches!(self.part().role, Role::Work | Role::Talks | Role::Aside);
        let sure = |token| match token {
            Token::Path(path) if is_step && !is_plainly_a_path(&path, self.lookup) => Token::code(),
            token => token,
        };
        tokens(text, false, self.lookup).into_iter().map(sure).collect()
    }

    /// A label governs its own paragraph, or else the list, table or lines of paths right after it.
    fn close_labels(&mut self, block: &Block) {
        while let Some(label) = self.parts.last_mut().filter(|part| part.level >= LABEL_LEVEL) {
            let depth = label.level - LABEL_LEVEL;
            let is_led_by_path =
                || tokens(&block.text, false, self.lookup).first().is_some_and(Token::is_path);
            let is_list =
                block.depth > depth || matches!(block.shape, Shape::Row { .. } | Shape::Code(_));
            let is_callout = label.role == Role::Lists(Origin::Callout);
            let goes_on = match (&block.shape, label.filled) {
                (Shape::Heading(_), _) => false,
                (_, Filled::ByText) if is_list => depth > 0,
                _ if is_list => true,
                (Shape::Item | Shape::Rule, _) | (_, Filled::ByList) => false,
                _ if block.depth < depth => false,
                (_, Filled::No) if is_callout => is_led_by_path(),
                (Shape::Continuation, _) | (_, Filled::No) => block.bold == 0 || is_led_by_path(),
                _ => false,
            };
            if goes_on {
                label.filled = if is_list { Filled::ByList } else { Filled::ByText };
                return;
            }
            self.parts.pop();
        }
        if block.shape == Shape::Rule {
            self.close_from(BOLD_LEVEL);
        }
    }

    /// Opens the part that `title` starts. Returns false if its line is an ordinary one after all.
    fn open(&mut self, title: &Title<'a>, block: &'a Block, leads_list: bool) -> bool {
        let topic = self.titles.topic(title);
        let words = title.words();
        let words = borrowed(&words);
        let leads_list = leads_list && title.rest.is_empty();
        let is_named = is_named(topic);
        // `examples/: add one` starts with a path, and "Note: do not touch `x`" is an order.
        let is_entry = !is_named
            && self.reads_all()
            && (self.tokens(title.text).iter().any(Token::is_path) || is_order(title.rest));
        let is_plain =
            title.level >= LABEL_LEVEL && !title.has_colon && !leads_list && block.bold == 0;
        if (is_plain && !(is_named && block.depth == 0)) || (is_entry && title.level >= BOLD_LEVEL)
        {
            return false;
        }
        match title.level {
            FOLD_LEVEL if title.text.trim().is_empty() => {
                self.parts = self.folds.pop().unwrap_or_else(|| self.parts.clone());
                return true;
            }
            FOLD_LEVEL if self.folds.len() < LABEL_LEVEL => self.folds.push(self.parts.clone()),
            BOLD_LEVEL if !is_named => self.divide(topic, &words),
            LABEL_LEVEL if is_named => self.close_from(LABEL_LEVEL),
            level if level <= BOLD_LEVEL => self.close_from(level),
            _ => {}
        }
        let around = self.part();
        let role = match is_entry {
            true if topic == Topic::Work && around.role == Role::Talks => Role::Work,
            true if topic != Topic::Aside => around.role,
            _ => {
                let is_in_scope = self.parts.iter().any(|part| part.topic == Topic::Scope);
                Opening {
                    title,
                    topic,
                    words: &words,
                    around: around.role,
                    leads_list,
                    is_first: self.sections == 0,
                    is_in_scope,
                }
                .role(self.titles.is_plan, self.lookup)
            }
        };
        let continues = role == around.role && !is_named;
        if continues && title.level >= LABEL_LEVEL {
            return false;
        }
        self.sections += 1;
        let age = Age::of(&words).filter(|_| matches!(role, Role::Lists(_)));
        let is_sibling = topic == Topic::Files
            && (title.level >= BOLD_LEVEL || !WORDS.edits.is_in(&words) && age.is_some());
        let unmarked = match role {
            Role::Lists(_) if words.iter().any(|word| writes(word)) || words == ["files"] => {
                Unmarked::All
            }
            _ if WORDS.tree_titles.is_in(&words) || is_named => Unmarked::New,
            _ if continues && title.level > 1 => around.unmarked,
            _ => Unmarked::None,
        };
        self.parts.push(Part {
            role,
            section: if continues { around.section } else { self.sections },
            title: title.text,
            age: age.or(around.age.filter(|_| continues)),
            is_sibling: is_sibling || (continues && around.is_sibling),
            unmarked,
            level: title.level,
            topic,
            filled: Filled::No,
        });
        self.add_title(title, block, continues || matches!(role, Role::Work | Role::Unread));
        true
    }

    /// Reads a title's line: all of it, or only what follows the title.
    fn add_title(&mut self, title: &Title, block: &'a Block, is_whole: bool) {
        let role = self.part().role;
        let text = if is_whole { &block.text } else { title.rest };
        let tokens = if self.reads_all() { self.tokens(text) } else { Vec::new() };
        let has_rest = !title.rest.is_empty()
            && (!matches!(role, Role::Lists(_) | Role::Excludes)
                || tokens.iter().any(Token::is_path));
        if let Some(part) = self.parts.last_mut() {
            part.filled = if has_rest { Filled::ByText } else { Filled::No };
            // "**Files:** `x`" is a label, and governs less than a bold line does.
            if part.level == BOLD_LEVEL && (has_rest || role == Role::Lists(Origin::Callout)) {
                part.level = LABEL_LEVEL;
            }
        }
        self.push(block, tokens, true);
    }

    /// Closes the previous bold section, unless the new bold line is a subheading of it
    /// ("Backend"). Exclusions inside a scope end only at a line that speaks of work.
    fn divide(&mut self, topic: Topic, words: &[&str]) {
        let Some(at) = self.parts.iter().position(|part| part.level == BOLD_LEVEL) else {
            return self.close_from(BOLD_LEVEL);
        };
        let is_part = topic == Topic::Ban || WORDS.parts.starts(words);
        let is_in_scope =
            self.parts[..at].last().is_some_and(|part| matches!(part.role, Role::Lists(_)));
        let speaks_of_work = words.iter().any(|word| writes(word) || *word == "in");
        let stays = match self.parts[at].role {
            Role::Excludes => (is_part || is_in_scope) && !speaks_of_work,
            _ => is_part,
        };
        self.parts.truncate(at + usize::from(stays && is_named(self.parts[at].topic)));
    }

    fn add(&mut self, block: &'a Block) {
        let part = self.part();
        match &block.shape {
            Shape::Code(info) if info == "files" || part.role == Role::Excludes => {
                self.add_listing(block, info == "files")
            }
            Shape::Code(_) if !self.titles.is_plan => {}
            Shape::Code(_) | Shape::Row { .. } if self.reads_all() => {
                self.push(block, Vec::new(), true)
            }
            Shape::Code(_) | Shape::Row { .. } | Shape::Rule => {}
            _ if self.reads_all() => self.push(block, self.tokens(&block.text), false),
            _ if block.quoted || !block.text.contains(['/', '.', CODE]) => {}
            _ => {
                for sentence in block.text.split(". ").filter(|sentence| is_order(sentence)) {
                    self.push(block, self.tokens(sentence), true);
                }
            }
        }
    }

    /// Reads a code block with one entry a line.
    fn add_listing(&mut self, block: &'a Block, is_files: bool) {
        let is_comment = |line: &str| line.starts_with(['#', '<']) || line.starts_with("//");
        for line in block.text.lines().map(str::trim).filter(|line| !is_comment(line)) {
            let is_out = line.starts_with('!') || self.part().role == Role::Excludes;
            let role = if is_out { Role::Excludes } else { Role::Lists(Origin::Block) };
            let tokens = tokens(&listed(line.trim_start_matches('!')), is_files, self.lookup);
            if tokens.first().is_some_and(|first| is_files || first.is_path()) {
                self.lines.push(Line {
                    part: Part { role, ..WHOLE_TEXT },
                    block,
                    tokens,
                    is_titled: true,
                });
            }
        }
    }

    fn push(&mut self, block: &'a Block, tokens: Vec<Token>, is_titled: bool) {
        let part = self.part();
        let is_further = !is_titled && block.shape == Shape::Continuation;
        let above =
            self.lines.last_mut().filter(|above| is_further && above.part.section == part.section);
        match above.and_then(|above| Some((joint(above, block, &tokens)?, above))) {
            Some((joint, above)) => above.tokens.extend(joint.into_iter().chain(tokens)),
            None => self.lines.push(Line { part, block, tokens, is_titled }),
        }
    }
}

/// Whether the title announces a list of files, included or excluded.
fn is_named(topic: Topic) -> bool {
    matches!(topic, Topic::Scope | Topic::Files | Topic::KeyFiles | Topic::OutOfScope)
}

/// What joins a further line of a paragraph to the line above. `None` if it is an entry of its own.
fn joint(above: &Line, block: &Block, tokens: &[Token]) -> Option<Vec<Token>> {
    let dangling = [&WORDS.fillers, &WORDS.joiners, &WORDS.citations, &WORDS.uses];
    let is_unfinished = match above.tokens.last()? {
        Token::Word(word) => {
            writes(word) || dangling.iter().any(|list| list.has(word)) || !above.tokens[0].is_path()
        }
        last => matches!(last, Token::Comma | Token::Arrow | Token::Open),
    };
    let goes_on = match tokens.first()? {
        Token::Path(_) => return is_unfinished.then(Vec::new),
        _ => block.text.starts_with(|c: char| c.is_lowercase() || c == '(' || c == CODE),
    };
    // A label's paragraph is one entry, however many sentences it has.
    let is_labelled = above.is_titled && above.part.level >= LABEL_LEVEL && block.bold == 0;
    if goes_on { Some(Vec::new()) } else { is_labelled.then(|| vec![Token::Stop]) }
}

/// A line of a `files` block without its bullet, and with back-ticks turned into `CODE` marks.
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
    let words = plain_words(&sentence.chars().take(24).collect::<String>());
    let first = words.iter().find(|word| !matches!(word.as_str(), "please" | "but" | "do"));
    first.is_some_and(|word| WORDS.negations.has(word))
}
