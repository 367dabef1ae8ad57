//! Inline Python and JavaScript: the reads, writes, deletes and commands that it spells out.
//!
//! The code is followed once from top to bottom, through every branch and function. A value is
//! known only if it is built from literals. What is found can stop a call, and never approves one.

mod calls;
mod reader;
mod value;

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use self::reader::Reader;
use self::value::Language;
use super::invocation::Invocation;
use crate::model::{Act, Effect, Heed};
use crate::shell::command::{Command, Stream};
use crate::shell::table::lists;
use crate::shell::word::Word;

const MAX_CODE_BYTES: usize = 1 << 20;
/// How many nodes may be visited, which bounds loops inside loops.
const BASE_VISITS: usize = 50_000;
const VISITS_PER_BYTE: usize = 2;
/// The parser reports progress every hundred steps. 1 MiB of ordinary code takes about 10,000
/// reports.
const MAX_PARSER_REPORTS: usize = 20_000;

/// Judges `code`, if the command is an interpreter whose language is known.
pub fn describe(call: &mut Invocation, code: &Word) {
    let languages = [
        (lists::PYTHON_INTERPRETERS, Language::Python),
        (lists::JAVASCRIPT_INTERPRETERS, Language::JavaScript),
        (lists::BRACKET_INTERPRETERS, Language::Other),
    ];
    let Some((_, language)) = languages.into_iter().find(|(names, _)| names.holds(call.name))
    else {
        return;
    };
    let has_room = call.shell.spend(code.text.len());
    let Some(tree) = has_room.then(|| parse(&code.text, language)).flatten() else {
        return call.act(Act::Unparsed);
    };
    let command = Command { stdin: Stream::Unknown, ..call.inner(call.command.words.clone()) };
    let mut steps = call.shell.suspect(&mut |shell| {
        let max_visits = BASE_VISITS + VISITS_PER_BYTE * code.text.len();
        let reader = Reader::new(Invocation::new(&command, shell), language, code, max_visits);
        let visits = reader.follow(tree.root_node());
        shell.spend(visits);
    });
    // Most clean-up scripts delete computed paths, so asking about those would be noise.
    steps.retain(|step| step.effect != Effect::Act(Act::DeleteUnresolved));
    call.suspects(steps, Heed::Everything);
}

/// `None` past a limit. Code with mistakes in it still gives a tree.
fn parse(code: &str, language: Language) -> Option<Tree> {
    if code.len() > MAX_CODE_BYTES {
        return None;
    }
    let grammar = match language {
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::JavaScript | Language::Other => tree_sitter_javascript::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    let mut reports = 0;
    let mut count = |_: &ParseState| {
        reports += 1;
        if reports > MAX_PARSER_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    parser.parse_with_options(
        &mut |at, _| code.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut count)),
    )
}
