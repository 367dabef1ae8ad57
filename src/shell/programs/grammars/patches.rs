//! `patch` and `apply_patch`.

use anyhow::Result;

use crate::model::{Content, Effect, Extent, Writer};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::programs::patch::{Apply, envelope, unified};
use crate::shell::word::Word;

pub fn apply_patch(call: &mut Invocation, args: &Args) {
    let text = match args.operands.first() {
        Some(word) => word.known().map(str::to_owned),
        None => call.text_of(call.stdin()),
    };
    let effects = text.zip(call.dir.as_ref()).map(|(text, dir)| envelope(&text, dir));
    emit(call, effects);
}

pub fn patch(call: &mut Invocation, args: &Args) {
    let stdin = Word::literal("-");
    let source = args.value("-i").or(args.operands.get(1)).unwrap_or(&stdin);
    call.read(source);
    if args.has("--dry-run") {
        return;
    }
    if let Some(file) = args.value("-o").or(args.operands.first()) {
        args.operands.iter().take(1).for_each(|original| call.read(original));
        let write = |path| Effect::Write {
            path,
            extent: Extent::File,
            content: Content::Unknown,
            by: Writer::Tool,
        };
        return if file.known() != Some("-") {
            call.touch(file, write)
        };
    }
    let strip = args.value("-p").map(|count| count.text.parse()).transpose().ok();
    let text = call.text_of(call.content(source));
    let effects = text.zip(call.dir.as_ref()).zip(strip).map(|((text, dir), strip)| {
        unified(&text, dir, Apply { strip, reverse: args.has("-R") }, call.facts())
    });
    emit(call, effects);
}

fn emit(call: &mut Invocation, effects: Option<Result<Vec<Effect>>>) {
    match effects {
        Some(Ok(effects)) => effects.into_iter().for_each(|effect| call.shell.emit(effect)),
        Some(Err(error)) => call.doubt(call.name, &format!("cannot be followed: {error}")),
        None => call.doubt(call.name, "applies a patch that is not known"),
    }
}
