//! Bash text to a tree. Only this module knows the parser.
//!
//! The parser is built for linting: it reads on past what it cannot make sense of, and can lose a command
//! inside a word without saying so. So it is trusted for the grammar of commands alone. Words are read
//! from their source, each substitution is parsed as a script of its own, and any text that is left over
//! makes the script [`Node::Unparsed`].

mod commands;
mod coverage;
mod heredoc;
mod parameter;
mod parser;
mod quoting;
mod tree;
mod words;

pub use tree::*;

use super::limits::Budget;

/// Why text is not read as bash.
type Parsed<T> = Result<T, String>;

pub fn parse(script: &str, budget: &Budget) -> Node {
    let read = |script: &str| commands::lower(&parser::parse(script, budget)?, script, budget);
    let repaired = || heredoc::close(script).and_then(|script| read(&script).ok());
    read(script).unwrap_or_else(|cause| {
        repaired().unwrap_or_else(|| Node::Unparsed(format!("{cause}, in: {script}")))
    })
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_len(text) == text.len()
}

/// The length of the variable's name that `text` starts with.
pub fn name_len(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
