//! A whole script to its tree, or to the reason why it has none.

use shuck_ast::StmtSeq;

use super::names::Parsed;
use super::tree::Node;
use super::{heredoc, parser};
use crate::shell::bash::limits::Budget;

/// Turns the parser's commands into our tree. Commands and words contain each other, so it is
/// passed as a function to avoid an import cycle.
pub type Lower = fn(&StmtSeq, &str, &Budget) -> Parsed<Node>;

pub fn read(script: &str, budget: &Budget, lower: Lower) -> Node {
    let read = |script: &str| lower(&parser::parse(script, budget)?, script, budget);
    let repaired = || heredoc::close(script).and_then(|script| read(&script).ok());
    read(script).unwrap_or_else(|cause| {
        repaired().unwrap_or_else(|| Node::Unparsed(format!("{cause}, in: {script}")))
    })
}
