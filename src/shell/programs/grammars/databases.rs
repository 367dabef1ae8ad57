//! Database clients, and the statements that they are given.

use std::path::PathBuf;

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
    wipes: impl Fn(&str) -> bool,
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

/// Wiping is allowed for a throw-away database: one in memory, in a temp dir, or created by these
/// same statements.
pub fn sqlite(call: &mut Invocation, args: &Args) {
    let Some((file, given)) = args.operands.split_first() else { return };
    let name = file.text.trim_start_matches("file:").split('?').next().unwrap_or_default();
    let path = call.locate(&Word { text: name.to_owned(), ..file.clone() });
    let is_draft = |path: &PathBuf| call.is_draft(path) && !call.is_in_project(path);
    if name == ":memory:" || path.as_ref().is_some_and(is_draft) || args.has("-readonly") {
        return;
    }
    let is_new = path.is_some_and(|path| call.facts().kind(&path).is_none());
    let wipes = |sql: &str| {
        statements::sql_wipes(sql) && !(is_new && sql.to_lowercase().contains("create table"))
    };
    judge(call, args, given.iter().chain(args.values("--command")), wipes);
}

pub fn mongo(call: &mut Invocation, args: &Args) {
    judge(call, args, args.values("--eval"), statements::mongo_wipes);
}

pub fn redis(call: &mut Invocation, args: &Args) {
    judge(call, args, [&joined(&args.operands)], statements::redis_wipes);
}
