//! Telling *local* code, which needs only the project's files, from *far* code, which needs more.
//!
//! Local code may be approved to run confined, where it has no network and no daemon. A wrong guess
//! here is safe: it costs a needless prompt, or a run that fails.

use std::path::Path;

use super::invocation::{Invocation, is_stdin};
use crate::model::{Act, Effect, RunKind, text};
use crate::shell::command::Stream;
use crate::shell::secrets;
use crate::shell::table::lists;
use crate::shell::word::Word;

/// How much of a script is looked through.
const MAX_CODE_BYTES: usize = 32 << 10;
/// How many of the paths in a script are followed.
const MAX_PATHS: usize = 32;
/// How many of a script's arguments may be subcommands, as in `cli.py db reset`.
const MAX_VERBS: usize = 2;

/// Whether a name such as `db:reset` or `--open` tells of work beyond the project's files.
pub fn is_far_name(name: &str) -> bool {
    text::name_words(name).iter().any(|word| lists::FAR_NAMES.holds(word))
}

/// Whether `text` holds the address of something that is not on this machine, or of a database.
pub fn has_far_address(text: &str) -> bool {
    text.match_indices("://").any(|(at, sign)| {
        let host = text[at + sign.len()..].split(['/', ':', '"', '\'', ' ']).next();
        let is_web = text[..at].ends_with("http") || text[..at].ends_with("https");
        !is_web || !host.is_some_and(|host| lists::LOOPBACK.holds(host))
    })
}

/// Whether code names something that a confined run would lack, such as the network, a secret or
/// files in the home directory.
fn is_far_code(call: &Invocation, code: &str) -> bool {
    let start = &code[..code.floor_char_boundary(MAX_CODE_BYTES)];
    let is_remark = |line: &&str| line.starts_with('#') || line.starts_with("//");
    let lines = start.lines().map(str::trim_start).filter(|line| !is_remark(line));
    let mut words: Vec<_> = lines
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_.-".contains(c)))
        .collect();
    words.sort_unstable();
    words.dedup();
    let is_secret = |word: &str| {
        let name = word.rsplit('.').next().unwrap_or(word);
        name.contains('_')
            && !name.contains(char::is_lowercase)
            && secrets::is_secret_variable(name)
    };
    let names_home = |home: String| {
        let mut paths = start.match_indices(&home).map(|(at, _)| &start[at..]).take(MAX_PATHS);
        paths.any(|rest| {
            is_foreign(call, Path::new(rest.split(['"', '\'', ' ', '\n']).next().unwrap_or(rest)))
        })
    };
    start.contains("fetch(") && has_far_address(start)
        || call.facts().var("HOME").is_some_and(names_home)
        || words.iter().any(|word| lists::FAR_CODE.holds(word) || is_secret(word))
}

/// The command runs the project's code in some way that is not known.
pub fn code(call: &mut Invocation, is_far: bool) {
    call.raise(if is_far { RunKind::Opaque } else { RunKind::Local });
}

/// The command runs `word` itself as code.
pub fn inline(call: &mut Invocation, word: &Word) {
    if word.is_hidden() {
        call.act(Act::Unparsed);
    }
    super::code::describe(call, word);
    let is_far = word.downloaded || word.is_secret || is_far_code(call, &word.text);
    code(call, is_far);
}

/// The command runs a file, or standard input, as a program.
pub fn file(call: &mut Invocation, word: &Word) {
    let content = call.content(word);
    if content == Stream::Download
        || ["https://", "http://"].iter().any(|it| word.text.starts_with(it))
    {
        call.act(Act::RemoteCode);
        return code(call, true);
    }
    if content == Stream::Decoded {
        call.act(Act::Unparsed);
        return code(call, true);
    }
    if let Some(text) = content.spelled_out() {
        super::code::describe(call, &text);
    }
    let path = call.locate(word).filter(|_| !is_stdin(word));
    let is_outside = path.is_some_and(|path| !call.is_in_project(&path) && !call.is_draft(&path));
    // `go run example.com/tool@latest` downloads it.
    let is_versioned = word.text.rsplit('/').next().is_some_and(|name| name.contains('@'));
    if is_outside || is_versioned || word.known().is_none() {
        return code(call, true);
    }
    let text = call.start_of(content, MAX_CODE_BYTES).filter(|text| !text.contains('\0'));
    // A shell script shows what it runs. Other code may hide that in a library, so its name counts.
    let is_shell = |text: &String| {
        word.text.ends_with(".sh") || text.lines().next().is_some_and(|line| line.ends_with("sh"))
    };
    let name = word.text.rsplit('/').next().unwrap_or_default();
    let is_far_by_name = !text.as_ref().is_some_and(is_shell) && is_far_name(name);
    let is_far = is_far_by_name || text.is_some_and(|text| is_far_code(call, &text));
    code(call, is_far);
}

/// Judges the arguments of local code, which may make it far: `deploy`, or a remote URL.
pub fn arguments(call: &mut Invocation, words: &[Word]) {
    let is_verb =
        |word: &&Word| !word.text.starts_with('-') && !word.text.contains(['/', '.', ' ']);
    let mut verbs = words.iter().take_while(is_verb).take(MAX_VERBS);
    let is_far = verbs.any(|verb| is_far_name(&verb.text))
        || words.iter().any(|word| is_far_argument(call, word));
    code(call, is_far);
}

/// Whether `path` is in the home directory, but outside the project and the temp dirs.
fn is_foreign(call: &Invocation, path: &Path) -> bool {
    let real = call.facts().real_path(path);
    call.facts().var("HOME").is_some_and(|home| real.starts_with(home))
        && !call.is_in_project(&real)
        && !call.is_draft(&real)
}

fn is_far_argument(call: &Invocation, word: &Word) -> bool {
    let is_path = word.text.starts_with('/') || word.text.starts_with("..");
    has_far_address(&word.text)
        || lists::FAR_OPTIONS.holds(&word.text)
        || is_path && call.locate(word).is_some_and(|path| is_foreign(call, &path))
}

/// Local code runs in the project, or among the drafts in a temp dir.
pub fn judge_directory(call: &mut Invocation) {
    match call.dir.clone() {
        // The engine decides whether this project is the fire's.
        Some(dir) if call.is_in_project(&dir) => call.shell.emit(Effect::List(dir)),
        Some(dir) => code(call, !call.is_draft(&dir)),
        None => {}
    }
}
