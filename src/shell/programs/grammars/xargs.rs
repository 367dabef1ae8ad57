//! Programs that run a command for each item of a list.

use super::batches::{MAX_RUNS, listed_item, run, run_for_each, unknown_item};
use super::find;
use crate::shell::command::{Command, Stream};
use crate::shell::programs::encodings::unescape;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::word::{Word, joined};

pub fn xargs(call: &mut Invocation, args: &Args) {
    let words =
        if args.operands.is_empty() { vec![Word::literal("echo")] } else { args.operands.clone() };
    let template = Command { stdin: Stream::Idle, ..call.inner(words) };
    let given = args.value("-I").or(args.value("-i"));
    let placeholder = given.map(|word| word.text.as_str()).or(args.has("-i").then_some("{}"));
    let input = args.value("-a").map_or_else(|| call.stdin(), |file| call.content(file));
    let items = match &input {
        Stream::Text(text) => split(text, args, placeholder.is_some()),
        Stream::Found(command, _) if !find::sweeps(&template.words) => {
            find::printed(call, command, args.has("-0"))
        }
        _ => None,
    };
    let items = items.or_else(|| Some(vec![listed_item(input.listing()?)])).unwrap_or_else(|| {
        vec![Word {
            downloaded: input == Stream::Download,
            decoded: input == Stream::Decoded,
            ..unknown_item()
        }]
    });
    if let Some(placeholder) = placeholder.filter(|text| !text.is_empty()) {
        return run_for_each(call, &template, placeholder, &items);
    }
    let batch =
        args.value("-n").and_then(|count| count.text.parse().ok()).filter(|count| *count > 0);
    let batch = batch.filter(|count| items.len() / count <= MAX_RUNS).unwrap_or(usize::MAX);
    for items in items.chunks(batch).chain(items.is_empty().then_some(&[][..])) {
        run(
            call,
            Command {
                words: template.words.iter().chain(items).cloned().collect(),
                ..template.clone()
            },
        );
    }
}

fn split(text: &str, args: &Args, by_line: bool) -> Option<Vec<Word>> {
    let items: Vec<&str> = match args.value("-d") {
        Some(delimiter) => {
            text.split_terminator(unescape(delimiter.known()?)?.chars().next()?).collect()
        }
        None if args.has("-0") => text.split_terminator('\0').collect(),
        None if text.contains(['\'', '"', '\\']) || args.has_any(&["-L", "-l", "-E"]) => {
            return None;
        }
        None if by_line => text.lines().map(str::trim_start).collect(),
        None => text.split_ascii_whitespace().collect(),
    };
    Some(items.into_iter().map(Word::literal).collect())
}

/// GNU `parallel` hands its command to a shell. Only `{}` and one list, after `:::` or as input,
/// are followed.
pub fn parallel(call: &mut Invocation, args: &Args) {
    let mut parts = args.operands.split(|word| word.text.starts_with(":::"));
    let command = parts.next().unwrap_or_default();
    let list = parts.next();
    let is_plain = parts.next().is_none() && args.operands.iter().any(|word| word.text == ":::");
    let items = match (list, call.stdin()) {
        (Some(list), _) if is_plain && list.len() <= MAX_RUNS => list.to_vec(),
        (None, Stream::Text(text)) if text.lines().count() <= MAX_RUNS => {
            text.lines().map(Word::literal).collect()
        }
        (None, input) => vec![Word { downloaded: input == Stream::Download, ..unknown_item() }],
        _ => vec![unknown_item()],
    };
    if command.is_empty() {
        return items.iter().for_each(|line| call.run_script(line, &[]));
    }
    let mut script = joined(command);
    let plain = script.text.replace("{}", "\"$1\"");
    script.text = ["{.}", "{/}", "{//}", "{/.}", "{1}", "{2}"]
        .iter()
        .fold(plain, |text, form| text.replace(form, "${item}"));
    if !script.text.contains("\"$1\"") && !script.text.contains("${item}") {
        script.text += " \"$1\"";
    }
    for item in items {
        call.run_script(&script, &[Word::literal("parallel"), Word { may_split: false, ..item }]);
    }
}
