//! Headings, bold lines and labels, and what they announce.

use super::document::{Block, CODE, Shape};
use super::html::FOLD;
use super::phrases::{from_opening, is_aside, is_ban, only_fillers, orders, writes};
use super::words::{WORDS, borrowed, plain_words};
use crate::policy::settings::ScopeSettings;

const MAX_TITLE: usize = 120;

/// Titles that are not headings get the levels after Markdown's six.
pub const FOLD_LEVEL: usize = 7;
pub const BOLD_LEVEL: usize = 8;
pub const LABEL_LEVEL: usize = 9;

/// The start of a line that may be a title.
pub struct Title<'a> {
    pub level: usize,
    pub text: &'a str,
    pub has_colon: bool,
    /// What follows it on its line.
    pub rest: &'a str,
}

impl<'a> Title<'a> {
    pub fn of(block: &'a Block) -> Option<Self> {
        let line = block.text.trim_end();
        let (level, line) = match (&block.shape, line.strip_prefix(FOLD)) {
            (Shape::Row { .. } | Shape::Code(_) | Shape::Rule, _) => return None,
            (Shape::Heading(level), _) => (*level, line),
            (_, Some(title)) => (FOLD_LEVEL, title),
            _ if block.bold > 0 && block.depth == 0 => (BOLD_LEVEL, line),
            _ => (LABEL_LEVEL + block.depth, line),
        };
        let start = line.find(char::is_alphabetic).filter(|at| !line[..*at].ends_with(':'));
        // An emoji's short code, `:dart:`, has colons too.
        let start =
            start.or_else(|| line.match_indices(':').nth(1).map(|(at, _)| at + 1)).unwrap_or(0);
        let colon = line[start..].find([':', '：']).map(|at| start + at);
        let bold = Some(block.bold.min(line.len())).filter(|bold| *bold > 0 && level >= BOLD_LEVEL);
        let end = colon.into_iter().chain(bold).min().unwrap_or(line.len());
        let (text, after) = line.split_at_checked(end)?;
        let rest = after.trim_start_matches([':', '：', ' ', '—', '–']).trim_start_matches("- ");
        let has_colon = after.trim_start().starts_with([':', '：']);
        // Bold words that merely open a sentence are no title.
        let is_set_off = has_colon
            || rest.is_empty()
            || rest.len() + 1 < after.len()
            || rest.starts_with(['(', CODE]);
        let text = if line[..start].contains(':') { text.get(start..)? } else { text };
        // A callout may follow a sentence on its line.
        let text = text
            .rsplit_once(". ")
            .map(|(_, last)| last)
            .filter(|last| *last == "Files")
            .unwrap_or(text);
        (is_set_off || level < BOLD_LEVEL).then_some(Self { level, text, has_colon, rest })
    }

    /// Its words, without numbering and remarks in parentheses.
    pub fn words(&self) -> Vec<String> {
        if self.text.len() > MAX_TITLE || self.text.contains(CODE) {
            return Vec::new();
        }
        let mut words =
            plain_words(self.text.replace("(s)", "s").split(['(', '[']).next().unwrap_or_default());
        let is_number = |word: &&String| {
            word.chars().all(|c| c.is_numeric() || "ivx".contains(c)) || word.len() == 1
        };
        words.drain(..words.iter().take_while(is_number).count());
        words
    }
}

/// What a title announces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    /// "Scope" and "In scope", which mean the same even under "Out of scope".
    Scope,
    /// "Files to change", "New files". Under "Out of scope" they list what is out.
    Files,
    /// "Key files": files to write, unless it is a label under "Background" or the like.
    KeyFiles,
    OutOfScope,
    /// A ban that only counts as one inside a scope: "Read-only", "Exceptions".
    Ban,
    /// "Background", "Related code"
    Aside,
    /// "Notes", "Summary": no list of files, though a plan may give orders there.
    Talk,
    /// In a plan: "Changes", "Step 2", "Add the route"
    Work,
    Other,
}

/// The configured titles, as words.
pub struct Titles {
    include: Vec<Vec<String>>,
    exclude: Vec<Vec<String>>,
    pub is_plan: bool,
}

impl Titles {
    pub fn new(settings: &ScopeSettings, is_plan: bool) -> Self {
        let as_words = |titles: &[String]| {
            titles.iter().map(|title| plain_words(title)).filter(|w| !w.is_empty()).collect()
        };
        Self {
            include: as_words(&settings.headings),
            exclude: as_words(&settings.exclude_headings),
            is_plan,
        }
    }

    pub fn topic(&self, title: &Title) -> Topic {
        let whole = title.words();
        let words = borrowed(&whole);
        // "Frozen until Q3" is as good as "Frozen".
        let is_tail =
            |word: &&str| WORDS.clause_starts.has(word) || matches!(*word, "for" | "during");
        let head = words.split(is_tail).next().unwrap_or_default();
        // "Out of scope / Non-goals" has two names.
        let names = title.text.split(['/', '&', ',', '・']).flat_map(|part| part.split(" and "));
        let names: Vec<_> = names.map(|text| Title { text, ..*title }.words()).collect();
        let remark = plain_words(title.text.split_once('(').map_or("", |(_, remark)| remark));
        let remark = borrowed(&remark);
        let is_named = names.iter().chain([&whole]).any(|name| self.include.contains(name));
        let is_explicit = words.contains(&"scope") || WORDS.negations.is_in(&words);
        let is_out = names.iter().chain([&whole]).any(|name| self.excludes(name))
            || (is_ban(head) && (is_explicit || words.contains(&"files")));
        let lists = is_named || self.lists_files(&words);
        let bans = |words| is_ban(words) || WORDS.out_titles.is(words);
        let is_label = title.level >= BOLD_LEVEL && title.has_colon;
        match words[..] {
            [] => Topic::Other,
            // "Scope / Out of scope": the labels below say which items are which.
            _ if is_named && is_out => Topic::Aside,
            _ if is_out || (lists && bans(&remark)) => Topic::OutOfScope,
            _ if lists && (is_aside(&remark) || WORDS.uses.is_in(&remark)) => Topic::Aside,
            ["scope"] | ["in", "scope"] if is_named => Topic::Scope,
            _ if lists && (is_named || words.iter().any(|word| writes(word))) => Topic::Files,
            _ if lists => Topic::KeyFiles,
            _ if self.is_plan && is_label && WORDS.file_labels.is(&words) => Topic::KeyFiles,
            // A plan's "Storage (unchanged)" describes, and may name files that other parts change.
            _ if is_ban(&remark) && self.is_plan => Topic::Aside,
            _ if bans(&words) || is_ban(head) || is_ban(&remark) => Topic::Ban,
            _ if is_aside(&words) || is_aside(&remark) => Topic::Aside,
            _ if WORDS.talk_titles.ends(&words)
                && !WORDS.edits.is_in(&words)
                && !words.contains(&"release") =>
            {
                Topic::Talk
            }
            _ if self.is_plan && is_work(&words) => Topic::Work,
            _ => Topic::Other,
        }
    }

    /// Whether `words` are an everyday variant of "Files", such as "Files to change". Variants
    /// count only while "Files" is among the configured titles.
    fn lists_files(&self, words: &[&str]) -> bool {
        let says_which = |word: &&str| {
            writes(word) || WORDS.list_words.has(word) || (self.is_plan && WORDS.parts.has(word))
        };
        let fits = |word: &&str| {
            says_which(word)
                || WORDS.file_nouns.has(word)
                || only_fillers(&[word])
                || WORDS.parts.has(word)
        };
        let is_written = words.iter().any(|word| writes(word));
        // "Source code" and "Existing files" list what there is.
        let has_noun = WORDS.file_nouns.is_in(words) && is_written
            || (words.contains(&"files") || words.starts_with(&["file"]))
                && !words.contains(&"existing");
        has_noun
            && words.iter().all(fits)
            && words.iter().any(says_which)
            && self.include.iter().any(|title| title == &["files"])
    }

    /// "Out of scope until Q3" and "Things that are out of scope" are as good as "Out of scope".
    fn excludes(&self, words: &[String]) -> bool {
        let words = borrowed(words);
        let starts = (0..words.len()).take_while(|at| {
            *at == 0 || only_fillers(&words[at - 1..*at]) || WORDS.parts.has(words[at - 1])
        });
        let holds =
            |at: usize| self.exclude.iter().any(|title| words[at..].starts_with(&borrowed(title)));
        starts.into_iter().any(holds)
            || self.exclude.iter().any(|title| words.ends_with(&borrowed(title)))
    }
}

fn is_work(words: &[&str]) -> bool {
    WORDS.steps.starts(words) || WORDS.work_titles.is_in(words) || orders(from_opening(words))
}
