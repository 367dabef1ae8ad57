//! One argument of a command, as far as it is known.

use std::path::PathBuf;
use std::rc::Rc;

use crate::model::Sweep;

/// One argument after expansion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// Its value; if that is not known, the word with its unresolved parts as they were typed.
    pub text: String,
    /// How many leading bytes of `text` are known; `None` if all are. The rest may be anything, so
    /// with `Some(0)` the word may be an option.
    pub unknown_from: Option<usize>,
    /// An unresolved part is unquoted, so the word may become any number of words.
    pub may_split: bool,
    /// It is the output of a download (`"$(curl ...)"`), or names a pipe that carries one (`<(curl
    /// ...)`).
    pub downloaded: bool,
    /// It is the output of a decoder such as `base64 -d`, whose input is not known.
    pub decoded: bool,
    /// It holds the value of a variable such as `API_TOKEN`.
    pub is_secret: bool,
    /// The files that this word may name, with its `text` when that was recorded. The list no
    /// longer applies once the text changes, as in `$f.bak`.
    pub listed: Option<Rc<(String, Listing)>>,
}

/// The names of files that a command such as `find` or `grep -l` prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listing {
    /// Where the names start from.
    pub dir: Option<PathBuf>,
    pub sweeps: Vec<Sweep>,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            unknown_from: None,
            may_split: false,
            downloaded: false,
            decoded: false,
            is_secret: false,
            listed: None,
        }
    }

    /// Any number of words of which nothing is known, such as those that `xargs` adds.
    pub fn unknown(typed: impl Into<String>) -> Self {
        Self { unknown_from: Some(0), may_split: true, ..Self::literal(typed) }
    }

    /// This word, as one of the names in `listing`.
    pub fn among(self, listing: Option<&Listing>) -> Self {
        Self {
            listed: listing.map(|listing| Rc::new((self.text.clone(), listing.clone()))),
            ..self
        }
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.listed.as_deref().filter(|(text, _)| *text == self.text).map(|(_, listing)| listing)
    }

    /// This word, inheriting `source`'s marks: downloaded, decoded, secret.
    pub fn made_from(self, source: &Self) -> Self {
        Self {
            downloaded: self.downloaded || source.downloaded,
            decoded: self.decoded || source.decoded,
            is_secret: self.is_secret || source.is_secret,
            ..self
        }
    }

    /// Whether nothing of it can be seen, because it starts with what a decoder prints.
    pub fn is_hidden(&self) -> bool {
        self.decoded && self.unknown_from == Some(0)
    }

    pub fn known(&self) -> Option<&str> {
        self.unknown_from.is_none().then_some(&self.text)
    }
}

/// `words` with blanks between them.
pub fn joined(words: &[Word]) -> Word {
    Word {
        unknown_from: words.iter().any(|word| word.known().is_none()).then_some(0),
        downloaded: words.iter().any(|word| word.downloaded),
        decoded: words.first().is_some_and(|word| word.decoded),
        is_secret: words.iter().any(|word| word.is_secret),
        ..Word::literal(words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
    }
}
