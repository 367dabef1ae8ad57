//! Programs whose output can be known, so that what receives it can be judged.

use crate::model::{Act, Content, Effect, Extent, Replacement, Writer};
use crate::shell::command::{Shown, Stream};
use crate::shell::programs::encodings::{octal_as_hex, unescape};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::word::Word;

/// The longest output that is worked out. Anything longer counts as unknown.
pub const MAX_OUTPUT: usize = 8 << 20;

fn all_known(words: &[Word]) -> Option<Vec<&str>> {
    words.iter().map(Word::known).collect()
}

fn prints(call: &mut Invocation, text: Option<String>) {
    if let Some(text) = text {
        call.output = Stream::Text(text);
    }
}

fn check_for_secret(call: &mut Invocation, args: &Args) {
    if args.operands.iter().any(|word| word.is_secret) {
        call.act(Act::ShowSecret);
    }
}

pub fn echo(call: &mut Invocation, args: &Args) {
    check_for_secret(call, args);
    let Some(words) = all_known(&args.operands) else { return };
    let is_option =
        |word: &&&str| word.len() > 1 && word.strip_prefix('-').is_some_and(is_echo_cluster);
    let (options, words) = words.split_at(words.iter().take_while(is_option).count());
    let options = options.concat();
    let line = words.join(" ");
    let line = if options.rfind('e') > options.rfind('E') { unescape(&line) } else { Some(line) };
    prints(call, line.map(|line| if options.contains('n') { line } else { line + "\n" }));
}

fn is_echo_cluster(letters: &str) -> bool {
    letters.chars().all(|letter| "neE".contains(letter))
}

pub fn printf(call: &mut Invocation, args: &Args) {
    check_for_secret(call, args);
    let Some(words) = all_known(&args.operands) else { return };
    if let [format, values @ ..] = words.strip_prefix(&["--"]).unwrap_or(&words) {
        prints(call, formatted(format, values));
    }
}

/// `None` unless the format has only `%s`, `%b` and `%%`.
fn formatted(format: &str, values: &[&str]) -> Option<String> {
    let format = unescape(&octal_as_hex(format)?)?;
    let mut values = values.iter();
    let mut text = String::new();
    loop {
        let left = values.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match if c == '%' { Some(chars.next()?) } else { None } {
                None | Some('%') => text.push(c),
                Some('s') => text += values.next().unwrap_or(&""),
                Some('b') => text += &unescape(values.next().unwrap_or(&""))?,
                Some(_) => return None,
            }
        }
        if text.len() > MAX_OUTPUT {
            return None;
        } else if values.len() == 0 || values.len() == left {
            return Some(text);
        }
    }
}

pub fn cat(call: &mut Invocation, args: &Args) {
    args.operands.iter().for_each(|word| call.show(word));
    match &args.operands[..] {
        _ if !args.unlisted.is_empty() => {}
        [] => call.output = call.stdin(),
        [only] => call.output = call.content(only),
        _ => {}
    }
}

pub fn cut(call: &mut Invocation, args: &Args) {
    let value = |option| args.value(option).and_then(Word::known);
    if value("-d") == Some("=") && value("-f") == Some("1") && !args.has("--complement") {
        call.shown = Shown::Keys;
    }
    args.operands.iter().for_each(|word| call.show(word));
}

pub fn tee(call: &mut Invocation, args: &Args) {
    call.output = call.stdin();
    for word in &args.operands {
        let text = match &call.output {
            Stream::Text(text) if text.len().saturating_mul(args.operands.len()) <= MAX_OUTPUT => {
                text.clone()
            }
            _ => {
                call.save(word);
                continue;
            }
        };
        let content = match args.has("-a") {
            true => Content::Edits(vec![Replacement { old: String::new(), new: text, all: false }]),
            false => Content::Whole(text),
        };
        call.touch(word, |path| Effect::Write {
            path,
            extent: Extent::File,
            content,
            by: Writer::Shell,
        });
    }
}

/// A path as typed, split before its last name.
pub fn split_name(path: &str) -> (&str, &str) {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rsplit_once('/') {
        _ if trimmed.is_empty() && !path.is_empty() => ("/", "/"),
        Some((dir, name)) => {
            (Some(dir.trim_end_matches('/')).filter(|dir| !dir.is_empty()).unwrap_or("/"), name)
        }
        None => (".", trimmed),
    }
}

pub fn basename(call: &mut Invocation, args: &Args) {
    let name = match all_known(&args.operands).filter(|_| args.unlisted.is_empty()).as_deref() {
        Some([path]) => split_name(path).1,
        Some([path, suffix]) => {
            let name = split_name(path).1;
            name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name)
        }
        _ => return,
    };
    prints(call, Some(format!("{name}\n")));
}

pub fn dirname(call: &mut Invocation, args: &Args) {
    let paths = all_known(&args.operands).filter(|_| args.unlisted.is_empty());
    prints(
        call,
        paths.map(|paths| paths.iter().flat_map(|path| [split_name(path).0, "\n"]).collect()),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printf_agrees_with_bash() {
        for words in [
            &["%s\\n", "a", "b"][..],
            &["%s=%b;", "a", "b\\tc", "d"],
            &["100%%\\0"],
            &["plain", "unused"],
            &["\\101\\x42\\u0043\\\\101\\0401"],
        ] {
            let printed = std::process::Command::new("bash")
                .args(["-c", r#"printf "$@""#, "-"])
                .args(words)
                .output();
            assert_eq!(
                formatted(words[0], &words[1..]).unwrap().as_bytes(),
                printed.unwrap().stdout
            );
        }
        assert_eq!(formatted("%5d", &["1"]), None);
    }
}
