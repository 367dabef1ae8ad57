//! The words, paths and punctuation of a line.

use super::words::WORDS;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    Word(String),
    Path(String),
    Comma,
    Arrow,
    /// A dash or a colon, after which a remark starts.
    Dash,
    /// The end of a sentence.
    Stop,
    Open,
    Close,
}

impl Token {
    /// A placeholder for a code span that is not a path, so its words are not read as prose.
    pub fn code() -> Self {
        Self::Word("`".into())
    }

    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is_path(&self) -> bool {
        matches!(self, Self::Path(_))
    }

    pub fn ends_clause(&self) -> bool {
        matches!(self, Self::Dash | Self::Stop | Self::Open | Self::Close)
    }

    /// Whether it can stand between two paths of one list.
    pub fn joins(&self) -> bool {
        matches!(self, Self::Comma | Self::Arrow)
            || self.word().is_some_and(|word| WORDS.joiners.has(word))
    }
}

pub fn words_of(tokens: &[Token]) -> Vec<&str> {
    tokens.iter().filter_map(Token::word).collect()
}
