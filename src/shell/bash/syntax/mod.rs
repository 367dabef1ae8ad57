//! Bash text to a tree. Only this module knows the parser.
//!
//! The parser is built for linting: it reads on past what it cannot make sense of, and can lose a
//! command inside a word without saying so. So it is trusted for the grammar of commands alone.
//! Words are read from their source, each substitution is parsed as a script of its own, and any
//! text that is left over makes the script [`Node::Unparsed`].

mod commands;
mod coverage;
mod heredoc;
mod names;
mod parameter;
mod parser;
mod quoting;
mod script;
mod substitution;
mod tree;
mod words;

pub use names::{is_name, name_len};
pub use tree::*;

use super::limits::Budget;

pub fn parse(script: &str, budget: &Budget) -> Node {
    script::read(script, budget, commands::lower)
}
