//! Programs with no description of their own that print a token, or send files away.

use super::grammars::archives::pack;
use super::invocation::Invocation;
use super::options::Syntax;
use crate::model::Act;
use crate::policy::{commands, words};
use crate::shell::table::option_lists;
use crate::shell::word::Word;

pub fn describe(call: &mut Invocation, argv: &[String], arguments: &[Word]) {
    if commands::is_among(words::TOKEN_PRINTERS, argv) {
        call.act(Act::ShowSecret);
    } else if commands::is_among(words::UPLOADERS, argv) {
        upload(call, arguments);
    }
}

/// Files before the first remote address are uploaded. One after it is a download's target.
fn upload(call: &mut Invocation, arguments: &[Word]) {
    let args = Syntax::new(option_lists::UPLOADER_OWN).read(arguments);
    let excluded: Vec<_> = args.values("--exclude").map(|word| word.text.clone()).collect();
    let sources = args.operands.iter().take_while(|word| !word.text.contains(':'));
    for file in sources.chain(args.values("--file")) {
        let is_there = call.locate(file).is_some_and(|path| call.facts().kind(&path).is_some());
        if is_there && !args.has("--dryrun") {
            pack(call, file, &excluded, "--exclude={}");
        }
    }
}
