//! `jq` and `yq`, whose first operand is a filter that can reach the environment.

use crate::model::Act;
use crate::shell::command::Stream;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::secrets;
use crate::shell::word::Word;

pub fn jq(call: &mut Invocation, args: &Args) {
    // What follows `--args` is no file, but what stands before it still is.
    let files =
        args.options.iter().find(|option| option.is("--args")).map(|option| option.operands_before);
    let mut operands =
        &args.operands[..files.unwrap_or(usize::MAX).max(1).min(args.operands.len())];
    if call.name == "yq" {
        let is_verb = |word: &Word| matches!(word.known(), Some("e" | "eval" | "ea" | "eval-all"));
        operands = &operands[operands.first().is_some_and(is_verb).into()..];
    }
    // A lone operand of `yq` is a file if there is such a file, and nothing is piped in.
    let is_file = |word: &Word| {
        call.name == "yq"
            && call.command.stdin == Stream::Idle
            && call.locate(word).is_some_and(|path| call.facts().kind(&path).is_some())
    };
    let has_filter = !args.has("--from-file") && !matches!(operands, [only] if is_file(only));
    if has_filter && let Some(filter) = operands.split_off_first() {
        judge_filter(call, filter);
    }
    for file in operands {
        if args.has("--inplace") { call.edit(file) } else { call.show(file) }
    }
}

fn judge_filter(call: &mut Invocation, filter: &Word) {
    // In `{env: 1}` it is only a key.
    let code = without_strings(&filter.text).replace("env:", " ");
    let is_part = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    let words: Vec<_> = code.split(|c| !is_part(c)).filter(|word| !word.is_empty()).collect();
    for (at, word) in words.iter().enumerate() {
        let (head, field) =
            word.split_once('.').map_or((*word, None), |(head, field)| (head, Some(field)));
        // yq names the variable as `env(NAME)`.
        let name = field.or(words.get(at + 1).copied().filter(|_| code.contains("env(")));
        match head {
            "env" | "$ENV" | "strenv" if name.is_none_or(secrets::is_secret_variable) => {
                call.act(Act::ShowSecret)
            }
            "load" | "load_str" | "load_xml" | "load_props" | "load_base64" | "eval" | "system"
            | "envsubst"
                if call.name == "yq" =>
            {
                call.doubt(head, "reads or runs something that is not known")
            }
            _ => {}
        }
    }
}

/// The filter with a blank for each string. One that holds `\(code)` is kept.
fn without_strings(filter: &str) -> String {
    let unescaped = filter.replace(r"\\", "").replace("\\\"", "");
    let parts = unescaped.split('"').enumerate();
    parts.map(|(at, part)| if at % 2 == 0 || part.contains(r"\(") { part } else { " " }).collect()
}
