//! Database clients, and the statements that they are given.

use crate::model::{Act, statements};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::word::{Word, joined};

/// How much of a file of statements is read. A dump drops its first table near its start.
const MAX_STATEMENT_BYTES: usize = 256 << 10;

/// Tries `wipes` on the statements that are `given`, on those in `--file`, and on the input.
fn judge<'w>(
    call: &mut Invocation,
    args: &Args,
    given: impl IntoIterator<Item = &'w Word>,
    wipes: fn(&str) -> bool,
) {
    let streams = args.values("--file").map(|file| call.content(file)).chain([call.stdin()]);
    let text = |stream| call.typed_start_of(stream, MAX_STATEMENT_BYTES);
    let is_wipe = given.into_iter().any(|word| wipes(&word.text))
        || streams.filter_map(text).any(|text| wipes(&text));
    if is_wipe {
        call.act(Act::WipeDatabase);
    }
}

pub fn sql(call: &mut Invocation, args: &Args) {
    judge(call, args, args.values("--command"), statements::sql_wipes);
}

/// A database that is not there yet, or that lies in a temp dir, is a throw-away one.
pub fn sqlite(call: &mut Invocation, args: &Args) {
    let Some((file, given)) = args.operands.split_first() else { return };
    let path = Word { text: file.text.trim_start_matches("file:").to_owned(), ..file.clone() };
    let is_throw_away = file.text.contains(":memory:")
        || call.locate(&path).is_some_and(|path| {
            let is_missing = !file.text.contains('?') && call.facts().kind(&path).is_none();
            is_missing || call.is_draft(&path) && !call.is_in_project(&path)
        });
    if !is_throw_away && !args.has("-readonly") {
        judge(call, args, given.iter().chain(args.values("--command")), statements::sql_wipes);
    }
}

pub fn mongo(call: &mut Invocation, args: &Args) {
    judge(call, args, args.values("--eval"), statements::mongo_wipes);
}

pub fn redis(call: &mut Invocation, args: &Args) {
    judge(call, args, [&joined(&args.operands)], statements::redis_wipes);
}
