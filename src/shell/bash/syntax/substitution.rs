//! The commands inside `$( )`, which are a script of their own.

use shuck_ast::{Command, CompoundCommand, StmtSeq};

use super::names::Parsed;
use super::parser::parse;
use super::script::Lower;
use super::tree::Node;
use crate::shell::bash::limits::Budget;

/// The commands of a substitution, and their length with the closing `)`. `rest` follows its `(`.
///
/// Each `)` is tried in turn until the text before it parses as a sub-shell. That avoids a second
/// parser for quotes, comments, `case` patterns and here-documents.
pub fn read(rest: &str, budget: &Budget, lower: Lower) -> Parsed<(Node, usize)> {
    let closers = || rest.match_indices(')').map(|(at, _)| at);
    let first = closers().next().ok_or("a substitution is not closed")?;
    // A here-document may hold thousands of `)`, so first try those that start a line.
    let has_heredoc = rest[..first].contains("<<") && rest[..first].contains('\n');
    let starts_line = |at: &usize| rest[..*at].trim_end_matches([' ', '\t']).ends_with('\n');
    for end in closers().take_while(|_| has_heredoc).filter(starts_line).chain(closers()) {
        // The first `:` keeps the sub-shell from being empty. The last is parsed as a command only
        // if the `)` really closed it.
        let script = format!("(:\n{});:", &rest[..end]);
        match parse(&script, budget) {
            Ok(tree) if is_one_subshell(&tree, script.len()) => {
                return Ok((without_placeholders(lower(&tree, &script, budget)?), end + 1));
            }
            Err(cause) if budget.exceeded().is_some() => return Err(cause),
            _ => {}
        }
    }
    Err("a substitution does not parse".into())
}

fn is_one_subshell(tree: &StmtSeq, len: usize) -> bool {
    let [first, last] = tree.as_slice() else { return false };
    let is_subshell = matches!(first.command, Command::Compound(CompoundCommand::Subshell(_)));
    is_subshell && first.redirects.is_empty() && last.span.start.offset() + 1 == len
}

/// The commands of `(:\n COMMANDS);:`.
fn without_placeholders(script: Node) -> Node {
    if let Node::Sequence(statements) = script
        && let Some(Node::Subshell(body)) = statements.into_iter().next()
        && let Node::Sequence(commands) = *body
    {
        return Node::Sequence(commands.into_iter().skip(1).collect());
    }
    Node::Sequence(Vec::new())
}
