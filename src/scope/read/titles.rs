//! Headings, bold lines and labels, and what they announce.

use super::document::{Block, CODE, Shape};
use super::html::FOLD;
use super::phrases::{is_aside, is_ban};
use super::tokens::plain_words;
use super::vocabulary::{FILLERS, NEGATIONS, OUT_TITLES};
use crate::policy::settings::ScopeSettings;

const MAX_TITLE: usize = 120;

/// The levels below the six of headings.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    /// "Scope" and "In scope", which mean the same even under "Out of scope".
    Scope,
    /// The other names of a scope, which under "Out of scope" list what is out.
    Files,
    OutOfScope,
    /// A ban that only counts as one inside a scope: "Read-only", "Exceptions".
    Ban,
    Aside,
    Other,
}

/// The configured titles, as words.
pub struct Titles {
    include: Vec<Vec<String>>,
    exclude: Vec<Vec<String>>,
}

impl Titles {
    pub fn new(settings: &ScopeSettings) -> Self {
        let as_words = |titles: &[String]| {
            titles
                .iter()
                .map(|title| plain_words(title))
                .filter(|words| !words.is_empty())
                .collect()
        };
        Self {
            include: as_words(&settings.headings),
            exclude: as_words(&settings.exclude_headings),
        }
    }

    pub fn topic(&self, title: &Title) -> Topic {
        let owned = title.words();
        if owned.is_empty() {
            return Topic::Other;
        }
        let words: Vec<_> = owned.iter().map(String::as_str).collect();
        let names = title.text.split(['/', '&', ',']).flat_map(|part| part.split(" and "));
        let names: Vec<_> = names.map(|text| Title { text, ..*title }.words()).collect();
        let remark = plain_words(title.text.split_once('(').map_or("", |(_, remark)| remark));
        let remark: Vec<_> = remark.iter().map(String::as_str).collect();
        let includes =
            self.include.contains(&owned) || names.iter().any(|name| self.include.contains(name));
        let is_explicit = words.contains(&"scope") || words.iter().any(|word| NEGATIONS.has(word));
        let excludes = names.iter().chain([&owned]).any(|name| self.excludes(name))
            || (is_explicit && is_ban(&words));
        match (includes, excludes) {
            // Which of the items are in and which are out is for the labels below to say.
            (true, true) => Topic::Aside,
            (_, true) => Topic::OutOfScope,
            (true, _) if is_ban(&remark) || OUT_TITLES.is(&remark) => Topic::OutOfScope,
            (true, _) if is_aside(&remark) => Topic::Aside,
            (true, _) if matches!(words[..], ["scope"] | ["in", "scope"]) => Topic::Scope,
            (true, _) => Topic::Files,
            _ if is_ban(&words) || OUT_TITLES.is(&words) || is_ban(&remark) => Topic::Ban,
            _ if is_aside(&words) || is_aside(&remark) => Topic::Aside,
            _ => Topic::Other,
        }
    }

    /// "Out of scope for this change" is as good as "Out of scope".
    fn excludes(&self, words: &[String]) -> bool {
        self.exclude.iter().any(|title| {
            words.windows(title.len()).position(|window| window == title).is_some_and(|at| {
                let is_tail = words.get(at + title.len()).is_none_or(|word| FILLERS.has(word));
                words[..at].iter().all(|word| FILLERS.has(word)) && is_tail
            })
        })
    }
}
