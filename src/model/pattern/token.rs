//! The pieces of a glob. Matching, collateral's captures and the search for overlaps all read
//! these.

/// One piece of a plain glob: one with no braces, in which `**` is a whole segment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Char(char),
    /// `?`: one character of a name.
    AnyChar,
    /// `*`: any number of characters of a name.
    AnyText,
    /// `**/`: any number of directories.
    AnyDirs,
    /// A final `**`: whatever is left of the path.
    Rest,
}

impl Token {
    /// The first piece of `glob`, and what follows it.
    pub fn split_first(glob: &str) -> Option<(Self, &str)> {
        let mut chars = glob.chars();
        Some(match chars.next()? {
            '*' if glob == "**" => (Self::Rest, ""),
            '*' if glob.starts_with("**/") => (Self::AnyDirs, &glob[3..]),
            '*' => (Self::AnyText, chars.as_str()),
            '?' => (Self::AnyChar, chars.as_str()),
            c => (Self::Char(super::literal::meaning(c)), chars.as_str()),
        })
    }

    pub fn all(mut glob: &str) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (token, rest) = Self::split_first(glob)?;
            glob = rest;
            Some(token)
        })
    }
}
