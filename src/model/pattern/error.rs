//! What can be wrong with a pattern.

pub(super) const MAX_LENGTH: usize = 1024;
pub(super) const MAX_ALTERNATIVES: usize = 1024;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("a path pattern is empty: name a file, a directory or a glob")]
    Empty,
    /// It is absolute, or climbs out of the repository.
    #[error("{0:?} lies outside the repository: write it relative to the root, as in src/app.ts")]
    Outside(String),
    #[error("{0:?} has an unclosed brace: write alternatives as {{a,b}}")]
    UnclosedBrace(String),
    #[error(
        "a path pattern is past the limit of {MAX_LENGTH} bytes or {MAX_ALTERNATIVES} \
         alternatives: use a directory or a star"
    )]
    TooLarge,
}
