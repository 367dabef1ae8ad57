//! Variables that a script sets for a program. Any that is not known to be harmless may change what
//! runs.

use super::invocation::Invocation;
use super::local;
use crate::model::{Case, Doubt, name_matches, text};
use crate::shell::table::{List, Program, Role, lists, named};
use crate::shell::word::Word;

/// `is_vcs` says that the description of git, `gh` or firegate has judged their own variables.
pub fn judge(call: &mut Invocation, is_vcs: bool) {
    if call.command.env.is_empty() {
        return;
    }
    let harmless = if is_vcs { lists::VCS_VARIABLES } else { lists::VARIABLES };
    for (name, value) in &call.command.env {
        judge_one(call, harmless, name, value);
    }
}

/// Withholds approval unless `harmless` lists the variable. Its items are `NAME` (any value),
/// `NAME:role` (paths) or `NAME=PATTERN` (each word of the value must match some such pattern).
pub fn judge_one(call: &mut Invocation, harmless: List, name: &str, value: &Word) {
    let matches = |pattern: &str, text: &str| name_matches(pattern, text, Case::Sensitive);
    let mut patterns = Vec::new();
    for item in harmless.items() {
        let (names, rest) = item.split_at(item.find([':', '=']).unwrap_or(item.len()));
        match rest.split_at_checked(1) {
            _ if !matches(names, name) => {}
            None => return,
            Some(("=", pattern)) => patterns.push(pattern),
            Some((_, role)) => {
                return paths(call, named::<Role>(role).unwrap_or(Role::Unknown), value);
            }
        }
    }
    if patterns.is_empty() && is_plain_switch(name, value) {
        return;
    }
    let is_listed = |word: &str| patterns.iter().any(|pattern| matches(pattern, word));
    if patterns.is_empty()
        || !value.known().is_some_and(|text| text.split_whitespace().all(is_listed))
    {
        // `DATABASE_PATH=/tmp/a.db` stays local, and `RUN_LIVE=1` or `STAGE=prod` does not.
        let is_far = !value.text.contains('/')
            && (local::is_far_name(name) || local::is_far_name(&value.text));
        if is_far || local::has_far_address(&value.text) {
            call.doubts = Doubt::Beyond;
        }
        call.doubt(name, "is a variable that may change what runs");
    }
}

/// Whether the variable is a harmless switch such as `DEBUG=1`. Such a value names no code or file,
/// so only the name can be suspect: `UPDATE_SNAPSHOTS=1`, `RUN_LIVE=true`.
fn is_plain_switch(name: &str, value: &Word) -> bool {
    let is_switch = |text: &str| text.parse::<u32>().is_ok() || lists::SWITCH_VALUES.holds(text);
    value.known().is_some_and(is_switch)
        && !name.contains(char::is_lowercase)
        && !lists::TOOL_VARIABLES.holds(name)
        && !local::is_far_name(name)
        && !text::name_words(name).iter().any(|word| lists::WARY.holds(word))
}

fn paths(call: &mut Invocation, role: Role, value: &Word) {
    match value.known() {
        Some(text) => text
            .split(':')
            .for_each(|path| role.apply(call, &Program::default(), &Word::literal(path))),
        None => role.apply(call, &Program::default(), value),
    }
}
