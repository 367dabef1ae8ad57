//! Splitting expanded text into fields, and keeping track of what was quoted.

use std::ops::Range;

use crate::shell::word::Word;

pub struct Field {
    pub word: Word,
    /// The parts of its text that no quotes cover.
    bare: Vec<Range<usize>>,
}

impl Field {
    fn new() -> Self {
        Self { word: Word::literal(""), bare: Vec::new() }
    }

    pub fn is_glob(&self) -> bool {
        self.bare.iter().any(|range| self.word.text[range.clone()].contains(['*', '?', '[', '(']))
    }

    pub fn has_bare(&self, text: &str) -> bool {
        self.bare.iter().any(|range| self.word.text[range.clone()].contains(text))
    }

    pub fn starts_bare(&self) -> bool {
        self.bare.first().is_some_and(|range| range.start == 0)
    }

    /// Its text, with a backslash before each quoted character that would mean something in a
    /// pattern.
    pub fn pattern(&self) -> String {
        let mut pattern = String::new();
        let mut bare = self.bare.iter().peekable();
        for (at, c) in self.word.text.char_indices() {
            while bare.next_if(|range| range.end <= at).is_some() {}
            if "\\*?[]()|!^-".contains(c) && !bare.peek().is_some_and(|range| range.contains(&at)) {
                pattern.push('\\');
            }
            pattern.push(c);
        }
        pattern
    }
}

enum Splitting {
    Never,
    At(String),
    Unknown,
}

pub struct Fields {
    splitting: Splitting,
    done: Vec<Field>,
    current: Option<Field>,
    /// Set inside `${x:-a b}`, where even literal text is split into fields.
    pub splits_bare_text: bool,
}

pub fn append(word: &mut Word, more: &Word) {
    word.unknown_from = word.unknown_from.or(more.unknown_from.map(|at| word.text.len() + at));
    word.downloaded |= more.downloaded;
    word.decoded |= more.decoded;
    word.is_secret |= more.is_secret;
    word.listed = word.listed.take().or_else(|| more.listed.clone());
    word.text.push_str(&more.text);
}

impl Fields {
    pub fn splitting(separators: Option<String>) -> Self {
        Self { splitting: separators.map_or(Splitting::Unknown, Splitting::At), ..Self::joining() }
    }

    pub fn joining() -> Self {
        Self {
            splitting: Splitting::Never,
            done: Vec::new(),
            current: None,
            splits_bare_text: false,
        }
    }

    fn current(&mut self) -> &mut Field {
        self.current.get_or_insert_with(Field::new)
    }

    pub fn push_text(&mut self, text: &str) {
        self.current().word.text.push_str(text);
    }

    pub fn push_quoted(&mut self, value: &Word) {
        append(&mut self.current().word, value);
    }

    pub fn push_bare(&mut self, text: &str) {
        if self.splits_bare_text { self.push_split(text) } else { self.push_unquoted(text) }
    }

    fn push_unquoted(&mut self, text: &str) {
        if !text.is_empty() {
            let field = self.current();
            field.bare.push(field.word.text.len()..field.word.text.len() + text.len());
            field.word.text.push_str(text);
        }
    }

    /// An expansion's values: one for most, any number for `$@` and arrays.
    pub fn push_values(&mut self, values: &[Word], is_quoted: bool) {
        let splits = !matches!(self.splitting, Splitting::Never);
        for (index, value) in values.iter().enumerate() {
            match index {
                0 => {}
                _ if splits => self.done.extend(self.current.take()),
                _ => self.push_text(" "),
            }
            match value.known() {
                Some(text) if !is_quoted => self.push_split(text),
                known => {
                    self.push_quoted(value);
                    self.current().word.may_split |=
                        splits && known.is_none() && (!is_quoted || value.may_split);
                }
            }
        }
    }

    fn push_split(&mut self, text: &str) {
        let separators = match &self.splitting {
            Splitting::Never => return self.push_unquoted(text),
            Splitting::At(separators) => separators.clone(),
            Splitting::Unknown => return self.push_values(&[Word::unknown(text)], false),
        };
        for (index, piece) in text.split(|c| separators.contains(c)).enumerate() {
            if index > 0 {
                self.done.extend(self.current.take());
            }
            self.push_unquoted(piece);
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Field> {
        self.done.into_iter().chain(self.current)
    }

    pub fn into_one(self) -> Field {
        self.current.unwrap_or_else(Field::new)
    }
}
