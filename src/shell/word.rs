//! One argument of a command, as far as it is known.

/// One argument after expansion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// Its value; if that is not known, the word with its unresolved parts as they were typed.
    pub text: String,
    /// How many leading bytes of `text` are certain, if not all are. Such a word may hold anything
    /// after them, an option too if none is certain.
    pub unknown_from: Option<usize>,
    /// An unresolved part is unquoted, so the word may become any number of words.
    pub may_split: bool,
    /// It is the output of a download (`"$(curl ...)"`), or names a pipe that carries one (`<(curl
    /// ...)`).
    pub downloaded: bool,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), unknown_from: None, may_split: false, downloaded: false }
    }

    /// Any number of words of which nothing is known, such as those that `xargs` adds.
    pub fn unknown(typed: impl Into<String>) -> Self {
        Self { text: typed.into(), unknown_from: Some(0), may_split: true, downloaded: false }
    }

    pub fn known(&self) -> Option<&str> {
        self.unknown_from.is_none().then_some(&self.text)
    }
}
