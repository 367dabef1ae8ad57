//! `find`'s command line.

use std::iter::Peekable;
use std::slice::Iter;
use std::sync::OnceLock;

use regex::Regex;

use crate::model::{Case, name_matches};
use crate::shell::programs::glob;
use crate::shell::programs::options::certain;
use crate::shell::table::lists;
use crate::shell::word::Word;

const MAX_NESTING: usize = 64;
/// A longer expression would take too long to try on every file.
const MAX_BYTES: usize = 16 << 10;

#[derive(Debug, Clone)]
pub enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Not(Box<Expression>),
    Name(Matcher),
    Path(Matcher),
    Type(String),
    Empty,
    Prune,
    Fixed(bool),
    /// A test of age, size or owner, which may go either way.
    Maybe,
    /// An index into [`Search::actions`].
    Action(usize),
}

#[derive(Debug)]
pub enum Action {
    Print,
    Delete,
    Run { words: Vec<Word>, is_batched: bool, is_beside: bool },
}

#[derive(Debug, Clone)]
pub enum Matcher {
    Glob(String, Case),
    /// Compiled only if the disk is searched.
    Regex(String, Case, OnceLock<Option<Regex>>),
}

#[derive(Debug)]
pub struct Search {
    pub roots: Vec<Word>,
    pub expression: Expression,
    pub actions: Vec<Action>,
    /// The files of `-fprint` and its kin.
    pub outputs: Vec<Word>,
    pub depths: (usize, usize),
    pub follows_links: bool,
    /// `-prune` has no effect.
    pub is_depth_first: bool,
    /// It has an action such as `-ls` or `-printf`, so its output is not a plain list of names.
    pub prints_more: bool,
    /// A word that is unresolved or not understood, so the search could do anything.
    pub unknown: Option<Word>,
}

/// The part of a search that picks files.
pub struct Tests {
    pub expression: Expression,
    pub depths: (usize, usize),
    pub is_depth_first: bool,
    /// For each action, whether it is a command whose failure ends the expression.
    pub may_fail: Vec<bool>,
}

impl Search {
    pub fn tests(&self) -> Tests {
        let may_fail = |action| matches!(action, &Action::Run { is_batched: false, .. });
        Tests {
            expression: self.expression.clone(),
            depths: self.depths,
            is_depth_first: self.is_depth_first,
            may_fail: self.actions.iter().map(may_fail).collect(),
        }
    }
}

struct Parser<'w> {
    words: Peekable<Iter<'w, Word>>,
    search: Search,
    is_extended: bool,
}

pub fn parse(mut words: &[Word]) -> Search {
    let mut search = Search {
        roots: Vec::new(),
        expression: Expression::Fixed(true),
        actions: Vec::new(),
        outputs: Vec::new(),
        depths: (0, usize::MAX),
        follows_links: false,
        is_depth_first: false,
        prints_more: false,
        unknown: words.iter().find(|word| word.may_split).cloned(),
    };
    let mut is_extended = false;
    while let Some(
        option @ ("-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-O1" | "-O2" | "-O3" | "--"),
    ) = words.first().and_then(Word::known)
    {
        search.follows_links |= matches!(option, "-H" | "-L");
        is_extended |= option == "-E";
        words = &words[1..];
    }
    let is_root =
        |word: &&Word| !certain(word).starts_with('-') && !matches!(word.known(), Some("(" | "!"));
    let (roots, words) = words.split_at(words.iter().take_while(is_root).count());
    search.roots = if roots.is_empty() { vec![Word::literal(".")] } else { roots.to_vec() };
    if words.iter().map(|word| word.text.len() + 1).sum::<usize>() > MAX_BYTES {
        search.unknown = words.first().cloned();
    }
    let mut parser = Parser { words: words.iter().peekable(), search, is_extended };
    let mut expression = parser.alternatives(0);
    let mut search = parser.search;
    search.unknown = search.unknown.or(parser.words.next().cloned());
    if search.actions.is_empty() && !search.prints_more {
        search.actions.push(Action::Print);
        expression = Expression::All(vec![expression, Expression::Action(0)]);
    }
    Search { expression, ..search }
}

impl<'w> Parser<'w> {
    fn takes(&mut self, spellings: &[&str]) -> bool {
        self.words
            .next_if(|word| word.known().is_some_and(|text| spellings.contains(&text)))
            .is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Expression {
        let mut choices = vec![self.sequence(depth)];
        while self.takes(&["-o", "-or"]) {
            choices.push(self.sequence(depth));
        }
        Expression::Any(choices)
    }

    fn sequence(&mut self, depth: usize) -> Expression {
        let mut steps = Vec::new();
        while let Some(word) =
            self.words.next_if(|word| !matches!(word.known(), Some("-o" | "-or" | ")")))
        {
            steps.push(self.term(word, depth));
        }
        Expression::All(steps)
    }

    fn term(&mut self, word: &'w Word, depth: usize) -> Expression {
        match word.known().filter(|_| depth < MAX_NESTING).unwrap_or_default() {
            "(" => {
                let inner = self.alternatives(depth + 1);
                self.takes(&[")"]);
                inner
            }
            "!" | "-not" => {
                let inner =
                    self.words.next().map_or(Expression::Maybe, |word| self.term(word, depth + 1));
                Expression::Not(Box::new(inner))
            }
            "-a" | "-and" | "-true" => Expression::Fixed(true),
            "-false" => Expression::Fixed(false),
            "-empty" => Expression::Empty,
            "-prune" => Expression::Prune,
            "-type" => {
                self.value().map_or(Expression::Maybe, |kinds| Expression::Type(kinds.to_owned()))
            }
            test @ ("-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename"
            | "-regex" | "-iregex") => self.pattern(test),
            "-print" | "-print0" => self.action(Action::Print),
            "-delete" => {
                self.search.is_depth_first = true;
                self.action(Action::Delete)
            }
            action @ ("-exec" | "-execdir" | "-ok" | "-okdir") => {
                self.command(action.ends_with("dir"))
            }
            other => self.setting(other, word),
        }
    }

    /// Parses an option such as `-maxdepth`, or a test such as `-mtime` that is not evaluated.
    fn setting(&mut self, name: &str, word: &Word) -> Expression {
        match name {
            "-maxdepth" => {
                self.search.depths.1 =
                    self.value().and_then(|text| text.parse().ok()).unwrap_or(usize::MAX)
            }
            "-mindepth" => {
                self.search.depths.0 = self.value().and_then(|text| text.parse().ok()).unwrap_or(0)
            }
            "-regextype" => {
                self.is_extended = self.value().is_some_and(|name| {
                    ["extended", "egrep", "awk"].iter().any(|end| name.ends_with(end))
                })
            }
            "-depth" | "-d" => self.search.is_depth_first = true,
            "-follow" => self.search.follows_links = true,
            "-xdev"
            | "-mount"
            | "-noleaf"
            | "-daystart"
            | "-nowarn"
            | "-warn"
            | "-ignore_readdir_race"
            | "-quit" => {}
            "-ls" | "-printf" | "-fls" | "-fprint" | "-fprint0" | "-fprintf" => {
                self.search.prints_more = true;
                self.search
                    .outputs
                    .extend(self.words.by_ref().take(name.starts_with("-f").into()).cloned());
                self.words.next_if(|_| name.ends_with("printf"));
            }
            _ => {
                if lists::FIND_TESTS.holds(&format!("{name}=")) {
                    self.words.next();
                } else if !lists::FIND_TESTS.holds(name) {
                    self.search.unknown = Some(word.clone());
                }
                return Expression::Maybe;
            }
        }
        Expression::Fixed(true)
    }

    fn value(&mut self) -> Option<&'w str> {
        self.words.next()?.known()
    }

    fn pattern(&mut self, test: &str) -> Expression {
        let case = if test.starts_with("-i") { Case::Insensitive } else { Case::Sensitive };
        let Some(word) = self.words.next() else { return Expression::Maybe };
        let Some(pattern) = word.known().filter(|text| text.len() <= MAX_BYTES) else {
            self.search.unknown = Some(word.clone());
            return Expression::Maybe;
        };
        let matcher = match pattern {
            _ if test.ends_with("regex") && self.is_extended => {
                Matcher::Regex(pattern.to_owned(), case, OnceLock::new())
            }
            _ if test.ends_with("regex") => {
                Matcher::Regex(from_emacs(pattern), case, OnceLock::new())
            }
            _ if pattern.contains(['[', '\\']) => {
                Matcher::Regex(glob::to_regex(pattern), case, OnceLock::new())
            }
            _ => Matcher::Glob(pattern.to_owned(), case),
        };
        if matches!(test, "-name" | "-iname") {
            Expression::Name(matcher)
        } else {
            Expression::Path(matcher)
        }
    }

    fn command(&mut self, is_beside: bool) -> Expression {
        let mut words = Vec::<Word>::new();
        let mut is_batched = false;
        for word in self.words.by_ref() {
            is_batched =
                word.known() == Some("+") && words.last().is_some_and(|last| last.text == "{}");
            if is_batched || word.known() == Some(";") {
                break;
            }
            words.push(word.clone());
        }
        self.action(Action::Run { words, is_batched, is_beside })
    }

    fn action(&mut self, action: Action) -> Expression {
        self.search.actions.push(action);
        Expression::Action(self.search.actions.len() - 1)
    }
}

impl Matcher {
    /// Whether it spells out some part of a name, unlike `*` or `*.*`.
    pub fn is_specific(&self) -> bool {
        let (Self::Glob(text, _) | Self::Regex(text, ..)) = self;
        text.split('[')
            .map(|part| part.rsplit(']').next().unwrap_or(part))
            .any(|part| part.contains(char::is_alphanumeric))
    }

    /// `None` if the pattern cannot be read.
    pub fn matches(&self, text: &str) -> Option<bool> {
        match self {
            Self::Glob(glob, case) => Some(name_matches(glob, text, *case)),
            Self::Regex(source, case, compiled) => {
                let flags = if *case == Case::Insensitive { "si" } else { "s" };
                let compile = || Regex::new(&format!("(?{flags})^(?:{source})$")).ok();
                Some(compiled.get_or_init(compile).as_ref()?.is_match(text))
            }
        }
    }
}

/// Converts `find`'s default Emacs syntax to Rust's: `\(a\|b\)(` becomes `(a|b)\(`.
fn from_emacs(pattern: &str) -> String {
    let mut source = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some(c @ ('(' | ')' | '|' | '{' | '}'))) => source.push(c),
            (_, Some(c)) | (c @ ('(' | ')' | '|' | '{' | '}'), None) => source.extend(['\\', c]),
            (c, None) => source.push(c),
        }
    }
    source
}
