//! Running a command for each item of a list, as `xargs` and `find -exec` do.

use super::printing::MAX_OUTPUT;
use crate::shell::command::{Command, Stream};
use crate::shell::programs::Invocation;
use crate::shell::word::{Listing, Word};

/// Past this many items, a command is described once, for all of them or for an unknown one.
pub const MAX_RUNS: usize = 200;

/// An item of which nothing is known. Its text reads as a variable if it ends up in a script.
pub fn unknown_item() -> Word {
    Word::unknown("${item}")
}

/// A placeholder for any file in `listing`. It starts with `./`, so it is not taken for an option.
pub fn listed_item(listing: &Listing) -> Word {
    Word { unknown_from: Some(2), ..Word::literal("./${item}") }.among(Some(listing))
}

/// `word` with `item` in place of each `placeholder`.
fn filled(word: &Word, placeholder: &str, item: &Word) -> Word {
    let Some(at) = word.text.find(placeholder) else { return word.clone() };
    if item.known() == Some("") {
        // The commands of a script count even if it is run for no item.
        let is_script = word.text.contains(char::is_whitespace);
        return if is_script { filled(word, placeholder, &unknown_item()) } else { item.clone() };
    }
    let unknown_from = match (word.unknown_from, item.unknown_from) {
        (Some(own), _) => Some(own.min(at)),
        (None, added) => added.map(|added| at + added),
    };
    let downloaded = word.downloaded || item.downloaded && word.text == placeholder;
    Word {
        text: word.text.replace(placeholder, &item.text),
        unknown_from,
        may_split: word.may_split,
        downloaded,
        decoded: word.decoded || item.decoded && word.text == placeholder,
        is_secret: word.is_secret,
        listed: item.listed.clone(),
    }
}

/// Describes `template` once for each item in place of `placeholder`. With no items it is described
/// once with an empty word, so that its other effects still count.
pub fn run_for_each(call: &mut Invocation, template: &Command, placeholder: &str, items: &[Word]) {
    let holders: Vec<_> =
        template.words.iter().filter(|word| word.text.contains(placeholder)).collect();
    let copies: usize = holders.iter().map(|word| word.text.matches(placeholder).count()).sum();
    let length: usize = items.iter().map(|item| item.text.len()).sum();
    let stand_in = match items.len() {
        _ if copies.saturating_mul(length) > MAX_OUTPUT => unknown_item(),
        0 => Word::literal(""),
        _ if holders.is_empty() => Word::literal(""),
        1..=MAX_RUNS => {
            return items.iter().for_each(|item| run_once(call, template, placeholder, item));
        }
        _ if holders.len() == 1
            && template.words.last().is_some_and(|last| last.text == placeholder) =>
        {
            let words =
                template.words[..template.words.len() - 1].iter().chain(items).cloned().collect();
            return run(call, Command { words, ..template.clone() });
        }
        _ => unknown_item(),
    };
    run_once(call, template, placeholder, &stand_in);
}

fn run_once(call: &mut Invocation, template: &Command, placeholder: &str, item: &Word) {
    let words = template.words.iter().map(|word| filled(word, placeholder, item)).collect();
    run(call, Command { words, ..template.clone() });
}

pub fn run(call: &mut Invocation, command: Command) {
    if !command.words.is_empty() && call.shell.run(command) == Stream::Download {
        call.output = Stream::Download;
    }
}
