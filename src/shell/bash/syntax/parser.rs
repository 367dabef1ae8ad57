//! Calls to the parser, within the budget.

use shuck_ast::StmtSeq;
use shuck_parser::parser::{Parser, ShellDialect, ShellProfile};

use super::name_len;
use super::names::Parsed;
use crate::shell::bash::limits::{Budget, MAX_COMMANDS, MAX_NESTING, Resource};

/// What starting a parser costs, in bytes of source.
const START_COST: usize = 256;
/// The most `$((` in a script. The parser recurses on them without a limit of its own.
const MAX_ARITHMETIC: usize = 1_000;

pub fn parse(script: &str, budget: &Budget) -> Parsed<StmtSeq> {
    if nests_too_deep(script) {
        budget.exceed_nesting();
    } else if script.matches("$((").count() > MAX_ARITHMETIC {
        budget.exceed("it holds more than 1,000 arithmetic expansions");
    }
    if !budget.spend(Resource::Source, script.len() + START_COST) {
        return Err("past a limit".into());
    }
    let script = masked(script);
    let profile = ShellProfile::native(ShellDialect::Bash);
    let result =
        Parser::with_limits_and_profile(&script, MAX_NESTING, 4 * MAX_COMMANDS, profile).parse();
    if result.is_ok() {
        return Ok(result.file.body);
    }
    let cause = result.strict_error().to_string();
    if cause.contains("fuel exhausted") {
        budget.spend(Resource::Commands, usize::MAX);
    } else if cause.contains("too deep") || cause.contains("too long") {
        budget.exceed_nesting();
    }
    Err(cause)
}

/// A rough check that ignores quotes. The parser would take far longer to hit its own limit.
fn nests_too_deep(script: &str) -> bool {
    let mut depth = 0_usize;
    script.as_bytes().windows(2).any(|pair| {
        match pair {
            [b'$', b'(' | b'{' | b'['] => depth += 1,
            [_, b')' | b'}' | b']'] => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > 2 * MAX_NESTING
    })
}

/// Hides what confuses the parser, keeping every offset: `a{b,c}` becomes `a%b,c%`, since it
/// misjudges where such a word ends, and `expand_aliases` is respelled so that it expands none.
fn masked(script: &str) -> String {
    let mut masked = script.replace("expand_aliases", "expand-aliases");
    // How many braces are open: those of `${x}` and `{fd}>`, which stay, and those of plain words.
    let mut kept = 0_usize;
    let mut plain = 0_usize;
    for (at, brace) in script.match_indices(['{', '}']) {
        let before = &script[..at];
        let after = &script[at + 1..];
        let is_descriptor =
            || ["}<", "}>"].iter().any(|end| after[name_len(after)..].starts_with(end));
        match brace {
            _ if before.ends_with('\\') => masked.replace_range(at..=at, "%"),
            "{" if kept > 0 || before.ends_with('$') || is_descriptor() => kept += 1,
            "}" if kept > 0 => kept -= 1,
            "{" if after.starts_with([' ', '\t', '\n', '(', '\\']) => {}
            "}" if before.ends_with([' ', '\t', '\n', ';', '&'])
                || plain == 0 && before.ends_with([')', '}']) => {}
            _ => {
                plain = if brace == "{" { plain + 1 } else { plain.saturating_sub(1) };
                masked.replace_range(at..=at, "%");
            }
        }
    }
    masked
}
