//! `curl` and `wget`: where a download is saved.

use crate::shell::command::Stream;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::word::Word;

/// The last name in an address's path, if it has one.
fn file_name(url: &Word) -> Option<&str> {
    let text = url.known()?.split(['?', '#']).next()?;
    let (_, name) = text.split_once("://").map_or(text, |(_, rest)| rest).rsplit_once('/')?;
    Some(name).filter(|name| !name.is_empty() && !name.contains(['{', '[']))
}

fn save_by_name(call: &mut Invocation, url: &Word) {
    match file_name(url) {
        Some(name) => call.save(&Word::literal(name)),
        None => call.doubt(&url.text, "is saved under a name that is not known"),
    }
}

pub fn curl(call: &mut Invocation, args: &Args) {
    let urls: Vec<_> = args.operands.iter().chain(args.values("--url")).collect();
    for path in urls.iter().filter_map(|url| url.known()?.strip_prefix("file://")) {
        call.read(&Word::literal(path));
    }
    // HTTPie sends `@FILE` and `field@FILE`.
    if call.name != "curl" {
        let items = args.operands.iter().filter(|item| !item.text.contains("://"));
        let files = items.filter_map(|item| item.known()?.split_once('@'));
        for (_, file) in
            files.filter(|(field, _)| !field.trim_end_matches(['=', ':']).contains(['=', ':']))
        {
            call.read(&Word::literal(file.split(';').next().unwrap_or(file)));
        }
    }
    call.output = Stream::Download;
    if let Some(dir) = args.value("--output-dir") {
        call.dir = call.path(dir);
    }
    args.values("-o").for_each(|file| call.save(file));
    if args.has("-O") && !args.has("-J") {
        // Any other operand is the value of an option that is not listed.
        urls.into_iter()
            .filter(|url| url.text.contains('/'))
            .for_each(|url| save_by_name(call, url));
    }
}

pub fn wget(call: &mut Invocation, args: &Args) {
    call.output = Stream::Download;
    if let Some(file) = args.value("-O") {
        return call.save(file);
    }
    if let Some(dir) = args.value("-P") {
        call.dir = call.path(dir);
    }
    if !args.has_any(&["--spider", "-r"]) {
        args.operands.iter().for_each(|url| save_by_name(call, url));
    }
}
